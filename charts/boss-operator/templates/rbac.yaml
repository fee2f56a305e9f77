{{- $account := include "boss.fullname" . -}}
{{- /* A Role in each watched namespace, or else one ClusterRole. */ -}}
{{- range $namespace := include "boss.namespaces" . | fromJsonArray | default (list "") }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
{{- $name := empty $namespace | ternary (printf "%s:%s" $.Release.Namespace $account) $account }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ quote $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "boss.labels" (list $ "operator") | nindent 4 }}
rules:
  - apiGroups: [boss-operator.dev]
    resources: [augsearches, bossstudies]
    verbs: [get, list, watch, patch{{ if $.Values.cleanup.ttlSeconds }}, delete{{ end }}]
  # Finalizers: some clusters ask for this before a Job may name a study as its owner.
  - apiGroups: [boss-operator.dev]
    resources:
      [augsearches/status, augsearches/finalizers, bossstudies/status, bossstudies/finalizers]
    verbs: [update]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch, create, delete]
  # The pods of a trial on several nodes find each other by name, and admit only each other.
  - apiGroups: [""]
    resources: [services]
    verbs: [get, create]
  {{- if ne (toString $.Values.networkPolicy.enabled) "false" }}
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, create]
  {{- end }}
  # Its Pod Security label says whether a study may reach into its node.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  # Pods and events say why a trial failed or cannot start.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  # A trial's output is copied to the store, where it outlives the pod.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, create]
  # A Workload says why Kueue holds a Job back.
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [list]
  # A claim says how many GPUs a pod gets through dynamic resource allocation.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceclaimtemplates]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ quote $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "boss.labels" (list $ "operator") | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ quote $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $account }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
