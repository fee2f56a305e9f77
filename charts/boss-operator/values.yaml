crds:
  # Install and upgrade the CRDs, the users' ClusterRoles and the admission policy on rollbacks.
  # One release in a cluster owns them, so turn this off in the others. Uninstalling never removes
  # the CRDs.
  install: true

# The namespaces whose studies the operator runs. They must already exist. If empty, it watches the
# release's namespace. ["*"] watches all namespaces.
watchNamespaces: []

# Secrets for pulling images, as [{name: ...}]. They apply to every pod, trials included.
imagePullSecrets: []

# The CPU architecture of the operator's and the trainer's images: amd64, arm64, or any for
# multi-architecture images. Their pods are scheduled only on matching nodes. If empty, it is what
# `make images` builds: amd64 for a registry, and any for images that are loaded into the nodes or
# come from localhost.
architecture: ""

cleanup:
  # How long weights are kept once no trial needs them. Keep it longer than the interval between
  # database backups, because a restored database refers to the weights of that time.
  graceSeconds: 172800
  # How long a finished study is kept before it is deleted with its trials and files. 0 keeps it
  # for ever.
  ttlSeconds: 0
  # Whether the winner or policy of an expired study stays in the store.
  keepWinner: true

# Limits on the GPUs that studies hold at once. Waiting studies get GPUs by fair share.
gpuLimits:
  # The limit for the whole installation. If unset, there is none.
  total: null
  # The limit for each namespace. If unset, there is none.
  perNamespace: null
  # Limits that replace perNamespace for some namespaces, as in {team-a: 8}.
  namespaces: {}

operator:
  image:
    repository: boss-operator
    # Defaults to the chart's appVersion.
    tag: ""
    # A digest (sha256:...) pins the image, whatever its tag. Every `image` in the chart takes one.
    digest: ""
    pullPolicy: IfNotPresent
  # The operator's resources. These, nodeSelector, tolerations and affinity also apply to the
  # install hook, the store's relay and `helm test`. The last three apply to the dashboard too.
  resources:
    requests: {cpu: 100m, memory: 256Mi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  # Extra environment variables, as in a container's `env`.
  extraEnv: []
  serviceAccount:
    # Annotations for workload identity, such as eks.amazonaws.com/role-arn.
    annotations: {}

trainer:
  image:
    repository: boss-trainer
    # Defaults to the chart's appVersion.
    tag: ""
    digest: ""
    pullPolicy: IfNotPresent
  # The resources of a trial whose study has no spec.resources. Helm merges maps, so on a cluster
  # without GPUs, set this or its GPU limit to null.
  resources:
    limits: {nvidia.com/gpu: 1}
  # A pod template (metadata, spec) merged over every trial pod. The container is named `trainer`.
  podTemplate: {}
  # Labels and annotations for every Job and its pod. A study cannot override them.
  jobMetadata:
    labels: {}
    annotations: {}
  defaults:
    # Set this to false to turn off both the requests and the deadline below.
    enabled: true
    # The default request for each resource that a trial neither requests nor limits. If you add
    # ephemeral-storage, leave room for a worker's cache, and cover it in your Kueue queues.
    requests: {cpu: 250m, memory: 1Gi}
    # An attempt is stopped after this many seconds, even if the operator is down. A trial with
    # timeoutSeconds gets that plus an hour instead. 0 turns deadlines off.
    deadlineSeconds: 172800
  serviceAccount:
    # Annotations for workload identity. If there are any, the chart creates a service account with
    # no permissions in each watched namespace, and trials run under it.
    annotations: {}

# Postgres holds the record of every trial.
database:
  # A Secret with the postgresql:// URL of your own database. If empty, the chart runs Postgres.
  existingSecret: ""
  # The key of the URL in that Secret.
  existingSecretKey: uri
  # The CA that signed your server's certificate, as {configMap: NAME} or {secret: NAME}. Add a
  # `key` unless it is ca.crt. With a CA, sslmode defaults to verify-full.
  ca: {}
  bundled:
    # The Postgres image. A new major version cannot read the volume of an older one.
    image: {repository: postgres, tag: "18.6", digest: ""}
    resources:
      requests: {cpu: 100m, memory: 256Mi}
    # The volume claim, which cannot change after the install. An empty storageClass selects the
    # cluster's default.
    persistence: {size: 8Gi, storageClass: ""}
  # Scheduled dumps of the bundled Postgres.
  backup:
    # A cron schedule, in UTC. If empty, there are no backups. A backup is overdue an hour after
    # the period of the largest field that is not *, so `0 */6 * * *` is overdue after 25 hours.
    schedule: ""
    # The name of your volume claim for the dumps. It must be in the release's namespace.
    existingClaim: ""
    # How many dumps are kept, in pg_dump's custom format. An empty ledger is not dumped, so losing
    # the volume cannot push out the good dumps.
    keep: 7

# An S3 store holds the weights.
store:
  # Your own store, as s3://bucket or s3://bucket/prefix. The bucket must already exist. If empty,
  # the chart runs an S3 server.
  uri: ""
  # The URL of an S3 server other than AWS.
  endpoint: ""
  # The bucket's region.
  region: ""
  # A Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. The release's namespace and
  # each watched namespace need a Secret of this name. If empty, pods use workload identity.
  existingSecret: ""
  # Confine each namespace to its own folder in the store. Set it to false to let them share keys.
  isolateNamespaces: true
  # The CAs to trust instead of the public ones, in the same form as database.ca. The release's
  # namespace and each watched namespace need a copy.
  ca: {}
  bundled:
    # The SeaweedFS image, 4.48 or later. A tag that ends in _large_disk cannot open the volumes of
    # other tags.
    image: {repository: chrislusf/seaweedfs, tag: "4.48", digest: ""}
    resources:
      requests: {cpu: 100m, memory: 512Mi}
    # The volume claim, which cannot change after the install. An empty storageClass selects the
    # cluster's default.
    persistence: {size: 50Gi, storageClass: ""}

networkPolicy:
  # Allow ingress to the chart's pods, and to those of a trial on several nodes, only from the pods
  # that need it. Egress stays open.
  enabled: true
  # Who may read the operator's metrics, as the `from` of a NetworkPolicy. If empty, every pod may,
  # except trials. A scraper outside the cluster or on a host's network needs an ipBlock.
  metricsFrom: []
  # Who may reach the bundled store from outside the watched namespaces, such as a pipeline's pods.
  storeFrom: []

serviceMonitor:
  # Needs the Prometheus Operator's CRDs.
  enabled: false
  # The labels by which your Prometheus selects ServiceMonitors.
  labels: {}

# Alerts on the metrics that serviceMonitor scrapes. They need the Prometheus Operator's CRDs.
prometheusRule:
  enabled: false
  # The labels by which your Prometheus selects PrometheusRules.
  labels: {}

# A ConfigMap with a dashboard, for the sidecar that loads them into Grafana.
grafanaDashboard:
  enabled: false
  # Labels for the ConfigMap, in addition to grafana_dashboard: "1".
  labels: {}

# A read-only optuna-dashboard, which you reach with `kubectl port-forward`.
dashboard:
  enabled: false
  image: {repository: ghcr.io/optuna/optuna-dashboard, tag: v0.21.0, digest: ""}
  resources:
    requests: {cpu: 50m, memory: 256Mi}
