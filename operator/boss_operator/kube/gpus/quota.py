"""Counts the GPUs that each study has, and lets one thread at a time ask for more."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from kubernetes.client import ApiException

from boss_core.api.resources import KINDS
from boss_operator.kube.gpus.fair_share import Shares
from boss_operator.kube.queue import Entry
from boss_operator.kube_api import Api, Object
from boss_operator.ledger.records import Fault
from boss_operator.runners.gpu_quota import GpuGate, OpenGate
from boss_operator.runners.jobs.job_builder import KIND_LABEL, STUDY_LABEL
from boss_operator.runners.jobs.observation import lease_of
from boss_operator.runners.jobs.pod.resources import gpus_of_job, gpus_of_pod
from boss_operator.settings import GpuLimits, Settings


class Gates:
    """Only this operator makes the Jobs, so after one census it can keep count itself."""

    def __init__(self, settings: Settings, wake: Callable[[Entry], None]) -> None:
        self._is_limited = settings.gpu_limits != GpuLimits()
        self._namespaces = settings.namespaces or [""]
        self._wake = wake
        self._shares = Shares(settings.gpu_limits)
        self._lock = threading.Lock()
        self._has_census = False
        self._refused: set[Entry] = set()

    def of(self, entry: Entry, api: Api) -> GpuGate:
        return _Gate(self, entry, api) if self._is_limited else OpenGate()

    def take(self, entry: Entry, api: Api, gpus: int) -> Fault | None:
        own = _count(api, _selector(entry)).get(entry, (0, 0))
        with self._lock:
            if not self._has_census:
                self._take_a_census(api)
            self._shares.note(entry, *own)
            if fault := self._shares.take(entry, gpus):
                self._refused.add(entry)
            return fault

    def should_give_up(self, entry: Entry, gpus: int, held_for: timedelta) -> bool:
        with self._lock:
            return self._shares.should_give_up(entry, gpus, held_for)

    def end_turn(self, entry: Entry, api: Api) -> bool:
        """What a study has freed is offered only now, so that it has had its own chance to ask.

        Returns whether it still holds any, which a deleted one may.
        """
        with self._lock:
            if entry not in self._refused:
                self._shares.stop_waiting(entry)
            self._refused.discard(entry)
            had = self._shares.held_by(entry)
        own = _count(api, _selector(entry)).get(entry, (0, 0)) if had else (0, 0)
        with self._lock:
            if had:
                self._shares.note(entry, *own)
            due = self._shares.due()
        for other in due:
            if other != entry:
                self._wake(other)
        return own[0] > 0

    def _take_a_census(self, api: Api) -> None:
        for namespace in self._namespaces:
            for entry, own in _count(api.within(namespace), STUDY_LABEL).items():
                if entry.kind in KINDS:
                    self._shares.note(entry, *own)
                    self._wake(entry)  # it may have been deleted, and would count for ever
        self._has_census = True


@dataclass(frozen=True)
class _Gate:
    gates: Gates
    entry: Entry
    api: Api

    def take(self, gpus: int) -> Fault | None:
        return self.gates.take(self.entry, self.api, gpus)

    def should_give_up(self, gpus: int, held_for: timedelta) -> bool:
        return self.gates.should_give_up(self.entry, gpus, held_for)


def _selector(entry: Entry) -> str:
    """By name, so that the last pods of a deleted resource count for its successor."""
    return f"{KIND_LABEL}={entry.kind},{STUDY_LABEL}={entry.name}"


def _count(api: Api, selector: str) -> dict[Entry, tuple[int, int]]:
    """All the GPUs of each study, and those among them that belong to no Job any more.

    A Job counts from when it is made, as its pod may get a node at any moment.
    """
    try:
        jobs = {job["metadata"]["uid"]: job for job in api.list_jobs(selector)}
    except ApiException as error:
        if error.status == HTTPStatus.FORBIDDEN:  # the namespace has been deleted
            return {}
        raise
    now, over = datetime.now(UTC), set()
    leaving: Counter[Entry] = Counter()
    for pod in api.list_pods(selector):
        lease, owners = lease_of(pod, now), pod["metadata"].get("ownerReferences") or [{}]
        if owners[0].get("uid") not in jobs:
            leaving[_entry(pod)] += gpus_of_pod(pod) if lease and not lease.until else 0
        elif lease and lease.until and not pod["metadata"].get("deletionTimestamp"):
            over.add(owners[0]["uid"])
    held = leaving.copy()
    for uid in jobs.keys() - over:
        held[_entry(jobs[uid])] += gpus_of_job(jobs[uid])
    return {entry: (held[entry], leaving[entry]) for entry in held}


def _entry(found: Object) -> Entry:
    metadata = found["metadata"]
    labels = metadata["labels"]
    return Entry(labels.get(KIND_LABEL, ""), metadata["namespace"], labels[STUDY_LABEL])
