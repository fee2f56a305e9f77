"""Cleans up and expires retained studies: those in the ledger whose resource has been deleted.

A study counts as retained only by a successful list of its namespace's resources. Its time to live
runs from when that was first noticed, which leaves time to restore resources after a ledger.
"""

import json
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from http import HTTPStatus
from typing import Any, Self
from weakref import WeakValueDictionary

from kubernetes.client import ApiClient, ApiException
from optuna.storages import BaseStorage

from boss_core.api.resources import KINDS
from boss_core.api.status import Retention
from boss_core.store import Store, open_store
from boss_operator.kube.monitoring import metrics
from boss_operator.kube.retention import deletion, ttl
from boss_operator.kube.study import identity, status_writer
from boss_operator.kube_api import Api, Object
from boss_operator.ledger import ledger
from boss_operator.ledger.layout import AnyLayout
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Holder
from boss_operator.methods import LAYOUTS, method_for
from boss_operator.reconcile.artifacts.cleanup import Sweeper
from boss_operator.reconcile.study import REAL_TIME, Clock
from boss_operator.settings import Settings

_log = logging.getLogger(__name__)

_RECHECK = timedelta(hours=1)
_AFTER_ERROR = timedelta(minutes=5)
_SHORTLY = timedelta(seconds=10)
_LONGEST_SYNC_SECONDS = 60
_NOW = datetime.min.replace(tzinfo=UTC)
_NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass
class Resources:
    """The study ids and specs in one namespace, which decide what is still needed."""

    ids: set[str] = field(default_factory=set)
    unfinished_specs: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def listed_by(cls, api: Api) -> Self:
        found = cls()
        for kind in KINDS.values():
            for resource in api.list_studies(kind):
                found.ids.add(identity.study_id(resource) or "")
                status = status_writer.current_status_of(resource)
                if not (status and status.finished):
                    found.unfinished_specs.append(resource["spec"])
        return found

    @classmethod
    def if_watched(cls, connection: ApiClient, settings: Settings, namespace: str) -> Self | None:
        """List the resources, or return None if the operator cannot see the namespace."""
        if settings.namespaces and namespace not in settings.namespaces:
            return None
        try:
            return cls.listed_by(Api(connection, namespace))
        except ApiException as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise
            return None

    def need(self, study_id: str, store: Store) -> bool:
        """Whether a resource has this id, or an unfinished one refers to the study."""
        return study_id in self.ids or any(
            spec.get("continueFrom", {}).get("study") == study_id
            or f"{store.uri}/" in json.dumps(spec)
            for spec in self.unfinished_specs
        )


def studies_in(storage: BaseStorage) -> dict[str, AnyLayout]:
    """Return the layout of every study in the ledger, by its key."""
    homes = {layout.home: layout for layout in LAYOUTS.values()}
    names = (name.rpartition("/") for name in ledger.optuna_names(storage))
    return {key: homes[last] for key, _, last in names if last in homes and key.count("/") == 1}


