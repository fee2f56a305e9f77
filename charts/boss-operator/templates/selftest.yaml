{{- /* `helm test`: a pod in each watched namespace, with the identity and the keys of its trials. */ -}}
{{- $name := include "boss.fullname" . }}
{{- $template := .Values.trainer.podTemplate | default dict }}
{{- $account := dig "spec" "serviceAccountName" (include "boss.trialSpec" . | fromYaml).serviceAccountName $template }}
{{- $labels := merge (include "boss.labels" (list . "test") | fromYaml) (dig "metadata" "labels" dict $template) }}
{{- $watched := include "boss.namespaces" . | fromJsonArray }}
{{- range $watched | default (list .Release.Namespace) }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}-test
  namespace: {{ quote . }}
  labels: {{- toYaml $labels | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
    {{- merge dict (dig "metadata" "annotations" dict $template) (include "boss.nativeSidecar" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  restartPolicy: Never
  # Ends a pod that waits for a Secret or a ConfigMap, before Helm's own five minutes are up.
  activeDeadlineSeconds: 240
  automountServiceAccountToken: false
  {{- with $account }}
  serviceAccountName: {{ quote . }}
  {{- end }}
  {{- include "boss.operatorPod" $ | nindent 2 }}
  containers:
    - name: test
      {{- include "boss.operatorContainer" (list $ "boss_operator.kube.chart.selftest") | nindent 6 }}
      args:
        - --operator=http://{{ $name }}-metrics.{{ $.Release.Namespace }}.svc:8080
        - {{ printf "--store=%s/%s" (trimSuffix "/" (include "boss.store" $ | fromJson).uri) . | quote }}
        {{- if include "boss.isIsolated" $ }}
        {{- /* With all namespaces the pod has the operator's keys, and the operator checks the teams'. */}}
        {{- if or (not $.Values.store.uri) (gt (len $watched) 1) }}
        - --confined
        {{- end }}
        {{- if ne (len $watched) 1 }}
        - --shared
        {{- end }}
        {{- end }}
      {{- with include "boss.storeEnv" $ | trim }}
      env: {{- . | nindent 8 }}
      {{- end }}
      volumeMounts: {{- include "boss.mounts" (list $ "store") | nindent 8 }}
  volumes: {{- include "boss.volumes" (list $ "store") | nindent 4 }}
{{- end }}
