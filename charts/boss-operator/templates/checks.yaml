{{- /* Values that contradict each other. values.schema.json checks each one alone. */ -}}
{{- if not (hasKey .Values "architecture") -}}
  {{- fail "--reuse-values has replaced this chart's defaults with an older one's, which are less safe. Upgrade with --reset-then-reuse-values" -}}
{{- end -}}

{{- $all := has "*" (.Values.watchNamespaces | default list) -}}
{{- if and $all (gt (len .Values.watchNamespaces) 1) -}}
  {{- fail "watchNamespaces is either [\"*\"] or a list of names" -}}
{{- end -}}

{{- with .Values.store -}}
  {{- if .uri -}}
    {{- if not (regexMatch "^s3://[^/]+" .uri) -}}
      {{- fail (printf "store.uri must be s3://bucket or s3://bucket/prefix, not %q" .uri) -}}
    {{- end -}}
    {{- if and .endpoint (not (regexMatch "^https?://." .endpoint)) -}}
      {{- fail (printf "store.endpoint must be an http:// or https:// URL, not %q" .endpoint) -}}
    {{- end -}}
    {{- if and .ca (hasPrefix "http://" (.endpoint | default "")) -}}
      {{- fail "store.ca needs an https:// store.endpoint" -}}
    {{- end -}}
  {{- else -}}
    {{- range list "endpoint" "region" "existingSecret" "ca" -}}
      {{- if get $.Values.store . -}}
        {{- fail (printf "store.%s describes a store of your own: set store.uri too, or unset it to use the bundled store" .) -}}
      {{- end -}}
    {{- end -}}
    {{- /* A tag such as `latest`, or a digest, tells no version. `helm test` tries what runs. */ -}}
    {{- $version := regexFind "^[0-9]\\.[0-9]{2}" (trimPrefix "v" .bundled.image.tag) -}}
    {{- if and $version (lt $version "4.48") (include "boss.isIsolated" $) -}}
      {{- fail (printf "store.bundled.image.tag is %s, and SeaweedFS before 4.48 lets one namespace's keys reach the files of others. Set it to 4.48%s or later, and change store.bundled.image.digest if you have set it" .bundled.image.tag (regexFind "_large_disk" .bundled.image.tag)) -}}
    {{- end -}}
    {{- if $all -}}
      {{- fail "the bundled store's keys reach only namespaces that are named: list them in watchNamespaces, or set store.uri" -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- with .Values.database -}}
  {{- if and (not .existingSecret) (or .ca (ne .existingSecretKey "uri")) -}}
    {{- fail "database.ca and database.existingSecretKey describe a database of your own: set database.existingSecret too, or unset them to use the bundled database" -}}
  {{- end -}}
{{- end -}}

{{- with .Values.trainer -}}
  {{- if and .serviceAccount.annotations (or $all (dig "spec" "serviceAccountName" "" (.podTemplate | default dict))) -}}
    {{- fail "trainer.serviceAccount makes an account in each namespace that is named. With all namespaces, or an account of your own, unset it and set trainer.podTemplate.spec.serviceAccountName" -}}
  {{- end -}}
{{- end -}}

{{- if eq (toString .Values.enabled) "false" -}}
  {{- fail "enabled works only as the `condition` of this dependency in a parent's Chart.yaml" -}}
{{- end -}}
