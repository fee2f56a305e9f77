"""The operator's settings, which the chart passes as JSON in BOSS_SETTINGS."""

from typing import Any

from boss_core.api.spec import JobMetadata
from boss_core.documents import Document


class StoreSettings(Document):
    uri: str
    endpoint: str = ""
    region: str = ""
    secret_name: str = ""
    """Holds the trials' keys, in each study's namespace."""
    bundled: bool = False
    """Whether the chart runs the store, and makes its keys."""
    isolated: bool = True
    """False if the administrator lets namespaces share keys."""


class ReleaseSettings(Document):
    """The Helm release that runs the operator."""

    namespace: str = ""
    fullname: str = ""
    """What the names of its objects start with."""
    secrets: list[str] = []
    """The Secrets in its namespace that only the operator may have, other than the chart's own."""
    claims: list[str] = []
    """The volume claims that it uses, other than those of the bundled servers."""
    backup: str = ""
    """The name of the CronJob that dumps the ledger, if there is one."""


class TrainerSettings(Document):
    image: str
    image_pull_policy: str = "IfNotPresent"
    resources: dict[str, Any] = {}
    pod_templates: list[dict[str, Any]] = []
    """Merged over the generated pod, in order."""
    job_metadata: JobMetadata = JobMetadata()
    """Put on every Job and pod, over whatever a study says."""
    default_requests: dict[str, Any] = {}
    """For the resources of which a trainer has neither a request nor a limit."""
    default_deadline_seconds: int | None = None
    """Of an attempt that has no timeout. None for no deadlines at all."""


class LauncherSettings(Document):
    """The operator's own image, which brings the launcher to the pod of a script."""

    image: str = "boss-operator"
    image_pull_policy: str = "IfNotPresent"
    user: int | None = None
    """What scripts run as, since most images name root. OpenShift chooses one itself."""


class GpuLimits(Document):
    total: int | None = None
    per_namespace: int | None = None
    namespaces: dict[str, int] = {}
    """Limits that replace `per_namespace`."""

    def of(self, namespace: str) -> int | None:
        return self.namespaces.get(namespace, self.per_namespace)


class Settings(Document):
    namespaces: list[str]
    """Empty for all."""
    health_port: int
    cleanup_grace_seconds: int = 0
    ttl_seconds: int | None = None
    """How long a finished study stays."""
    ttl_keeps_winner: bool = True
    gpu_limits: GpuLimits = GpuLimits()
    network_policies: bool = True
    """Whether the pods of a trial on several nodes accept connections only from each other."""
    store: StoreSettings
    trainer: TrainerSettings
    launcher: LauncherSettings = LauncherSettings()
    release: ReleaseSettings = ReleaseSettings()

    @property
    def confines_namespaces(self) -> bool:
        """Whether each namespace is kept to its folder. One team on its own store is not."""
        return self.store.isolated and (self.store.bundled or len(self.namespaces) != 1)
