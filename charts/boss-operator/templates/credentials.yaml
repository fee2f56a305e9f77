{{- /*
A Job makes the bundled servers' Secrets and volume claims, so that every rendering of the chart is
the same and holds no secret. As a hook it runs before every change, also one back to earlier values,
and Helm prints its log if it fails. Its account and rights last only while it runs.
*/ -}}

{{- /* Takes (list $ NAMESPACE WEIGHT). */ -}}
{{- define "boss.credentialsMetadata" -}}
name: {{ include "boss.fullname" (first .) }}-credentials
namespace: {{ index . 1 | quote }}
labels: {{- include "boss.labels" (list (first .) "credentials") | nindent 2 }}
annotations:
  helm.sh/hook: pre-install,pre-upgrade,pre-rollback
  helm.sh/hook-weight: {{ last . | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  helm.sh/hook-output-log-policy: hook-failed
{{- end -}}

{{- if not (and .Values.database.existingSecret .Values.store.uri) }}
{{- $fullname := include "boss.fullname" . }}
{{- $name := printf "%s-credentials" $fullname }}
{{- $others := without (include "boss.namespaces" . | fromJsonArray) .Release.Namespace }}
{{- /* As their StatefulSets would make them, by the section of the values. */}}
{{- $claims := dict }}
{{- range $section, $server := dict "database" "postgres" "store" "store" }}
{{- $values := get $.Values $section }}
{{- if not (ternary $values.uri $values.existingSecret (eq $section "store")) }}
{{- $claim := include "boss.volumeClaim" $values.bundled.persistence | fromYaml }}
{{- $labels := include "boss.selector" (list $ $server) | fromYaml }}
{{- $_ := set $claim "metadata" (dict "name" (printf "data-%s-%s-0" $fullname $server) "labels" $labels) }}
{{- $_ := set $claims $section $claim }}
{{- end }}
{{- end }}
apiVersion: batch/v1
kind: Job
metadata: {{- include "boss.credentialsMetadata" (list . .Release.Namespace 0) | nindent 2 }}
spec:
  backoffLimit: 4
  # Argo CD would wait for ever for a pod that cannot start.
  activeDeadlineSeconds: 1800
  # For tools that apply hooks like any other object, and so never delete them.
  ttlSecondsAfterFinished: 600
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {operator: In, values: [78]}}
  template:
    metadata:
      labels: {{- include "boss.selector" (list . "credentials") | nindent 8 }}
        # A sidecar would keep the Job from ending, and the API server is outside the mesh.
        sidecar.istio.io/inject: "false"
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      {{- include "boss.operatorPod" . | nindent 6 }}
      containers:
        - name: credentials
          {{- include "boss.operatorContainer" (list . "boss_operator.kube.chart.credentials") | nindent 10 }}
          args:
            - --namespace={{ .Release.Namespace }}
            - --release={{ .Release.Name }}
            - {{ printf "--claims=%s" (toJson $claims) | quote }}
            {{- if not .Values.database.existingSecret }}
            - --postgres={{ $fullname }}-postgres
            {{- end }}
            {{- if not .Values.store.uri }}
            - --store={{ $fullname }}-store
            - --revision={{ include "boss.identityRevision" . }}
            {{- range include "boss.identityArguments" . | fromJsonArray }}
            - {{ quote . }}
            {{- end }}
            {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "boss.credentialsMetadata" (list . .Release.Namespace -2) | nindent 2 }}
{{- range prepend (empty .Values.store.uri | ternary $others list) .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "boss.credentialsMetadata" (list $ . -2) | nindent 2 }}
rules:
  # RBAC cannot limit `create` to a name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  {{- if eq . $.Release.Namespace }}
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    resourceNames: [data-{{ $fullname }}-postgres-0, data-{{ $fullname }}-store-0]
    verbs: [get, delete]
  # They say why a claim gets no volume.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  {{- end }}
  {{- if not $.Values.store.uri }}
  # It reads the store's keys only in the release's namespace.
  - apiGroups: [""]
    resources: [secrets]
    {{- if eq . $.Release.Namespace }}
    resourceNames: [{{ $fullname }}-store, {{ $fullname }}-store-admin]
    verbs: [get, update]
    {{- else }}
    resourceNames: [{{ $fullname }}-store]
    verbs: [update]
    {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "boss.credentialsMetadata" (list $ . -1) | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
