"""The reconciler: from spec, ledger and runner, works out what should exist and makes it so.

Writes go in this order, and each may be the last before a crash: record attempt, create Job,
(trainer: result), verify, outcome, tell, delete Job, files, clean-up, status. The outcome of a
stopped trial is pending until its Job has gone: see `partial_results`.
"""

import dataclasses
from datetime import datetime, timedelta

from optuna.storages import BaseStorage

from boss_core.api import reasons
from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.documents import digest_of
from boss_core.published import TrialTable
from boss_core.redaction import Secrets
from boss_core.store import Store, StoreError
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Fault, Trial
from boss_operator.reconcile import limits
from boss_operator.reconcile.artifacts import checkpoints, exports, preparation
from boss_operator.reconcile.artifacts.cleanup import Sweeper
from boss_operator.reconcile.attempts import failures, scheduling
from boss_operator.reconcile.attempts.launching import Launcher
from boss_operator.reconcile.attempts.supervision import Supervisor
from boss_operator.reconcile.billing import Meter
from boss_operator.reconcile.method import AnyMethod
from boss_operator.reconcile.spec.freezing import InvalidSpecError, SpecChangedError, fit, freeze
from boss_operator.reconcile.spec.inheritance import inherit
from boss_operator.reconcile.spec.relocation import relocated
from boss_operator.reconcile.status import summary
from boss_operator.reconcile.status.publishing import Publisher
from boss_operator.reconcile.study import REAL_TIME, Clock, Notice, Notify, Study
from boss_operator.runners import Observation, Runner
from boss_operator.samplers.background import Background

_CURES = {"dataset", "export", "job_metadata", "pod_template", "resources", "trainer"}


