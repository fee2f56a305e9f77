{{- /* Takes (list $ COMPONENT PORT PEERS). */ -}}
{{- define "boss.networkPolicy" }}
{{- $ := first . }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "boss.fullname" $ }}-{{ index . 1 }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "boss.labels" (list $ (index . 1)) | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "boss.selector" (list $ (index . 1)) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{protocol: TCP, port: {{ index . 2 }}}]
      from: {{- toYaml (last .) | nindent 8 }}
{{- end -}}

{{- if .Values.networkPolicy.enabled }}
{{- $peers := dict }}
{{- range list "operator" "dashboard" "backup" "relay" "test" }}
{{- $labels := include "boss.selector" (list $ .) | fromYaml }}
{{- $_ := set $peers . (dict "podSelector" (dict "matchLabels" $labels)) }}
{{- end }}

{{- $names := include "boss.namespaces" . | fromJsonArray | default (list .Release.Namespace) }}
{{- $named := dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" $names }}
{{- $watched := dict "namespaceSelector" (dict "matchExpressions" (list $named)) }}
{{- $ofAStudy := dict "key" "boss-operator.dev/study" "operator" "Exists" }}
{{- $trials := merge (dict "podSelector" (dict "matchExpressions" (list $ofAStudy))) $watched }}
{{- $tests := merge dict $peers.test $watched }}

{{- include "boss.networkPolicy" (list . "operator" 8080 (prepend (.Values.networkPolicy.metricsFrom | default list) $tests)) }}
{{- if not .Values.database.existingSecret }}
{{- include "boss.networkPolicy" (list . "postgres" 5432 (list $peers.operator $peers.dashboard $peers.backup)) }}
{{- end }}
{{- if not .Values.store.uri }}
{{- include "boss.networkPolicy" (list . "store" 8333 (concat (list $peers.operator $peers.relay $trials $tests) (.Values.networkPolicy.storeFrom | default list))) }}
{{- end }}
{{- end }}
