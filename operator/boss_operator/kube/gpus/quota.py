"""Counts the GPUs that each study has, and lets one thread at a time ask for more."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from kubernetes.client import ApiException

from boss_core.api.resources import KINDS
from boss_operator.kube.gpus.fair_share import FairShare
from boss_operator.kube.queue import Entry
from boss_operator.kube_api import Api, Object
from boss_operator.ledger.records import Fault
from boss_operator.runners.gpu_quota import GpuQuota, NoQuota
from boss_operator.runners.jobs.job_builder import KIND_LABEL, STUDY_LABEL
from boss_operator.runners.jobs.observation import lease_of
from boss_operator.runners.jobs.pod.resources import gpus_of_job, gpus_of_pod
from boss_operator.settings import GpuLimits, Settings


class GpuQuotas:
    """The GPUs of all studies. Only this operator makes Jobs, so it lists them just once."""

    def __init__(self, settings: Settings, wake: Callable[[Entry], None]) -> None:
        self._is_limited = settings.gpu_limits != GpuLimits()
        self._namespaces = settings.namespaces or [""]
        self._wake = wake
        self._shares = FairShare(settings.gpu_limits)
        self._lock = threading.Lock()
        self._has_counted_all = False
        self._refused: set[Entry] = set()

    def of(self, entry: Entry, api: Api) -> GpuQuota:
        return _StudyQuota(self, entry, api) if self._is_limited else NoQuota()

    def acquire(self, entry: Entry, api: Api, gpus: int) -> Fault | None:
        own = _count(api, _selector(entry)).get(entry, (0, 0))
        with self._lock:
            if not self._has_counted_all:
                self._count_all(api)
            self._shares.record(entry, *own)
            if fault := self._shares.acquire(entry, gpus):
                self._refused.add(entry)
            return fault

    def refusal(self, entry: Entry, gpus: int) -> Fault | None:
        return self._shares.refusal(entry.namespace, gpus)

    def should_release(self, entry: Entry, gpus: int, held_for: timedelta) -> bool:
        with self._lock:
            return self._shares.should_release(entry, gpus, held_for)

    def end_sync(self, entry: Entry, api: Api) -> bool:
        """Offer the GPUs that a study has freed to others, and return whether it holds any.

        They are offered only now, so that the study has had its own chance to ask.
        """
        with self._lock:
            if entry not in self._refused:
                self._shares.stop_waiting(entry)
            self._refused.discard(entry)
            had = self._shares.held_by(entry)
        own = _count(api, _selector(entry)).get(entry, (0, 0)) if had else (0, 0)
        with self._lock:
            if had:
                self._shares.record(entry, *own)
            due = self._shares.due()
        for other in due:
            if other != entry:
                self._wake(other)
        return own[0] > 0

    def _count_all(self, api: Api) -> None:
        for namespace in self._namespaces:
            for entry, own in _count(api.within(namespace), STUDY_LABEL).items():
                if entry.kind in KINDS:
                    self._shares.record(entry, *own)
                    self._wake(entry)  # it may have been deleted, and would count for ever
        self._has_counted_all = True


@dataclass(frozen=True)
class _StudyQuota:
    quotas: GpuQuotas
    entry: Entry
    api: Api

    def acquire(self, gpus: int) -> Fault | None:
        return self.quotas.acquire(self.entry, self.api, gpus)

    def refusal(self, gpus: int) -> Fault | None:
        return self.quotas.refusal(self.entry, gpus)

    def should_release(self, gpus: int, held_for: timedelta) -> bool:
        return self.quotas.should_release(self.entry, gpus, held_for)


def _selector(entry: Entry) -> str:
    """Select by name, so that the last pods of a deleted resource count for its successor."""
    return f"{KIND_LABEL}={entry.kind},{STUDY_LABEL}={entry.name}"


def _count(api: Api, selector: str) -> dict[Entry, tuple[int, int]]:
    """Count each study's GPUs, and those among them whose Jobs have been deleted.

    A Job counts from when it is made, as its pod may get a node at any moment.
    """
    try:
        jobs = {job["metadata"]["uid"]: job for job in api.list_jobs(selector)}
    except ApiException as error:
        if error.status == HTTPStatus.FORBIDDEN:  # the namespace has been deleted
            return {}
        raise
    now = datetime.now(UTC)
    freed: Counter[str] = Counter()
    terminating: Counter[Entry] = Counter()
    for pod in api.list_pods(selector):
        lease, owners = lease_of(pod, now), pod["metadata"].get("ownerReferences") or [{}]
        if owners[0].get("uid") not in jobs:
            terminating[_entry(pod)] += gpus_of_pod(pod) if lease and not lease.until else 0
        elif lease and lease.until and not pod["metadata"].get("deletionTimestamp"):
            freed[owners[0]["uid"]] += gpus_of_pod(pod)
    held = terminating.copy()
    for uid, job in jobs.items():
        held[_entry(job)] += max(0, gpus_of_job(job) - freed[uid])
    return {entry: (held[entry], terminating[entry]) for entry in held}


def _entry(found: Object) -> Entry:
    metadata = found["metadata"]
    labels = metadata["labels"]
    return Entry(labels.get(KIND_LABEL, ""), metadata["namespace"], labels[STUDY_LABEL])
