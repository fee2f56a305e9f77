"""Decides whether a namespace may use a store that the chart did not make the keys for.

One namespace on its own may have any keys. A second is served once the keys of both have passed
their check, so it can never get the first one's studies stopped.
"""

import threading
from datetime import datetime
from http import HTTPStatus

from optuna.storages import BaseStorage

from boss_core.api import reasons
from boss_operator.kube.retention.retained import Resources, studies_in
from boss_operator.kube.tenancy.key_check import KeyCheck
from boss_operator.kube_api import Api, ignoring
from boss_operator.ledger.records import Fault
from boss_operator.runners.jobs.job_builder import STUDY_LABEL
from boss_operator.settings import Settings

_KEY_REASONS = reasons.CHECKING_STORE_KEYS, reasons.SHARED_STORE_KEYS


class Tenants:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._served: set[str] | None = None
        """The watched namespaces that have studies in the ledger, or are about to."""
        self._known = set(settings.namespaces)
        self._checks: dict[str, KeyCheck] = {}

    def refusal(
        self, api: Api, namespace: str, created: datetime, storage: BaseStorage
    ) -> Fault | None:
        """Return why a study that was `created` then must not run in this namespace, if so."""
        if self._settings.store.bundled or not self._settings.store.isolated:
            return None
        with self._lock:
            if self._served is None:
                self._served = self._in_the_ledger(storage)
            served = self._served
            self._known |= served | {namespace}
            others = served - {namespace}
            if not others:
                served.add(namespace)
                return None
            is_second = len(served) == 1
        fault = self._check(api, namespace, created)
        if fault is None and is_second:
            fault = self._fault_of_the_first(api, others.pop(), created)
        if fault is None:
            with self._lock:
                served.add(namespace)
        return fault

    def _fault_of_the_first(self, api: Api, first: str, since: datetime) -> Fault | None:
        """Check the first namespace. One that is gone, or starts no pods, reaches no files."""
        theirs = api.within(first)
        with ignoring(HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
            # Its Secret is the operator's, so it cannot pass. Its next study is checked.
            is_the_releases = first == self._settings.release.namespace
            if is_the_releases and not Resources.listed_by(theirs).unfinished_specs:
                return None
            fault = self._check(api, first, since)
            if fault is None or fault.reason in _KEY_REASONS:
                return fault
            # As when its trials have used up the quota that the check needs.
            if any(pod["status"]["phase"] == "Running" for pod in theirs.list_pods(STUDY_LABEL)):
                return fault.replace(message=f"In the namespace {first}: {fault.message}")
        return None

    def _check(self, api: Api, namespace: str, since: datetime) -> Fault | None:
        with self._lock:
            new = KeyCheck(api.within(namespace), namespace, self._settings)
            check, others = self._checks.setdefault(namespace, new), self._known - {namespace}
        return check.fault(others, since)

    def _in_the_ledger(self, storage: BaseStorage) -> set[str]:
        found = {key.partition("/")[0] for key in studies_in(storage)}
        return found.intersection(self._settings.namespaces or found)
