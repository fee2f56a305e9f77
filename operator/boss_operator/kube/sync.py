"""Syncs one resource: its id, its finalizer, a pass of its reconciler and its status."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from optuna.storages import BaseStorage

from boss_core.api import reasons
from boss_core.api.resources import KINDS
from boss_core.store import Store, open_store
from boss_operator.kube.gpus.quota import GpuQuotas
from boss_operator.kube.queue import Entry
from boss_operator.kube.retention import deletion, ttl
from boss_operator.kube.study import events, identity, status_writer
from boss_operator.kube.study.policy_lookup import find_policy
from boss_operator.kube.tenancy.key_check import CHECKING
from boss_operator.kube.tenancy.tenants import Tenants
from boss_operator.kube.worker_poller import WorkerPoller
from boss_operator.kube_api import Api, Object
from boss_operator.ledger import ledger
from boss_operator.ledger.records import Fault, Holder
from boss_operator.methods import LAYOUTS, method_for
from boss_operator.reconcile.reconciler import Reconciler
from boss_operator.reconcile.spec import inheritance
from boss_operator.reconcile.study import Notice, Study
from boss_operator.runners.jobs.job_builder import Owner
from boss_operator.runners.jobs.pod.builder import gpus_of_trainer, trainer_resources
from boss_operator.runners.jobs.pod.resources import forgotten_gpu
from boss_operator.runners.jobs.runner import JobRunner
from boss_operator.samplers.background import SharedPool
from boss_operator.settings import Settings

RESYNC_SECONDS = 10
_CHECK_SECONDS = 1
_LONGEST_WAIT_FOR_CLEANUP = 3600


@dataclass
class _Loaded:
    owner: Owner
    runner: JobRunner
    reconciler: Reconciler
    notices: list[Notice]


class Syncer:
    def __init__(self, settings: Settings, wake: Callable[[Entry], None]) -> None:
        self.poller = WorkerPoller(wake)
        self.quotas = GpuQuotas(settings, wake)
        self._settings = settings
        self._wake = wake
        self._store = open_store(settings.store.uri)
        self._holders = identity.Holders()
        self._tenants = Tenants(settings)
        self._loaded: dict[Entry, _Loaded] = {}

    def forget(self, entry: Entry) -> None:
        self._loaded.pop(entry, None)
        self.poller.forget(entry)

    def sync(self, entry: Entry, api: Api, resource: Object, storage: BaseStorage) -> float | None:
        """Return the seconds until the next sync, or None to wait for an event."""
        if resource["metadata"].get("deletionTimestamp"):
            self.forget(entry)  # the garbage collector takes the Jobs
            return self._finalize(entry, api, resource, storage)
        wanted = deletion.wants_finalizer(resource)
        if identity.study_id(resource) is None:
            identity.assign_id(api, resource)
        elif wanted != deletion.has_finalizer(resource):
            deletion.set_finalizer(api, resource, present=wanted)
        elif not ttl.advance(api, resource, self._settings.ttl_seconds):
            delay = self._reconcile(entry, api, resource, storage)
            left = ttl.seconds_left(resource, self._settings.ttl_seconds)
            return min((each for each in (delay, left) if each is not None), default=None)
        return 0

    def block(self, entry: Entry, api: Api, resource: Object, fault: Fault) -> None:
        """Show the fault in the status. An overdue deletion goes ahead and keeps its data."""
        if not resource["metadata"].get("deletionTimestamp"):
            if identity.study_id(resource) is None:
                identity.assign_id(api, resource)
            else:
                status_writer.report_blocked(api, resource, self._store_of(entry, resource), fault)
        elif deletion.has_finalizer(resource) and deletion.is_overdue(resource):
            message = f"Gave up deleting the data of {_key(entry, resource)}. {fault.message}"
            events.post(api, resource, Notice("DataNotDeleted", message))
            deletion.set_finalizer(api, resource, present=False)

    def _reconcile(
        self, entry: Entry, api: Api, resource: Object, storage: BaseStorage
    ) -> float | None:
        kind, metadata = KINDS[entry.kind], resource["metadata"]
        if holder := self._other_holder(entry, api, resource, storage):
            self.forget(entry)
            message = f"{kind.name} {holder} has this study id. Delete it, or change spec.studyId."
            self.block(entry, api, resource, Fault.configuration(reasons.STUDY_ID_IN_USE, message))
            return RESYNC_SECONDS
        if refusal := self._check_tenant(entry, api, resource, storage):
            return _CHECK_SECONDS if refusal == CHECKING else RESYNC_SECONDS

        loaded = self._load(entry, api, resource, storage)
        spec = kind.spec.model_validate(resource["spec"])
        claims = loaded.runner.claims(spec)
        resources = trainer_resources(spec, self._settings, claims)
        gpus = gpus_of_trainer(resources, claims)
        warning = forgotten_gpu(resources, self._settings.trainer.resources)
        study = Study(
            spec=spec,
            gpus=gpus,
            warnings=[warning] if warning and not gpus else [],
            find_policy=partial(
                find_policy,
                api,
                self._store.uri_of(entry.namespace),
                confined=self._settings.confines_namespaces,
            ),
            find_earlier=partial(self._find_earlier, entry, api),
            generation=metadata["generation"],
            default_image=self._settings.trainer.image,
            holder=Holder(
                name=entry.name, uid=metadata["uid"], keep=ttl.is_kept(metadata) or None
            ),
        )
        previous = status_writer.status_of(resource)
        try:
            status = loaded.reconciler.reconcile(study, previous)
        finally:
            while loaded.notices:
                events.post(api, resource, loaded.notices.pop(0))
        self.poller.watch(entry, loaded.runner.workers)
        status = status_writer.report(api, resource, status)
        if not status.finished or status != previous:
            return RESYNC_SECONDS
        self.forget(entry)  # so that memory does not grow with the studies of the past
        if loaded.reconciler.has_more_to_clean:
            grace = self._settings.cleanup_grace_seconds
            return min(max(grace, 60), _LONGEST_WAIT_FOR_CLEANUP)
        return None

    def _check_tenant(
        self, entry: Entry, api: Api, resource: Object, storage: BaseStorage
    ) -> Fault | None:
        """Keep the study from running unless its namespace's store keys are its own."""
        status = status_writer.current_status_of(resource)
        if status and status.finished:
            return None
        created = datetime.fromisoformat(resource["metadata"]["creationTimestamp"])
        fault = self._tenants.refusal(api, entry.namespace, created, storage)
        last = status_writer.status_of(resource)  # also after an edit, which may be to suspend it
        if fault and fault.reason == reasons.SHARED_STORE_KEYS:
            self.forget(entry)
            self._runner(entry, api, resource).delete_all()
        elif fault is None or (last and last.phase == "Running"):
            return None  # Only a failed check stops a running study, not a pending one.
        if fault != CHECKING or status is None:
            self.block(entry, api, resource, fault)
        return fault

    def _find_earlier(self, entry: Entry, api: Api, name: str) -> tuple[str, Store]:
        """Return the key and store of the resource, or else the retained study, of that name."""
        if name == entry.name:
            raise inheritance.CannotContinueError("A study cannot continue from itself.")
        key = f"{entry.namespace}/{name}"
        if resource := api.get_study(KINDS[entry.kind], name):
            inheritance.wait_for(name, status_writer.current_status_of(resource))
            key = _key(entry, resource)
        return key, self._store.within(key)

    def _finalize(
        self, entry: Entry, api: Api, resource: Object, storage: BaseStorage
    ) -> float | None:
        if not deletion.has_finalizer(resource):
            return None
        if deletion.wants_finalizer(resource) and identity.study_id(resource):
            runner = self._runner(entry, api, resource)
            if not runner.delete_all() and not deletion.is_overdue(resource):
                return RESYNC_SECONDS
            key, uid = _key(entry, resource), resource["metadata"]["uid"]
            layout = LAYOUTS[entry.kind]
            keeps = self._settings.ttl_keeps_winner and not deletion.deletes_everything(resource)
            store = self._store.within(key)
            deletion.delete_data(layout, key, uid, storage, store, keeps_winner=keeps)
        deletion.set_finalizer(api, resource, present=False)
        return RESYNC_SECONDS

    def _other_holder(
        self, entry: Entry, api: Api, resource: Object, storage: BaseStorage
    ) -> str | None:
        key = _key(entry, resource)

        def recorded() -> str | None:
            holder = ledger.holder_of(storage, key, LAYOUTS[entry.kind])
            return holder.name if holder else None

        return self._holders.acquire(api, resource, key, recorded)

    def _load(self, entry: Entry, api: Api, resource: Object, storage: BaseStorage) -> _Loaded:
        owner = self._owner(entry, resource)
        if entry not in self._loaded or self._loaded[entry].owner != owner:
            notices: list[Notice] = []
            runner = self._runner(entry, api, resource)
            reconciler = Reconciler(
                LAYOUTS[entry.kind],
                method_for,
                _key(entry, resource),
                storage=storage,
                store=self._store_of(entry, resource),
                runner=runner,
                background=SharedPool(wake=partial(self._wake, entry)),
                wake=partial(self._wake, entry),
                notify=notices.append,
                cleanup_grace=timedelta(seconds=self._settings.cleanup_grace_seconds),
            )
            self._loaded[entry] = _Loaded(owner, runner, reconciler, notices)
        return self._loaded[entry]

    def _runner(self, entry: Entry, api: Api, resource: Object) -> JobRunner:
        owner, store = self._owner(entry, resource), self._store_of(entry, resource)
        return JobRunner(api, owner, self._settings, store, self.quotas.of(entry, api))

    def _owner(self, entry: Entry, resource: Object) -> Owner:
        uri = self._store.uri_of(_key(entry, resource))
        return Owner(entry.kind, entry.name, resource["metadata"]["uid"], uri)

    def _store_of(self, entry: Entry, resource: Object) -> Store:
        return self._store.within(_key(entry, resource))


def _key(entry: Entry, resource: Object) -> str:
    return f"{entry.namespace}/{identity.study_id(resource)}"
