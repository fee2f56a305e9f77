{{- /* What the teams' `boss` commands forward a port to. A StatefulSet gives RBAC a fixed name. */ -}}
{{- if include "boss.hasRelay" . }}
{{- $name := include "boss.fullname" . }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}-relay
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "boss.labels" (list . "relay") | nindent 4 }}
spec:
  serviceName: {{ $name }}-relay
  replicas: 1
  # Or a pod with a wrong image would hold up the upgrade that fixes it.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "boss.selector" (list . "relay") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "boss.selector" (list . "relay") | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "boss.operatorPod" . | nindent 6 }}
      containers:
        - name: relay
          {{- include "boss.operatorContainer" (list . "boss_operator.kube.chart.relay") | nindent 10 }}
          args:
            - --port=8333
            - --store={{ $name }}-store.{{ .Release.Namespace }}.svc:8333
{{- end }}
