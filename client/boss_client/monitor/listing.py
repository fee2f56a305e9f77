"""What the statuses of all kinds and releases have in common, and the list of studies."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from boss_client.backends import (
    InStore,
    Notify,
    Place,
    explaining_store_errors,
    open_namespace,
    status_in,
)
from boss_client.backends.locator import RETAINED, Where, locate, studies_in
from boss_client.errors import BadInputError
from boss_client.storage.published import read_overview
from boss_client.storage.run_folder import DEFAULT_FOLDER, study_key
from boss_client.storage.status import STOPPED
from boss_core.api import reasons
from boss_core.api.budget import Spending
from boss_core.api.resources import KINDS, resource_of
from boss_core.api.status import GpuTime, StudyWarning, TrialCounts
from boss_core.documents import Document
from boss_core.published import OVERVIEW_KEY, Retention
from boss_core.store import FolderStore, Store

_READERS = 8  # the store may lie behind a slow port-forward


class Verdict(Document):
    type: str
    reason: str
    message: str


class Leader(Document):
    trial: int
    score: float
    test_score: float | None = None


class Summary(Document):
    phase: str
    conditions: list[Verdict] = Field(min_length=1)
    trials: TrialCounts = TrialCounts(succeeded=0, failed=0, pruned=0, running=0, queued=0)
    planned_trials: int | None = None
    budget: Spending | None = None
    best: Leader | None = None
    gpu_time: GpuTime | None = None
    warnings: list[StudyWarning] = []
    retention: Retention | None = None

    @property
    def verdict(self) -> Verdict:
        return next((c for c in self.conditions if c.type == "Finished"), self.conditions[0])

    @property
    def ended_trials(self) -> int:
        return self.trials.succeeded + self.trials.failed + self.trials.pruned

    @property
    def has_begun(self) -> bool:
        return bool(self.ended_trials or self.trials.running or self.trials.queued)

    @property
    def finished(self) -> bool:
        return self.phase in ("Succeeded", "Failed")

    def is_stuck(self, place: Place) -> bool:
        """Whether it can go on only if its user acts. Others may yet free a cluster's study."""
        if place.is_local:
            return self.phase in (STOPPED, "Blocked", "Suspended") and not self.trials.running
        has_bad_input = self.phase == "Blocked" and self.verdict.reason in reasons.BAD_INPUT
        return has_bad_input or self.phase == STOPPED

    def __str__(self) -> str:
        reason = "" if self.verdict.reason == self.phase else f" ({self.verdict.reason})"
        return f"{self.phase}{reason}. {self.verdict.message}".strip()


def summary_of(status: dict[str, Any]) -> Summary:
    with explaining_store_errors():
        return Summary.model_validate(status)


@dataclass(frozen=True)
class Listed:
    name: str
    kind: str
    status: dict[str, Any]


def list_studies(where: Where) -> list[Listed]:
    if cluster := where.cluster():
        listed = (
            Listed(resource["metadata"]["name"], kind.name, status_in(resource))
            for kind in KINDS.values()
            for resource in cluster.get_all(resource_of(kind))
        )
        return sorted(listed, key=lambda study: study.name)
    if where.uri:
        place = locate(None, where)
        status = place.status()
        with place.open(print) as study:
            overview = read_overview(study.store)
        return [Listed(place.name, overview.kind if overview else "", status)]
    folder = where.folder or DEFAULT_FOLDER
    if where.folder and not folder.is_dir():
        raise BadInputError(f"{folder} is not a folder.")
    return [
        Listed(
            name, kind.name, _status(InStore(name, FolderStore(folder / study_key(kind, name))))
        )
        for kind, name in studies_in(folder)
    ]


@dataclass(frozen=True)
class ListedRetained(Listed):
    files: int
    bytes: int


def list_retained(where: Where, notify: Notify) -> list[ListedRetained]:
    """List the studies in a namespace's folder of the store that have no resource."""
    if not (cluster := where.cluster()):
        raise BadInputError("Only a cluster has retained studies. Give -n NAMESPACE.")
    in_use = {study.status.get("uri") for study in list_studies(where)}
    with open_namespace(cluster, notify) as folder, ThreadPoolExecutor(_READERS) as readers:
        names = [name for name in folder.folders() if folder.uri_of(name) not in in_use]
        found = readers.map(lambda name: _retained(name, folder.within(name)), names)
        return [study for study in found if study]


def _retained(name: str, store: Store) -> ListedRetained | None:
    if not store.has(OVERVIEW_KEY):  # a team may keep other things in its folder
        return None
    kinds = (k.name for k in KINDS.values() if k.folder_of(name.partition("_")[0]) == name)
    status, files = _status(InStore(name, store)), store.entries().values()
    size = sum(file.size for file in files)
    return ListedRetained(f"{RETAINED}/{name}", next(kinds, ""), status, len(files), size)


def _status(place: InStore) -> dict[str, Any]:
    """One damaged study does not hide the others."""
    try:
        return place.status()
    except BadInputError as error:
        verdict = {"type": "Finished", "status": "False", "reason": "Unreadable"}
        return {"phase": "Unreadable", "conditions": [verdict | {"message": str(error)}]}
