crds:
  # Install and upgrade the CRDs, the users' ClusterRoles and the admission policy on rollbacks.
  # One release in a cluster owns them, so turn this off in the others. Uninstalling never removes
  # the CRDs.
  install: true

# The namespaces whose studies are run. They must exist. Empty: the release's. ["*"]: all.
watchNamespaces: []

# Secrets for pulling images, as [{name: ...}]. They apply to every pod, trials included.
imagePullSecrets: []

# What the operator's and the trainer's images are built for: amd64, arm64, or any if each holds
# both. Their pods keep to such nodes. Empty: what `make images` builds, which is amd64 for a
# registry. Images that are loaded into the nodes, or come from localhost, may run on any.
architecture: ""

cleanup:
  # How long weights stay once nothing needs them. Keep it above the interval of the database's
  # backups: a restored database needs the weights that were needed then.
  graceSeconds: 172800
  # How long a finished study stays, before it is deleted with its trials and files. 0: for ever.
  ttlSeconds: 0
  # Whether its winner or policy then stays in the store.
  keepWinner: true

# The most GPUs that studies may hold at once. Those that wait get them in fair turns.
gpuLimits:
  # For this installation. Unset: no limit.
  total: null
  # For each namespace. Unset: no limit.
  perNamespace: null
  # Exceptions to that, as {team-a: 8}.
  namespaces: {}

operator:
  image:
    repository: boss-operator
    # Empty: the chart's appVersion.
    tag: ""
    # sha256:... pins the image, whatever its tag. Every `image` below takes one.
    digest: ""
    pullPolicy: IfNotPresent
  # This, nodeSelector, tolerations and affinity also apply to the install hook, the store's relay
  # and `helm test`. The last three apply to the dashboard too.
  resources:
    requests: {cpu: 100m, memory: 256Mi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  # More variables, as in a container's `env`.
  extraEnv: []
  serviceAccount:
    # For workload identity, such as eks.amazonaws.com/role-arn.
    annotations: {}

trainer:
  image:
    repository: boss-trainer
    # Empty: the chart's appVersion.
    tag: ""
    digest: ""
    pullPolicy: IfNotPresent
  # What a trial asks for when its study does not say. Helm merges maps, so on a cluster without
  # GPUs set this, or the one limit, to null.
  resources:
    limits: {nvidia.com/gpu: 1}
  # A pod template (metadata, spec) merged over every trial pod. The container is named `trainer`.
  podTemplate: {}
  # Put on every Job and its pod. A study cannot change them.
  jobMetadata:
    labels: {}
    annotations: {}
  defaults:
    # Set this to false to turn off both the requests and the deadline below.
    enabled: true
    # For each resource of which a trial has neither a request nor a limit. If you add
    # ephemeral-storage, leave room for a worker's cache, and cover it in your Kueue queues.
    requests: {cpu: 250m, memory: 1Gi}
    # Stop an attempt after so long, even if the operator is down. A trial with timeoutSeconds gets
    # that plus an hour instead. 0: no deadlines.
    deadlineSeconds: 172800
  serviceAccount:
    # For workload identity. If there are any, trials run under an account with no permissions,
    # which the chart makes in each watched namespace.
    annotations: {}

# Postgres holds the record of every trial.
database:
  # A Secret with the postgresql:// URL of your own database. Empty: run the bundled server.
  existingSecret: ""
  # The key of the URL in that Secret.
  existingSecretKey: uri
  # The authority that signed your server's certificate, as {configMap: NAME} or {secret: NAME},
  # with a `key` unless that is ca.crt. It makes verify-full the default sslmode.
  ca: {}
  bundled:
    # A new major version cannot read the volume of an older one.
    image: {repository: postgres, tag: "18.6", digest: ""}
    resources:
      requests: {cpu: 100m, memory: 256Mi}
    # The volume claim, fixed at install. An empty storageClass is the cluster's default.
    persistence: {size: 8Gi, storageClass: ""}
  # Dumps of the bundled server.
  backup:
    # A cron schedule, in UTC. Empty: no backups. A backup is overdue an hour after the period of
    # the largest field that is not *, so `0 */6 * * *` is overdue after 25 hours.
    schedule: ""
    # A volume claim of yours, in the release's namespace, for the dumps.
    existingClaim: ""
    # How many dumps are kept, in pg_dump's custom format. An empty ledger is not dumped, so losing
    # the volume cannot push out the good dumps.
    keep: 7

# An S3 store holds the weights.
store:
  # s3://bucket or s3://bucket/prefix, in a bucket that exists. Empty: run the bundled server.
  uri: ""
  # The URL of an S3 server other than AWS.
  endpoint: ""
  # The bucket's region.
  region: ""
  # A Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Empty: workload identity.
  # The release's namespace and each watched one need a Secret of this name.
  existingSecret: ""
  # Keep each namespace to its own folder in the store. Only false lets namespaces share keys.
  isolateNamespaces: true
  # The authorities to trust instead of the public ones, given as database.ca is. The release's
  # namespace and each watched one need it.
  ca: {}
  bundled:
    # SeaweedFS 4.48 or later. A tag that ends in _large_disk cannot open the others' volumes.
    image: {repository: chrislusf/seaweedfs, tag: "4.48", digest: ""}
    resources:
      requests: {cpu: 100m, memory: 512Mi}
    # The volume claim, fixed at install. An empty storageClass is the cluster's default.
    persistence: {size: 50Gi, storageClass: ""}

networkPolicy:
  # Close the chart's pods to all but the pods that need them. Egress is left open.
  enabled: true
  # Who may read the operator's metrics, as the `from` of a NetworkPolicy. Empty: all pods but
  # trials. A scraper outside the cluster or on a host's network needs an ipBlock.
  metricsFrom: []
  # Who may reach the bundled store from outside the watched namespaces, such as a pipeline's pods.
  storeFrom: []

serviceMonitor:
  # Needs the Prometheus Operator's CRDs.
  enabled: false
  # The labels by which your Prometheus selects ServiceMonitors.
  labels: {}

# Alerts, for the job that serviceMonitor makes. Needs the Prometheus Operator's CRDs.
prometheusRule:
  enabled: false
  # The labels by which your Prometheus selects PrometheusRules.
  labels: {}

# A ConfigMap with a dashboard, for the sidecar that loads them into Grafana.
grafanaDashboard:
  enabled: false
  # Added to grafana_dashboard: "1".
  labels: {}

# optuna-dashboard, read-only, reached by `kubectl port-forward`.
dashboard:
  enabled: false
  image: {repository: ghcr.io/optuna/optuna-dashboard, tag: v0.21.0, digest: ""}
  resources:
    requests: {cpu: 50m, memory: 256Mi}
