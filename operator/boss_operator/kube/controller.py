"""The control loop: syncs each resource on the queue, backs off after errors, and relists."""

import contextlib
import logging
import time
from collections import Counter
from http import HTTPStatus

from kubernetes.client import ApiClient, ApiException
from optuna.exceptions import StorageInternalError
from optuna.storages import BaseStorage
from sqlalchemy.exc import SQLAlchemyError

from boss_core.api.resources import KINDS
from boss_operator.kube.monitoring import backups, logs, metrics
from boss_operator.kube.queue import Entry, WorkQueue
from boss_operator.kube.retention.retained import RetainedStudies
from boss_operator.kube.study import identity
from boss_operator.kube.sync import RESYNC_SECONDS, Syncer
from boss_operator.kube_api import Api, Object
from boss_operator.ledger.records import Fault
from boss_operator.settings import Settings

_log = logging.getLogger(__name__)

_RELIST = Entry("", "", "")  # lists all studies, in case a watch has missed an event
_BACKUP = Entry("backup", "", "")
_RETAINED = Entry("retained", "", "")  # syncs the studies that have no resource
RELIST_SECONDS = 20
AFTER_DELETION_SECONDS = 2  # so that many deletions share a sync
STUCK_SECONDS = 1800
_MAX_BACKOFF_SECONDS = 30


class Controller:
    def __init__(self, connection: ApiClient, settings: Settings) -> None:
        self.queue = WorkQueue()
        self._connection = connection
        self._namespaces = settings.namespaces or [""]
        self._syncer = Syncer(settings, wake=self.queue.add)
        self.poller = self._syncer.poller
        self.retained = RetainedStudies(connection, settings)
        self._storage: BaseStorage | None = None
        self._outage: Fault | None = None
        self._errors: Counter[Entry] = Counter()
        self._versions: dict[Entry, str] = {}
        self._listed_at: float | None = None
        self.queue.add(_RELIST)
        release = settings.release
        self._backups = backups.BackupWatch(Api(connection, release.namespace), release.backup)
        if release.backup:
            self.queue.add(_BACKUP)

    def wait_for_ledger(self, problem: str | None) -> None:
        """Record why the ledger is not open. None means that another operator has the lock."""
        self._outage = _database_fault(problem) if problem else None

    def take_ledger(self, storage: BaseStorage) -> None:
        self._storage = storage
        for entry in (*self._versions.copy(), _RETAINED):
            self.queue.add(entry)

    def why_not_ready(self) -> str | None:
        if self._storage is None:
            return self._outage.message if self._outage else "Waiting for the ledger."
        if self._listed_at is None or time.monotonic() > self._listed_at + 3 * RELIST_SECONDS:
            return "The reconcile loop has not listed the studies recently."
        return None

    def why_not_alive(self) -> str | None:
        """Return why to restart. An outage does not count, as a restart would not fix it."""
        stuck = max(self.queue.longest_running(), self.queue.delay()) > STUCK_SECONDS
        return "The loop is stuck." if stuck else None

    def work(self) -> None:
        while True:
            entry = self.queue.take()
            logs.current_study.set(str(entry).strip("/") or None)
            try:
                delay = self._relist() if entry == _RELIST else self._process(entry)
                del self._errors[entry]
            except Exception as error:
                delay = self._back_off(entry, error)
            if delay is not None:
                self.queue.add(entry, delay)
            self.queue.done(entry)

    def _process(self, entry: Entry) -> float | None:
        if entry == _BACKUP:
            self._backups.check()
            return backups.CHECK_SECONDS
        if entry == _RETAINED:
            return self.retained.sync(self._storage) if self._storage else None
        api, resource = self._fetch(entry)
        if resource is None:
            self.queue.add(_RETAINED, AFTER_DELETION_SECONDS)
            self._syncer.forget(entry)
            self._versions.pop(entry, None)
            metrics.STUDIES.forget(entry)
            return RESYNC_SECONDS if self._syncer.quotas.end_sync(entry, api) else None
        self._versions[entry] = resource["metadata"]["resourceVersion"]
        if self._storage is None:
            if outage := self._outage:
                self._syncer.block(entry, api, resource, outage)
            return RESYNC_SECONDS
        key = f"{entry.namespace}/{identity.study_id(resource)}"
        with self.retained.locked(key), metrics.PASS_SECONDS.time():
            delay = self._syncer.sync(entry, api, resource, self._storage)
            holds_gpus = self._syncer.quotas.end_sync(entry, api)
        return RESYNC_SECONDS if holds_gpus and delay != 0 else delay

    def _back_off(self, entry: Entry, error: Exception) -> float:
        _log.error("Could not reconcile", exc_info=error)
        metrics.ERRORS.inc()
        self._syncer.forget(entry)
        self._errors[entry] += 1
        if entry.name:
            with contextlib.suppress(Exception):  # or its GPUs would stay counted
                self._syncer.quotas.end_sync(entry, Api(self._connection, entry.namespace))
        if entry.name and self._errors[entry] > 1:
            with contextlib.suppress(Exception):  # the API server may be what is down
                api, resource = self._fetch(entry)
                if resource:
                    self._syncer.block(entry, api, resource, _fault_of(error))
        return min(2.0 ** min(self._errors[entry] - 1, 10), _MAX_BACKOFF_SECONDS)

    def _fetch(self, entry: Entry) -> tuple[Api, Object | None]:
        api = Api(self._connection, entry.namespace)
        return api, api.get_study(KINDS[entry.kind], entry.name)

    def _relist(self) -> float:
        found: dict[Entry, str] = {}
        for namespace in self._namespaces:
            try:
                for kind in KINDS.values():
                    for meta in Api(self._connection, namespace).list_study_metadata(kind):
                        entry = Entry(kind.name, meta["namespace"], meta["name"])
                        found[entry] = meta["resourceVersion"]
            except ApiException as error:
                if error.status != HTTPStatus.FORBIDDEN or len(self._namespaces) == 1:
                    raise
                _log.warning("No access to the namespace %s. Has it been deleted?", namespace)
        for entry, _ in found.items() ^ self._versions.copy().items():
            self.queue.add(entry)
        self._listed_at = time.monotonic()
        return RELIST_SECONDS


def _fault_of(error: Exception) -> Fault:
    cause = error.__cause__ if isinstance(error, StorageInternalError) else error
    line = str(cause).strip().partition("\n")[0]
    if isinstance(cause, SQLAlchemyError):
        return _database_fault(line)
    advice = "The operator keeps trying, and its log has the details."
    return Fault.infrastructure("OperatorError", f"{advice} {type(cause).__name__}: {line}")


def _database_fault(problem: str) -> Fault:
    advice = "Check Postgres, and the operator's access to it. No trial is lost."
    return Fault.infrastructure("DatabaseUnavailable", f"{advice} {problem}")