class Reconciler:
    """Serves one study. If `reconcile` raises, make a new one: see `Ledger`."""

    def __init__(
        self,
        method: AnyMethod,
        key: str,
        *,
        storage: BaseStorage,
        store: Store,
        runner: Runner,
        background: Background,
        notify: Notify,
        cleanup_grace: timedelta = timedelta(),
        clock: Clock = REAL_TIME,
    ) -> None:
        self.ledger = Ledger(storage, key, method.layout)
        self.store = store
        self._storage = storage
        self._method = method
        self._runner = runner
        self._clock = clock
        self._pass_on = notify
        self._supervisor = Supervisor(method, self.ledger, store, clock, self._notify)
        self._publisher = Publisher(method, store, self.ledger, clock.monotonic)
        self._sweeper = Sweeper(method, store, cleanup_grace, self._notify)
        self._launcher = Launcher(method, self.ledger, store, runner, background, clock)
        self._meter = Meter(self.ledger)
        self._is_first_pass = True
        self._has_checked_export = False
        self._seen: dict[str, Observation] = {}

    @property
    def table(self) -> TrialTable | None:
        """As last published."""
        return self._publisher.table

    @property
    def has_more_to_clean(self) -> bool:
        return self._sweeper.more_later

    def reconcile(self, study: Study, previous: Status | None) -> Status:
        """One pass. `previous` supplies nothing but the times of unchanged conditions."""
        self.ledger.verify()
        # A message may quote the spec as it was before an edit.
        self._publisher.secrets = Secrets.of(
            study.spec, self.ledger.spec and self.ledger.spec.written
        )
        return self._publisher.secrets.redact_document(self._reconcile(study, previous))

    def _notify(self, notice: Notice) -> None:
        message = self._publisher.secrets.redact(notice.message)
        self._pass_on(dataclasses.replace(notice, message=message))

    def _reconcile(self, study: Study, previous: Status | None) -> Status:
        if self.ledger.record is None and (fault := self._why_not_to_begin()):
            return status_without_ledger(
                self._method,
                study.spec,
                self.store,
                fault,
                study.generation,
                previous,
                self._clock.now(),
            )
        spec, blocker = self._freeze(study)
        revision = _revision(spec, self._runner)
        outage = None
        try:
            self._seen = self._runner.observe()
            self._meter.read(self._runner.leases(), self._clock.now())
            self._end_attempts(spec, revision)
        except StoreError as error:
            outage = _outage(self.store, error)
        if self.ledger.spec and not (blocker or self.ledger.trials):
            images = preparation.training_images(spec, self.ledger.preparation)
            self.ledger.save_spec(fit(self._method, self.ledger.spec, images), study.holder)
            spec = self.ledger.spec.resolved
        if bill := self._method.billed:
            spec = bill(spec, self.ledger.trials, self._meter.held_seconds, self._clock.now())
        limit = self._limit(spec)
        if limit:
            spec = self._method.cut_short(spec, self.ledger.trials)
        try:
            if not outage:
                blocker = self._act(spec, revision, study.gpus, limit, blocker)
        except StoreError as error:
            outage = _outage(self.store, error)
        facts = summary.Facts(
            trials=self.ledger.trials,
            record=self.ledger.record,
            store=self.store,
            seen=self._seen,
            gpus=study.gpus,
            holds_gpus=self._meter.is_running,
            blocker=outage or blocker,
            limit=limit,
            generation=study.generation,
            previous=previous,
            now=self._clock.now(),
        )
        status = _status(self._method, spec, facts)
        try:
            if not outage:
                export = scheduling.current_export(self._method, spec, self.ledger)
                self._publisher.publish_overview(study, status, export)
        except StoreError as error:
            return _status(
                self._method, spec, dataclasses.replace(facts, blocker=_outage(self.store, error))
            )
        return status

    def _why_not_to_begin(self) -> Fault | None:
        """Beginning again would overwrite the files that a restored ledger is going to need."""
        try:
            if not self._publisher.has_published_trials():
                return None
        except StoreError as error:
            return _outage(self.store, error)
        return Fault.configuration(
            reasons.LEDGER_MISSING,
            f"{self.store.uri} holds trials that the database does not have. Restore the "
            "database. Or, to start over, delete that folder or use another name or studyId.",
        )

    def _freeze(self, study: Study) -> tuple[StudySpec, Fault | None]:
        any_success = any(work.score is not None for work in self.ledger.trials)
        record = self.ledger.record
        moved = relocated(record, study.moves) if record and study.moves else None
        try:
            stored = moved.spec if moved else self.ledger.spec
            frozen = freeze(self._method, study, stored, any_success=any_success)
            if self.ledger.spec is None:
                resolved = inherit(self._method, frozen.resolved, study, self._storage, self.store)
                frozen = frozen.replace(resolved=resolved)
        except StoreError as error:
            return self._method.with_defaults(study.spec), _outage(self.store, error)
        except SpecChangedError as error:
            assert self.ledger.spec
            spec = self.ledger.spec.resolved.replace(suspend=study.spec.suspend)
            return spec, Fault.configuration(reasons.SPEC_CHANGED, str(error))
        except InvalidSpecError as error:
            last = self.ledger.spec
            spec = last.resolved if last else self._method.with_defaults(study.spec)
            fault = Fault.configuration(reasons.INVALID_SPEC, str(error))
            return spec.replace(suspend=study.spec.suspend), fault
        except failures.CannotBeginError as error:
            return self._method.with_defaults(study.spec), error.fault
        if moved and moved != record:
            self.ledger.save_record(moved)
        self.ledger.save_spec(frozen, study.holder)
        return frozen.resolved, None

    def _end_attempts(self, spec: StudySpec, revision: str) -> None:
        if self._is_first_pass:
            checkpoints.readmit(self.store, self.ledger)
            checkpoints.note_missing(self._method, spec, self.store, self.ledger)
            self._is_first_pass = False
        self._supervisor.collect(spec, revision, self._seen)

    def _limit(self, spec: StudySpec) -> limits.Limit | None:
        trials, goal, now = self.ledger.trials, self._method.goal, self._clock.now()
        return limits.overrun(spec, trials, now) or (goal(spec, trials, now) if goal else None)

    def _act(
        self,
        spec: StudySpec,
        revision: str,
        gpus: int,
        limit: limits.Limit | None,
        blocker: Fault | None,
    ) -> Fault | None:
        """Returns what blocks the study, if anything does."""
        failed = limit is not None and limit.fails
        if limit:
            self._supervisor.stop_trials(spec, limit, self._seen)
        if spec.suspend or failed:
            self._supervisor.suspend(spec, self._seen)
        if self.ledger.missing:
            self._do_without_missing_checkpoints(spec)
        self._stop_unwanted()
        self._supervisor.conclude(spec, self._seen)
        if not (blocker or self._has_checked_export):
            if notice := exports.redo_if_damaged(self._method, spec, self.ledger, self.store):
                self._notify(notice)
            self._has_checked_export = True
        if not limit:
            blocker = blocker or failures.timeout_too_short(spec, self.ledger.trials)
            if not (blocker or self._method.all_begun(spec, self.ledger.trials)):
                blocker = failures.deadline_too_short(spec, self.ledger.trials, revision)
        if not (blocker or spec.suspend or failed):
            blocker = self._launcher.advance(spec, revision, gpus, self._seen)
        expects_more = spec.uses_workers and not (
            blocker or spec.suspend or limit or self._method.all_begun(spec, self.ledger.trials)
        )
        self._runner.settle(spec, revision, self.ledger.under_way(), expects_more=expects_more)
        self._meter.read(self._runner.leases(), self._clock.now())
        if not failed:
            self._publisher.publish_results(spec)
        self._publisher.publish_table(self._seen)
        self._sweeper.sweep(spec, self.ledger, self._seen, self._clock.now())
        return blocker

    def _do_without_missing_checkpoints(self, spec: StudySpec) -> None:
        export = scheduling.current_export(self._method, spec, self.ledger)
        if not (export and export.succeeded):  # an exported winner is a copy, and stays the winner
            checkpoints.write_off_missing(self.store, self.ledger)
            self._supervisor.end_attempts_with_lost_inputs(spec, self._seen)

    def _stop_unwanted(self) -> None:
        wanted = {work.attempt.key for work in self.ledger.under_way()}
        if unwanted := self._seen.keys() - wanted:
            for key in unwanted:
                self._runner.stop(key)
            # Only to see which of them linger. Other news is for the next pass to collect.
            after = self._runner.observe()
            for key in unwanted:
                del self._seen[key]
                if key in after:
                    self._seen[key] = Observation("Stopping")


