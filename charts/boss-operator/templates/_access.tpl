{{/* How a pod reaches the database and the store, and how a user reaches the store. */}}

{{/* The store in use, bundled or not, as JSON. */}}
{{- define "boss.store" -}}
{{- with .Values.store -}}
  {{- if .uri -}}
    {{- dict "uri" .uri "endpoint" (.endpoint | default "") "region" (.region | default "") "secretName" (.existingSecret | default "") | toJson -}}
  {{- else -}}
    {{- $name := printf "%s-store" (include "boss.fullname" $) -}}
    {{- dict "uri" "s3://boss" "endpoint" (printf "http://%s.%s.svc:8333" $name $.Release.Namespace) "region" "us-east-1" "secretName" $name | toJson -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Empty if namespaces share the store's keys. */}}
{{- define "boss.isIsolated" -}}
{{- if ne (toString .Values.store.isolateNamespaces) "false" }}yes{{ end -}}
{{- end -}}

{{/* With a trial's keys, unless `isOperator` is set. */}}
{{- define "boss.storeEnv" -}}
{{- $store := include "boss.store" . | fromJson -}}
{{- if and .isOperator (not .Values.store.uri) }}
{{- $_ := set $store "secretName" (printf "%s-admin" $store.secretName) }}
{{- end }}
{{- with $store.secretName }}
- name: AWS_ACCESS_KEY_ID
  valueFrom:
    secretKeyRef: {name: {{ quote . }}, key: AWS_ACCESS_KEY_ID}
- name: AWS_SECRET_ACCESS_KEY
  valueFrom:
    secretKeyRef: {name: {{ quote . }}, key: AWS_SECRET_ACCESS_KEY}
{{- end }}
{{- /* AWS_ENDPOINT_URL would also send a workload identity's login to the S3 server. */}}
{{- if and $store.endpoint (not .hasOwnEndpoint) }}
- {name: AWS_ENDPOINT_URL_S3, value: {{ quote $store.endpoint }}}
{{- end }}
{{- with $store.region }}
- {name: AWS_DEFAULT_REGION, value: {{ quote . }}}
{{- end }}
{{- if .Values.store.ca }}
- {{ include "boss.storeCaVariable" . }}
{{- end }}
{{- end -}}

{{- define "boss.storeCaVariable" -}}
{name: AWS_CA_BUNDLE, value: /etc/boss/store-ca/ca.crt}
{{- end -}}

{{- define "boss.databaseEnv" -}}
- name: BOSS_DATABASE_URL
  valueFrom:
    secretKeyRef:
      name: {{ .Values.database.existingSecret | default (printf "%s-postgres" (include "boss.fullname" .)) | quote }}
      key: {{ .Values.database.existingSecretKey | quote }}
{{- if .Values.database.ca }}
- {name: PGSSLROOTCERT, value: /etc/boss/database-ca/ca.crt}
- {name: PGSSLMODE, value: verify-full}
{{- end }}
{{- end -}}

{{/* Takes (list $ SERVER...), as does boss.mounts. Gives /tmp, and the `ca` of each server. */}}
{{- define "boss.volumes" -}}
- {name: tmp, emptyDir: {}}
{{- range $server := rest . }}
{{- with (get (first $).Values $server).ca }}
- name: {{ $server }}-ca
  {{- if .secret }}
  secret:
    secretName: {{ quote .secret }}
  {{- else }}
  configMap:
    name: {{ quote .configMap }}
  {{- end }}
    items: [{key: {{ .key | default "ca.crt" | quote }}, path: ca.crt}]
{{- end }}
{{- end }}
{{- end -}}

{{- define "boss.mounts" -}}
- {name: tmp, mountPath: /tmp}
{{- range $server := rest . }}
{{- if (get (first $).Values $server).ca }}
- {name: {{ $server }}-ca, mountPath: /etc/boss/{{ $server }}-ca, readOnly: true}
{{- end }}
{{- end }}
{{- end -}}

{{/* The rules by which the `boss` command reaches the store. See store-access.yaml. */}}
{{- define "boss.findStoreRules" -}}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [boss-operator-store]
  verbs: [get]
{{- end -}}

{{/* Empty unless users are to be kept from the store's own pod, whose other ports need no keys. */}}
{{- define "boss.hasRelay" -}}
{{- if not .Values.store.uri }}{{ include "boss.isIsolated" . }}{{ end -}}
{{- end -}}

{{- define "boss.forwardedPod" -}}
{{ include "boss.fullname" . }}-{{ include "boss.hasRelay" . | empty | ternary "store" "relay" }}-0
{{- end -}}

{{- define "boss.forwardToStoreRules" -}}
- apiGroups: [""]
  resources: [pods]
  resourceNames: [{{ include "boss.forwardedPod" . }}]
  verbs: [get]
# kubectl asks with get over WebSockets, and with create over SPDY.
- apiGroups: [""]
  resources: [pods/portforward]
  resourceNames: [{{ include "boss.forwardedPod" . }}]
  verbs: [get, create]
{{- end -}}
