{{- /* Takes (list $ COMPONENT PORTS PEERS). No ports stands for all. */ -}}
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
    - from: {{- toYaml (last .) | nindent 8 }}
        # A pod's own node is always let in. Istio's ambient mode gives its probes this address.
        - ipBlock: {cidr: 169.254.7.127/32}
      {{- with index . 2 }}
      ports:
        {{- range . }}
        - {protocol: TCP, port: {{ . }}}
        {{- end }}
      {{- end }}
{{- end -}}

{{- if ne (toString .Values.networkPolicy.enabled) "false" }}
{{- $peers := dict }}
{{- range list "operator" "dashboard" "backup" "relay" "test" }}
{{- $labels := include "boss.selector" (list $ .) | fromYaml }}
{{- $_ := set $peers . (dict "podSelector" (dict "matchLabels" $labels)) }}
{{- end }}

{{- $names := include "boss.namespaces" . | fromJsonArray | default (list .Release.Namespace) }}
{{- $named := dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" $names }}
{{- $watched := dict "namespaceSelector" (dict "matchExpressions" (list $named)) }}
{{- $tests := merge dict $peers.test $watched }}
{{- /* Prometheus may be anywhere. The operator puts this label on every pod of a study. */}}
{{- $ofNoStudy := dict "key" "boss-operator.dev/study" "operator" "DoesNotExist" }}
{{- $allButTrials := dict "namespaceSelector" dict "podSelector" (dict "matchExpressions" (list $ofNoStudy)) }}
{{- $scrapers := .Values.networkPolicy.metricsFrom | default (list $allButTrials) }}

{{- /* These two listen on one port. Naming it would shut out the tunnels of a service mesh. */}}
{{- include "boss.networkPolicy" (list . "operator" list (prepend $scrapers $tests)) }}
{{- if not .Values.database.existingSecret }}
{{- include "boss.networkPolicy" (list . "postgres" list (list $peers.operator $peers.dashboard $peers.backup)) }}
{{- end }}
{{- if not .Values.store.uri }}
{{- /* S3 asks for keys. 15008 is the tunnel of Istio's ambient mode, and closed without it. */}}
{{- $clients := concat (list $peers.operator $peers.relay $watched) (.Values.networkPolicy.storeFrom | default list) }}
{{- include "boss.networkPolicy" (list . "store" (list 8333 15008) $clients) }}
{{- end }}
{{- end }}
