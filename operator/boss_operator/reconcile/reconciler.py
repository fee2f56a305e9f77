"""The reconciler: from spec, ledger and runner, works out what should exist and makes it so.

Each write may be the last before a crash, so their order matters: an attempt is recorded before
its Job is created, and its verified outcome before the Job is deleted. All that follows is derived
from the ledger. The caller writes the status, once.
"""

import dataclasses
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from optuna.storages import BaseStorage

from boss_core.api import reasons
from boss_core.api.kind import TrialRow
from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.defaults import resolve
from boss_core.documents import digest_of
from boss_core.redaction import Secrets
from boss_core.store import Store, StoreError
from boss_operator.ledger.indexes import scored
from boss_operator.ledger.layout import AnyLayout
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Fault, Trial
from boss_operator.reconcile import limits
from boss_operator.reconcile.artifacts import checkpoints, exports, preparation, transfers
from boss_operator.reconcile.artifacts.cleanup import Sweeper
from boss_operator.reconcile.attempts import failures, scheduling
from boss_operator.reconcile.attempts.launching import Launcher
from boss_operator.reconcile.attempts.supervision import Supervisor
from boss_operator.reconcile.billing import Meter
from boss_operator.reconcile.context import Context
from boss_operator.reconcile.method import AnyMethod, MethodFor, State
from boss_operator.reconcile.spec.freezing import freeze
from boss_operator.reconcile.spec.inheritance import inherit
from boss_operator.reconcile.spec.relocation import relocated
from boss_operator.reconcile.status import summary
from boss_operator.reconcile.status.publishing import Publisher
from boss_operator.reconcile.study import REAL_TIME, Clock, Notice, Notify, Study
from boss_operator.runners import Observation, Runner
from boss_operator.samplers.background import Background, PendingError

_REVISION_FIELDS = {"export", "job_metadata", "pod_template", "resources", "trainer", "workers"}


