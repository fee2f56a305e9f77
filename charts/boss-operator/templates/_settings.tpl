{{/* BOSS_SETTINGS, before it is turned into JSON. */}}
{{- define "boss.settings" -}}
namespaces: {{ include "boss.namespaces" . }}
cleanupGraceSeconds: {{ int64 .Values.cleanup.graceSeconds }}
{{- with .Values.cleanup.ttlSeconds }}
ttlSeconds: {{ int64 . }}
ttlKeepsWinner: {{ ne (toString $.Values.cleanup.keepWinner) "false" }}
{{- end }}
{{- with .Values.gpuLimits }}
gpuLimits:
  total: {{ toJson .total }}
  perNamespace: {{ toJson .perNamespace }}
  namespaces: {{ .namespaces | default dict | toJson }}
{{- end }}
{{- if eq (toString .Values.networkPolicy.enabled) "false" }}
networkPolicies: false
{{- end }}
healthPort: 8080
{{- $kind := dict "bundled" (empty .Values.store.uri) "isolated" (not (empty (include "boss.isIsolated" .))) }}
store: {{ merge $kind (include "boss.store" . | fromJson) | toJson }}
release:
  namespace: {{ quote .Release.Namespace }}
  fullname: {{ include "boss.fullname" . | quote }}
  secrets: {{ include "boss.privateSecrets" . }}
  claims: {{ list (.Values.database.backup | default dict).existingClaim | compact | toJson }}
  {{- if (.Values.database.backup | default dict).schedule }}
  backup: {{ include "boss.fullname" . }}-backup
  {{- end }}
trainer:
  image: {{ include "boss.image" (list . .Values.trainer.image) | quote }}
  imagePullPolicy: {{ .Values.trainer.image.pullPolicy | quote }}
  resources: {{ .Values.trainer.resources | default dict | toJson }}
  {{- with .Values.trainer.jobMetadata }}
  jobMetadata:
    labels: {{ .labels | default dict | toJson }}
    annotations: {{ .annotations | default dict | toJson }}
  {{- end }}
  {{- $defaults := .Values.trainer.defaults | default dict }}
  {{- if ne (toString $defaults.enabled) "false" }}
  defaultRequests: {{ $defaults.requests | default dict | toJson }}
  {{- with $defaults.deadlineSeconds }}
  defaultDeadlineSeconds: {{ int64 . }}
  {{- end }}
  {{- end }}
  podTemplates:
    {{- with include "boss.trialSpec" . | fromYaml }}
    - spec: {{ toJson . }}
    {{- end }}
    - {{ .Values.trainer.podTemplate | default dict | toJson }}
launcher:
  image: {{ include "boss.image" (list . .Values.operator.image) | quote }}
  imagePullPolicy: {{ .Values.operator.image.pullPolicy | quote }}
  {{- with (include "boss.operatorPod" . | fromYaml).securityContext.runAsUser }}
  user: {{ int64 . }}
  {{- end }}
{{- end -}}

{{/* The user's Secrets that are only for the operator, as JSON. It knows the chart's by name. */}}
{{- define "boss.privateSecrets" -}}
{{- $names := list .Values.database.existingSecret -}}
{{- range .Values.operator.extraEnv -}}
  {{- $names = append $names (dig "valueFrom" "secretKeyRef" "name" "" .) -}}
{{- end -}}
{{- /* Every trial is given the store's. */ -}}
{{- without (compact $names) (include "boss.store" . | fromJson).secretName | uniq | sortAlpha | toJson -}}
{{- end -}}

{{/* What the chart's other values add to a trial's pod. */}}
{{- define "boss.trialSpec" -}}
{{- with include "boss.architectureSelector" . | fromYaml }}
nodeSelector: {{ toJson . }}
{{- end }}
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- if .Values.trainer.serviceAccount.annotations }}
serviceAccountName: {{ include "boss.fullname" . }}-trainer
{{- end }}
{{- if .Values.store.ca }}
containers:
  - name: trainer
    env: [{{ include "boss.storeCaVariable" . }}]
    volumeMounts: {{- include "boss.mounts" (list . "store") | nindent 6 }}
volumes: {{- include "boss.volumes" (list . "store") | nindent 2 }}
{{- end }}
{{- end -}}