def status_without_ledger(
    method: AnyMethod,
    spec: StudySpec,
    store: Store,
    fault: Fault,
    generation: int,
    previous: Status | None,
    now: datetime,
) -> Status:
    """The last status, with the reason why it is stale."""
    if previous:
        return summary.blocked(previous, fault, generation, now)
    facts: summary.Facts[Trial] = summary.Facts(
        store=store, blocker=fault, generation=generation, previous=None, now=now
    )
    return _status(method, method.with_defaults(spec).replace(suspend=False), facts)


def _revision(spec: StudySpec, runner: Runner) -> str:
    fields = _CURES | {"metric", "script"} if spec.own_script else _CURES
    cures = spec.model_dump_json(include=fields | {"workers"} if spec.workers else fields)
    return digest_of(f"{cures}{runner.revision}".encode())


def _status(method: AnyMethod, spec: StudySpec, facts: summary.Facts[Trial]) -> Status:
    status, latest = method.status(spec, facts), facts.record.preparation if facts.record else None
    return status.replace(stage="Preparation") if preparation.is_due(spec, latest) else status


def _outage(store: Store, error: StoreError) -> Fault:
    advice = "Check the S3 server, and the operator's access to it."
    if store.path_of(""):
        advice = f"Check that {store.uri} can be written to, and that its disk has room."
    return Fault.infrastructure(reasons.STORE_UNAVAILABLE, f"{advice} No trial is lost. {error}")
