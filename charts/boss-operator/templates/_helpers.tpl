{{/* Short enough for the suffixes that this chart and a StatefulSet's labels add. */}}
{{- define "boss.fullname" -}}
{{- $name := printf "%s-boss-operator" .Release.Name -}}
{{- ternary .Release.Name $name (contains "boss-operator" .Release.Name) | trunc 43 | trimSuffix "-" -}}
{{- end -}}

{{/* Takes (list $ COMPONENT), as does boss.labels. */}}
{{- define "boss.selector" -}}
app.kubernetes.io/name: boss-operator
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{/* rollback-guard.yaml knows the charts that are not safe by default by their plain 0.1.0. */}}
{{- define "boss.version" -}}
{{ eq .Chart.AppVersion "0.1.0" | ternary "0.1.0_2" .Chart.AppVersion }}
{{- end -}}

{{- define "boss.labels" -}}
{{ include "boss.selector" . }}
app.kubernetes.io/version: {{ include "boss.version" (first .) | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{/* Takes (list $ IMAGE). */}}
{{- define "boss.image" -}}
{{ (last .).repository }}:{{ (last .).tag | default (first .).Chart.AppVersion }}
{{- with (last .).digest }}@{{ . }}{{ end }}
{{- end -}}

{{/* The watched namespaces, as JSON. None stands for all. */}}
{{- define "boss.namespaces" -}}
{{ without (.Values.watchNamespaces | default (list .Release.Namespace)) "*" | toJson }}
{{- end -}}

{{/*
Takes (list $ USER_ID). What every pod's spec has. With boss.containerSecurity, it meets the
restricted Pod Security Standard.
*/}}
{{- define "boss.pod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  {{- /* OpenShift assigns the ids, and refuses others. */}}
  {{- if not ((first .).Capabilities.APIVersions.Has "security.openshift.io/v1") }}
  runAsUser: {{ last . }}
  runAsGroup: {{ last . }}
  fsGroup: {{ last . }}
  {{- end }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with (first .).Values.imagePullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* The labels of the nodes that can run our two images. The Makefile has the same default. */}}
{{- define "boss.architectureSelector" -}}
{{- $architecture := .Values.architecture -}}
{{- range list .Values.operator.image.repository .Values.trainer.image.repository -}}
  {{- if and (contains "/" .) (not (regexMatch "^localhost[:/]" .)) -}}
    {{- $architecture = $architecture | default "amd64" -}}
  {{- end -}}
{{- end -}}
{{- if and $architecture (ne $architecture "any") -}}
kubernetes.io/arch: {{ $architecture }}
{{- end -}}
{{- end -}}

{{/* boss.pod, for a pod that runs where the operator may. */}}
{{- define "boss.operatorPod" -}}
{{ include "boss.pod" (list . 65532) }}
{{- with merge dict (.Values.operator.nodeSelector | default dict) (include "boss.architectureSelector" . | fromYaml) }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- range $field := list "tolerations" "affinity" }}
{{- with get $.Values.operator $field }}
{{ $field }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end -}}

{{/* Takes (list $ MODULE). A container that runs a module of the operator's image. */}}
{{- define "boss.operatorContainer" -}}
{{- $operator := (first .).Values.operator -}}
image: {{ include "boss.image" (list (first .) $operator.image) | quote }}
imagePullPolicy: {{ $operator.image.pullPolicy }}
command: [python, -m, {{ last . }}]
terminationMessagePolicy: FallbackToLogsOnError
resources: {{- toYaml ($operator.resources | default dict) | nindent 2 }}
securityContext: {{- include "boss.containerSecurity" . | nindent 2 }}
{{- end -}}

{{- define "boss.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end -}}

{{/* Takes a `persistence` value. */}}
{{- define "boss.volumeClaim" -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteOnce]
  {{- with .storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ .size | quote }}
{{- end -}}

{{/* For a pod that must end, and reach servers in Istio's mesh. Its proxy then ends with it. */}}
{{- define "boss.nativeSidecar" -}}
sidecar.istio.io/nativeSidecar: "true"
{{- end -}}