class RetainedStudies:
    def __init__(
        self, connection: ApiClient, settings: Settings, clock: Clock = REAL_TIME
    ) -> None:
        self._connection = connection
        self._settings = settings
        self._clock = clock
        self._store = open_store(settings.store.uri)
        self._grace = timedelta(seconds=settings.cleanup_grace_seconds)
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._locks_lock = threading.Lock()
        self._due: dict[str, datetime] = {}
        self._last_seen: dict[str, tuple[str, bool]] = {}  # the UID, and whether it was kept

    @contextmanager
    def locked(self, key: str) -> Iterator[None]:
        """Keep a study from being cleaned up while a resource with its id is synced."""
        with self._lock_of(key):
            self._due.pop(key, None)
            yield

    def note_deletion(self, resource: Object) -> None:
        """Remember the last annotation, as the resource may not have been synced since."""
        metadata = resource["metadata"]
        key = f"{metadata['namespace']}/{identity.study_id(resource)}"
        self._last_seen[key] = metadata["uid"], ttl.is_kept(metadata)

    def sync(self, storage: BaseStorage) -> float:
        """Do what is due, and return the seconds until the next sync."""
        wake_at, stop_at = self._clock.now() + _RECHECK, None
        for key, layout in self._without_a_resource(storage):
            with self._lock_of(key):
                if key in self._last_seen or self._due.get(key, _NOW) <= self._clock.now():
                    stop_at = stop_at or time.monotonic() + _LONGEST_SYNC_SECONDS
                    if time.monotonic() > stop_at:
                        return 0
                    try:
                        self._due[key] = self._sync_one(key, layout, storage)
                    except Exception as error:  # one damaged study holds up no other
                        _log.error("Could not reconcile the retained %s", key, exc_info=error)
                        metrics.ERRORS.inc()
                        self._due[key] = self._clock.now() + _AFTER_ERROR
                wake_at = min(wake_at, self._due[key])
        return max(1, (wake_at - self._clock.now()).total_seconds())

    def _without_a_resource(self, storage: BaseStorage) -> Iterator[tuple[str, AnyLayout]]:
        studies = studies_in(storage)
        for remembered in (self._due, self._last_seen):
            for key in remembered.copy().keys() - studies.keys():
                remembered.pop(key, None)
        resources_of = cache(partial(Resources.if_watched, self._connection, self._settings))
        for key, layout in studies.items():
            namespace, study_id = key.split("/")
            if (resources := resources_of(namespace)) and study_id not in resources.ids:
                yield key, layout

    def _sync_one(self, key: str, layout: AnyLayout, storage: BaseStorage) -> datetime:
        """Return when the study is next due."""
        namespace, _, study_id = key.partition("/")
        api, store = Api(self._connection, namespace), self._store.within(key)
        now = self._clock.now().replace(microsecond=0)
        record = ledger.load_record(storage, key, layout)
        if not (record and (holder := record.holder)):
            return _NEVER
        overview = deletion.read_overview(store)
        # A resource rewrites study.json. So if that lacks the mark, the ledger is from a dump
        # that is older than the study's last resource.
        if not holder.deleted_at or (overview and not overview.retention):
            found = api.get_study(layout.kind, holder.name)
            if found and identity.study_id(found) in (study_id, None):
                return now + _SHORTLY  # it is newer than the list, or has yet to get its id
            holder = holder.replace(deleted_at=now)
        uid, is_kept = self._last_seen.get(key, (None, False))
        if uid:  # one that was blocked never became the holder, and can only ask to keep it
            holder = holder.replace(keep=is_kept or (holder.keep if uid != holder.uid else None))
        assert holder.deleted_at
        rows = Ledger(storage, key, layout)
        rows.save_spec(record.spec, holder)
        if uid:
            self._last_seen.pop(key, None)

        expires_at = self._expiry_of(holder, bool(overview and overview.finished))
        deletion.publish(store, Retention(since=holder.deleted_at, expires_at=expires_at))
        if expires_at and expires_at <= now:
            if Resources.listed_by(api).need(study_id, store):
                return now + _RECHECK
            keeps = record.spec.written.deletion_policy != "Delete"
            keeps &= self._settings.ttl_keeps_winner
            deletion.delete_data(layout, key, holder.uid, storage, store, keeps_winner=keeps)
            _log.info("The retained study %s has expired", key)
            return _NEVER
        sweeper = Sweeper(store, self._grace, lambda n: _log.warning("%s", n.message))
        spec = record.spec.resolved
        sweeper.sweep(method_for(spec), spec, rows, (), self._clock.now())
        return min(expires_at or _NEVER, now + _RECHECK if sweeper.more_later else _NEVER)

    def _expiry_of(self, holder: Holder, has_finished: bool) -> datetime | None:
        if not (self._settings.ttl_seconds and holder.deleted_at) or holder.keep:
            return None
        ttl = timedelta(seconds=self._settings.ttl_seconds)
        # With its resource, an unfinished study would not expire. That may be about to return.
        return holder.deleted_at + (ttl if has_finished else max(ttl, self._grace))

    def _lock_of(self, key: str) -> threading.Lock:
        with self._locks_lock:
            return self._locks.setdefault(key, threading.Lock())
