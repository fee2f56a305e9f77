"""Finds out how far a namespace's store keys reach.

The operator cannot read Secrets, and a workload identity has none. So it runs a Job of its own
there, with the identity that the chart gives to trials.
"""

import json
import threading
from collections.abc import Set
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from boss_core.api import reasons
from boss_core.api.resources import GROUP
from boss_core.documents import digest_of
from boss_operator.kube_api import Api, Object, RefusedError
from boss_operator.ledger.records import Fault
from boss_operator.runners.jobs import kueue, observation
from boss_operator.runners.jobs.pod.builder import build_check_pods
from boss_operator.runners.jobs.pod.template import merged
from boss_operator.settings import Settings

LABEL = f"{GROUP}/key-check"
CHECKING = Fault.infrastructure(
    reasons.CHECKING_STORE_KEYS, "Checking that store keys reach no other namespace's files."
)

_VALID_IF_PASSED = timedelta(hours=1)
_VALID_IF_FAILED = timedelta(seconds=30)
_ADVICE = (
    "Several namespaces use this store, so give each its own keys, limited to its folder. "
    "The study then resumes by itself."
)


@dataclass(frozen=True)
class _Result:
    fault: Fault | None
    started: datetime
    """By the API server's clock."""
    expires: datetime
    others: Set[str]


class KeyCheck:
    """The latest check of one namespace."""

    def __init__(self, api: Api, namespace: str, settings: Settings) -> None:
        self._api = api
        self._namespace = namespace
        self._settings = settings
        self._lock = threading.Lock()
        self._result: _Result | None = None

    def fault(self, others: Set[str], since: datetime) -> Fault | None:
        """Return None once a check that started after `since` has passed, or else why not.

        A Secret can change at any time, so results expire. The last one holds until the next.
        """
        with self._lock:
            last = self._result
            if last and not (last.started >= since and last.others >= others):
                last = None
            if last and datetime.now(UTC) < last.expires:
                return last.fault
            blocker = self._advance(others, since)
            if blocker is None and self._result:
                return self._result.fault
            return last.fault if last else blocker

    def _advance(self, others: Set[str], since: datetime) -> Fault | None:
        """Take the Job one step further. Return what it waits for, or None if it has ended."""
        wanted, now = self._jobs(others), datetime.now(UTC)
        name = wanted[0]["metadata"]["name"]
        jobs = {job["metadata"]["name"]: job for job in self._api.list_jobs(LABEL)}
        for outdated in jobs.keys() - {name}:
            self._api.delete_job(outdated)
        if name not in jobs:
            return self._create(*wanted)

        metadata = jobs[name]["metadata"]
        pods = self._api.list_pods(f"batch.kubernetes.io/controller-uid={metadata['uid']}")
        seen = observation.observe(jobs[name], next(iter(pods), None), self._warnings, now)
        if seen.fault == observation.NOT_ADMITTED:
            return _explained(kueue.why_suspended(self._api, jobs[name]))
        if seen.state != "Ended":
            return _explained(seen.fault) or CHECKING
        self._api.delete_job(name)
        started = datetime.fromisoformat(metadata["creationTimestamp"])
        expires = now + (_VALID_IF_FAILED if seen.fault else _VALID_IF_PASSED)
        self._result = _Result(_explained(seen.fault), started, expires, frozenset(others))
        return None if started >= since else CHECKING

    def _create(self, job: Object, *fallbacks: Object) -> Fault:
        try:
            self._api.create_job(job)
        except RefusedError as error:
            if fallbacks:
                return self._create(*fallbacks)
            return Fault.configuration(reasons.JOB_REFUSED, f"{CHECKING.message} {error}")
        return CHECKING

    def _jobs(self, others: Set[str]) -> list[Object]:
        store = self._settings.store
        command = [
            *("python", "-m", "boss_operator.kube.tenancy.probe"),
            f"--store={store.uri}",
            f"--namespace={self._namespace}",
            *(f"--other={other}" for other in sorted(others)),
            *(["--has-keys"] if store.secret_name else []),
        ]
        metadata = merged(self._settings.trainer.job_metadata.to_dict(), {"labels": {LABEL: ""}})
        pods = build_check_pods(command, self._settings)
        name = f"boss-key-check-{digest_of(json.dumps(pods).encode())[-8:]}"
        # It has no owner, and nobody deletes it if the study that waits for it goes first.
        spec = {"backoffLimit": 0, "ttlSecondsAfterFinished": 600}
        return [
            {
                "apiVersion": "batch/v1",
                "kind": "Job",
                "metadata": {"name": name, **metadata},
                "spec": spec | {"template": merged(pod, {"metadata": metadata})},
            }
            for pod in pods
        ]

    def _warnings(self, subject: Object) -> list[Object]:
        return self._api.list_warnings(subject["metadata"]["uid"])


def _explained(fault: Fault | None) -> Fault | None:
    if fault is None:
        return None
    if fault.reason == reasons.MISCONFIGURED:
        return Fault.configuration(reasons.SHARED_STORE_KEYS, f"{fault.message} {_ADVICE}")
    message = f"{CHECKING.message} {fault.message}"
    if fault.cause == "Infrastructure":
        return Fault.infrastructure(CHECKING.reason, message)
    reason = fault.reason if fault.cause == "Configuration" else reasons.MISCONFIGURED
    return Fault.configuration(reason, message)