class Reconciler:
    """Reconciles one study. If `reconcile` raises, make a new one: see `Ledger`."""

    def __init__(
        self,
        layout: AnyLayout,
        method_for: MethodFor,
        key: str,
        *,
        storage: BaseStorage,
        store: Store,
        runner: Runner,
        background: Background,
        notify: Notify,
        cleanup_grace: timedelta = timedelta(),
        clock: Clock = REAL_TIME,
        wake: transfers.Wake | None = None,
    ) -> None:
        """`wake` asks for another pass. Without it, a pass waits for large checkpoints."""
        self._wake = wake
        self.ledger = Ledger(storage, key, layout)
        self.store = store
        self._storage = storage
        self._method_for = method_for
        self._runner = runner
        self._clock = clock
        self._send_notice = notify
        self._supervisor = Supervisor(self.ledger, store, clock, self._notify)
        self._publisher = Publisher(store, self.ledger, clock.monotonic)
        self._sweeper = Sweeper(store, cleanup_grace, self._notify)
        self._launcher = Launcher(self.ledger, store, runner, background, clock)
        self._meter = Meter(self.ledger)
        self._has_checked_checkpoints = False
        self._has_checked_export = False
        self._scanned_specs: object = None
        self._seen: dict[str, Observation] = {}

    @property
    def rows(self) -> Sequence[TrialRow]:
        """The rows of the trial table. The published copy of a long one lags behind."""
        return self._publisher.rows

    @property
    def has_more_to_clean(self) -> bool:
        return self._sweeper.more_later

    def reconcile(self, study: Study, previous: Status | None) -> Status:
        """Run one pass, and return the status. `previous` only dates unchanged conditions."""
        self.ledger.verify()
        # A message may quote the spec as it was before an edit.
        specs = study.spec, self.ledger.spec and self.ledger.spec.written
        if specs != self._scanned_specs:
            self._publisher.secrets, self._scanned_specs = Secrets.of(*specs), specs
        with transfers.in_background(self._wake):
            return self._publisher.secrets.redact_document(self._reconcile(study, previous))

    def _reconcile(self, study: Study, previous: Status | None) -> Status:
        if self.ledger.record is None and (fault := self._why_not_to_start()):
            method, now = self._method_for(study.spec), self._clock.now()
            return status_without_ledger(
                method, study.spec, self.store, fault, study.generation, previous, now
            )
        ctx = self._context(study)
        try:
            self._observe(ctx)
            self._check_checkpoints_once(ctx)
            self._supervisor.record_ended_attempts(ctx)
            self._fit_defaults(ctx, study)
            self._check_limits(ctx)
            self._end_unwanted_attempts(ctx)
            self._stop_ended_attempts(ctx)
            self._supervisor.conclude_stopped_trials(ctx)
            if ctx.limit:  # a baseline that was stopped may have left its result
                self._fit_defaults(ctx, study)
            self._check_export_once(ctx)
            self._launch(ctx)
            self._settle_runner(ctx)
            self._publish_results(ctx)
            in_use = {*ctx.seen, *ctx.verifying}
            self._sweeper.sweep(
                ctx.method, ctx.spec, self.ledger, in_use, self._clock.now(), is_busy=ctx.is_busy
            )
            status = self._status(ctx, study, previous)
            export = scheduling.current_export(ctx, self.ledger)
            self._publisher.publish_overview(ctx.method.layout.kind, study, status, export)
        except StoreError as error:
            ctx.blocker = _outage(self.store, error)
            self._check_limits(ctx)  # a study that a limit has ended keeps its phase
            status = self._status(ctx, study, previous)
        return status

    def _why_not_to_start(self) -> Fault | None:
        """Refuse to start over a store that has trials: a restored ledger will need its files."""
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

    def _context(self, study: Study) -> Context:
        spec, blocker = self._freeze(study)
        return Context(
            method=self._method_for(spec),
            state=self._state(spec),
            revision=_revision(spec, self._runner),
            gpus=study.gpus,
            seen=self._seen,
            blocker=blocker,
        )

    def _state(self, spec: StudySpec) -> State[StudySpec, Trial]:
        images = preparation.training_images(spec, self.ledger.preparation)
        now, held_seconds = self._clock.now(), self._meter.held_seconds
        return State(spec, self.ledger.trials, now, held_seconds, training_images=images)

    def _freeze(self, study: Study) -> tuple[StudySpec, Fault | None]:
        """Return the spec to run, and the fault if the written one cannot be used."""
        stored, trials = self.ledger.record, self.ledger.trials
        record = relocated(stored, study.moves) if stored and study.moves else stored
        prepared = record.preparation if record else None
        try:
            frozen = freeze(
                study,
                record.spec if record else None,
                images=preparation.training_images(study.spec, prepared),
                imbalanced=preparation.is_imbalanced(study.spec, prepared),
                has_trials=bool(trials),
                has_score=bool(scored(trials)),
                baseline=next((w.outcome.baseline for w in trials[:1] if w.outcome), None),
            )
            if self.ledger.spec is None:
                method = self._method_for(frozen.resolved)
                resolved = inherit(method, frozen.resolved, study, self._storage, self.store)
                frozen = frozen.replace(resolved=resolved)
        except StoreError as error:
            return resolve(study.spec).resolved, _outage(self.store, error)
        except failures.CannotStartError as error:
            last = self.ledger.spec or resolve(study.spec)
            return last.resolved.replace(suspend=study.spec.suspend), error.fault
        if record and study.moves and record != stored:
            self.ledger.save_record(record)
        self.ledger.save_spec(frozen, study.holder)
        return frozen.resolved, None

    def _observe(self, ctx: Context) -> None:
        ctx.seen = self._seen = self._runner.observe()
        self._meter.read(self._runner.leases(), self._clock.now())

    def _check_checkpoints_once(self, ctx: Context) -> None:
        """Compare the ledger with the store, as either may have been restored."""
        if not self._has_checked_checkpoints:
            has_recovered = False
            with suppress(PendingError):
                checkpoints.recover_restored(self.store, self.ledger)
                has_recovered = True
            checkpoints.record_missing(ctx.method, ctx.spec, self.store, self.ledger)
            self._has_checked_checkpoints = has_recovered

    def _fit_defaults(self, ctx: Context, study: Study) -> None:
        """Freeze the spec again until the search starts: the data or a baseline may change it."""
        trials = self.ledger.trials
        if not ctx.blocker and all(work.assignment.is_baseline for work in trials[:2]):
            spec, ctx.blocker = self._freeze(study)
            ctx.state = self._state(spec)

    def _check_limits(self, ctx: Context) -> None:
        state = self._state(ctx.spec)
        ctx.limit = limits.overrun(state.spec, state.trials, state.now) or ctx.method.limit(state)
        ctx.state = dataclasses.replace(state, stopping=ctx.limit is not None)

    def _end_unwanted_attempts(self, ctx: Context) -> None:
        """Record the end of attempts that a limit, a suspension or a lost input rules out."""
        if ctx.limit:
            self._supervisor.stop_trials(ctx, ctx.limit)
        if ctx.spec.suspend or ctx.has_failed:
            self._supervisor.suspend(ctx)
        if self.ledger.missing:
            export = scheduling.current_export(ctx, self.ledger)
            if not (export and export.succeeded):  # an exported winner is a copy, and stays
                checkpoints.mark_missing_as_lost(self.store, self.ledger)
                self._supervisor.end_attempts_with_lost_inputs(ctx)

    def _stop_ended_attempts(self, ctx: Context) -> None:
        """Have the runner stop whatever the ledger no longer counts as active."""
        wanted = {work.attempt.key for work in self.ledger.active()}
        if unwanted := ctx.seen.keys() - wanted:
            for key in unwanted:
                self._runner.stop(key)
            # Only to see which of them linger. Other news is for the next pass to record.
            after = self._runner.observe()
            for key in unwanted:
                del ctx.seen[key]
                if key in after:
                    ctx.seen[key] = Observation("Stopping")

    def _check_export_once(self, ctx: Context) -> None:
        if not (ctx.blocker or self._has_checked_export):
            if notice := exports.redo_if_damaged(ctx, self.ledger, self.store):
                self._notify(notice)
            self._has_checked_export = True

    def _launch(self, ctx: Context) -> None:
        spec, trials = ctx.spec, self.ledger.trials
        if not (ctx.blocker or ctx.limit):
            ctx.blocker = failures.timeout_too_short(spec, trials)
        if not (ctx.blocker or ctx.is_exhausted):
            ctx.blocker = failures.deadline_too_short(spec, trials, ctx.revision)
        if not (ctx.blocker or spec.suspend or ctx.has_failed):
            ctx.blocker = self._launcher.fill_slots(ctx)

    def _settle_runner(self, ctx: Context) -> None:
        spec, active = ctx.spec, self.ledger.active()
        expects_more = spec.uses_workers and ctx.expects_more
        self._runner.scale(spec, ctx.revision, active, expects_more=expects_more)
        self._meter.read(self._runner.leases(), self._clock.now())

    def _publish_results(self, ctx: Context) -> None:
        if not ctx.has_failed:
            self._publisher.publish_results(ctx.method.result_files(ctx.state))
        self._publisher.publish_table(ctx.method, ctx.seen, is_busy=ctx.is_busy)

    def _status(self, ctx: Context, study: Study, previous: Status | None) -> Status:
        facts = summary.Facts(
            trials=self.ledger.trials,
            record=self.ledger.record,
            store=self.store,
            seen=ctx.seen,
            gpus=ctx.gpus,
            holds_gpus=self._meter.is_running,
            blocker=ctx.blocker,
            limit=ctx.limit,
            warnings=study.warnings,
            generation=study.generation,
            previous=previous,
            now=self._clock.now(),
        )
        return ctx.method.status(ctx.state, facts)

    def _notify(self, notice: Notice) -> None:
        message = self._publisher.secrets.redact(notice.message)
        self._send_notice(dataclasses.replace(notice, message=message))


def status_without_ledger(
    method: AnyMethod,
    spec: StudySpec,
    store: Store,
    fault: Fault,
    generation: int,
    previous: Status | None,
    now: datetime,
) -> Status:
    """Return the last status, with the reason why it is stale."""
    if previous:
        return summary.blocked(previous, fault, generation, now)
    facts = summary.Facts(
        store=store, blocker=fault, generation=generation, previous=None, now=now
    )
    return method.status(State(resolve(spec).resolved.replace(suspend=False), [], now), facts)


def _revision(spec: StudySpec, runner: Runner) -> str:
    """Return a digest of the settings that can fix a fault."""
    settings = spec.model_dump_json(include=_REVISION_FIELDS | spec.program.revision_fields)
    return digest_of(f"{settings}{spec.trials.nodes or ''}{runner.revision}".encode())


def _outage(store: Store, error: StoreError) -> Fault:
    advice = "Check the S3 server, and the operator's access to it."
    if store.path_of(""):
        advice = f"Check that {store.uri} can be written to, and that its disk has room."
    return Fault.infrastructure(reasons.STORE_UNAVAILABLE, f"{advice} No trial is lost. {error}")
