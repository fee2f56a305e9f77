"""Decides when an attempt is over, and records how it ended."""

import logging
from datetime import datetime

from boss_core.api import reasons
from boss_core.api.kind import STOPPED
from boss_core.store import Store
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Fault, Outcome, Trial, Work
from boss_operator.reconcile import limits
from boss_operator.reconcile.artifacts import checkpoints
from boss_operator.reconcile.attempts import failures, partial_results, results, width
from boss_operator.reconcile.context import Context
from boss_operator.reconcile.method import Pruner
from boss_operator.reconcile.study import Clock, Notice, Notify
from boss_operator.runners import PREEMPTED, Observation
from boss_operator.samplers.background import PendingError

_log = logging.getLogger(__name__)

_SUPERSEDED = Fault.infrastructure(reasons.SUPERSEDED, "The settings changed.")
_SUSPENDED = Fault.infrastructure(reasons.SUSPENDED, "The study was suspended.")
_VANISHED = Fault.infrastructure("Vanished", "Its Job or process is gone.")
_STALLED = Fault.unexplained(
    reasons.STALLED, f"It reported no progress for {results.STALL_SECONDS} s."
)
_LOST_INPUT = Fault.infrastructure(
    reasons.CHECKPOINT_LOST, "A checkpoint that it needs is unusable."
)
_NO_RESULT = Fault.unexplained("InvalidResult", "The trainer exited with 0 and wrote no result.")


class Supervisor:
    def __init__(self, ledger: Ledger, store: Store, clock: Clock, notify: Notify) -> None:
        self._ledger = ledger
        self._store = store
        self._clock = clock
        self._notify = notify
        self._stalls = results.StallWatch(store, clock.monotonic)
        self._judged_at: dict[int, int] = {}  # the epoch, by trial
        self._reported: set[str] = set()  # the attempts whose first progress has been read
        self._collected: set[str] = set()  # those whose partial result has been read
        self._ending: dict[str, Outcome | Fault] = {}  # those that wait for a digest

    def record_ended_attempts(self, ctx: Context) -> None:
        """Record the attempts that have ended, and end those that are late or unpromising."""
        self.conclude_stopped_trials(ctx)
        for work in self._ledger.active():
            seen = ctx.seen.get(work.attempt.key)
            if ctx.spec.program.outdates(work.assignment):
                self._record(ctx, work, _SUPERSEDED)  # even a result would be for other data
            elif why := self._ending.get(work.attempt.key) or self._why_over(ctx, work, seen):
                self._end(ctx, work, why)
            elif seen and seen.state == "Running":
                self._note_start(work, seen)
        if timeout := ctx.spec.trials.timeout_seconds:
            self._time_out(ctx, timeout)
        if pruner := ctx.method.pruner(ctx.spec):
            self._prune(ctx, pruner)

    def conclude_stopped_trials(self, ctx: Context) -> None:
        """Collect what stopped attempts have left, and end the trials that waited for that."""
        for work in self._ledger.unfinished():
            if isinstance(work, Trial) and not work.is_active:
                updated = self._once_exited(ctx, work)
                if updated != work:
                    self._save(ctx, updated)
                    self._announce_outcome(updated)

    def suspend(self, ctx: Context) -> None:
        for work in self._ledger.active():
            self._end(ctx, work, _SUSPENDED)

    def end_attempts_with_lost_inputs(self, ctx: Context) -> None:
        """End the waiting attempts whose parents are lost. A running one may have read them."""
        for work in self._ledger.active():
            inputs = (self._ledger.trials[each.trial] for each in work.assignment.own_inputs)
            if not work.attempt.running_since and any(each.checkpoint_lost for each in inputs):
                self._end(ctx, work, _LOST_INPUT)

    def stop_trials(self, ctx: Context, limit: limits.Limit) -> None:
        stopped = Outcome(state="Pruned", reason="Stopped", message=f"{STOPPED} {limit.reason}.")
        for work in self._ledger.unfinished():
            if not isinstance(work, Trial):
                continue
            if work.is_active:
                self._end(ctx, work, stopped)
            elif not work.pending_outcome:
                seconds = limits.trial_seconds(work, self._clock.now()) or None
                outcome = stopped.replace(seconds=seconds, epochs=_known_epochs(ctx, work))
                self._ledger.save(work.replace(pending_outcome=outcome))

    def _note_start(self, work: Work, seen: Observation) -> None:
        """Record when and where the attempt runs. The device comes with its first progress."""
        since = work.attempt.running_since or seen.started_at or self._clock.now()
        noted = work.with_attempt(running_since=since, node=seen.node)
        if work.attempt.key not in self._reported and (
            progress := results.read_progress(self._store, work.attempt.key)
        ):
            self._reported.add(work.attempt.key)
            noted = noted.with_attempt(device=progress.device)
        if noted != work:
            self._ledger.save(noted)

    def _why_over(self, ctx: Context, work: Work, seen: Observation | None) -> Fault | None:
        """Return the fault to record if the attempt has no result, or None if it is not over."""
        attempt = work.attempt
        if seen is None and attempt.launched:
            return _VANISHED
        if seen and seen.state == "Ended":
            return seen.fault or _NO_RESULT
        if seen and seen.state != "Waiting":
            return seen.fault or self._why_too_slow(ctx, work)
        if attempt.running_since:
            return PREEMPTED
        if attempt.revision != ctx.revision:
            return _SUPERSEDED
        if width.has_spare_nodes(attempt, ctx.spec):
            return width.why_not_to_wait(attempt, seen, self._clock.now())
        return None

    def _why_too_slow(self, ctx: Context, work: Work) -> Fault | None:
        if self._stalls.stalled(work.attempt.key):
            return _STALLED
        if not width.has_spare_nodes(work.attempt, ctx.spec):
            return None
        progress = results.read_progress(self._store, work.attempt.key)
        return width.why_too_slow(work, progress.epoch if progress else 0, self._clock.now())

    def _running_trials(self, ctx: Context) -> list[Trial]:
        return [
            work
            for work in self._ledger.active()
            if isinstance(work, Trial) and work.attempt.running_since
            if work.attempt.key not in self._ending
            if ctx.seen[work.attempt.key].state == "Running"
        ]

    def _time_out(self, ctx: Context, timeout: int) -> None:
        for work in self._running_trials(ctx):
            if (seconds := limits.trial_seconds(work, self._clock.now())) >= timeout:
                message = f"Ran for longer than {timeout} s."
                late = Outcome(state="Pruned", reason="TimedOut", message=message, seconds=seconds)
                self._end(ctx, work, late)

    def _prune(self, ctx: Context, pruner: Pruner) -> None:
        running = self._running_trials(ctx)
        reports = {w.trial: results.read_progress(self._store, w.attempt.key) for w in running}
        curves = {trial: report.scores if report else [] for trial, report in reports.items()}
        for work in running:
            curve = curves[work.trial]
            epoch = pruner.epoch_to_judge(work.trial, len(curve))
            if epoch is None or epoch <= self._judged_at.get(work.trial, 0):
                continue
            self._judged_at[work.trial] = epoch
            if pruner.is_behind(work, epoch, self._ledger.trials, curves):
                behind = Outcome(
                    state="Pruned",
                    reason="Unpromising",
                    message=f"{pruner.reason} at epoch {epoch}.",
                    seconds=limits.trial_seconds(work, self._clock.now()),
                    scores=curve,
                    epochs=len(curve) + 1 if pruner.counts_epochs else None,
                )
                self._end(ctx, work, behind)

    def _end(self, ctx: Context, work: Work, otherwise: Outcome | Fault) -> None:
        """End the attempt with its result if it wrote one, and with `otherwise` if not.

        It stays active while a large checkpoint is hashed.
        """
        try:
            work, ending = self._how_it_ended(ctx, work, otherwise)
        except PendingError:
            self._ending.setdefault(work.attempt.key, otherwise)
        else:
            self._record(ctx, work, ending)

    def _how_it_ended(
        self, ctx: Context, work: Work, otherwise: Outcome | Fault
    ) -> tuple[Work, Outcome | Fault]:
        seen = ctx.seen.get(work.attempt.key)
        if seen and seen.neighbours:
            work = work.with_attempt(neighbours=seen.neighbours)
        prunes = ctx.method.pruner(ctx.spec) is not None
        result = results.read_result(self._store, work, self._ledger.trials, with_scores=prunes)
        is_wide = width.has_spare_nodes(work.attempt, ctx.spec)
        if is_wide and isinstance(result, Outcome) and result.state != "Succeeded":
            # DDP takes GPU memory of its own, and a smaller share of the batch may diverge.
            result = Fault.unexplained(reasons.NO_RESULT, result.message or "")
        ending = result or otherwise
        if isinstance(result, Outcome):
            ending = _with_earlier_attempts(result, limits.inherited_seconds(work))
        elif result and not seen and (gone := results.missing_checkpoint(self._store, work)):
            # It ended after the dump that the ledger was restored from. No trainer is at fault.
            self._ledger.save_missing(self._ledger.missing | {gone})
            ending = _LOST_INPUT
        elif isinstance(ending, Fault):
            progress = results.read_progress(self._store, work.attempt.key)
            work = work.with_attempt(epoch=progress.epoch if progress else None)
            if ending.cause != "Infrastructure" and self._has_lost_an_input(work):
                ending = _LOST_INPUT
            elif _is_a_crash(ending) and work.attempt.neighbours and not result:
                # CUDA and its libraries have many ways to say that a GPU is full.
                ending = results.crowded(ending.message)
        # Other programs may train on after they have diverged, and need not report each epoch.
        if (
            isinstance(ending, Outcome)
            and ending.state != "Succeeded"
            and (ctx.spec.program.traits.tracks_epochs or ending.reason == "Stopped")
        ):
            progress = results.read_progress(self._store, work.attempt.key)
            ending = ending.replace(
                epochs=_known_epochs(ctx, work, progress.epoch if progress else 0)
            )
        return work, ending

    def _has_lost_an_input(self, work: Work) -> bool:
        own = work.assignment.own_inputs
        unusable = [c for c in own if not checkpoints.is_intact(self._store, c)]
        if unusable:
            for checkpoint in unusable:
                uri = self._store.uri_of(checkpoint.key)
                message = f"{uri} is missing or corrupt. Trial {checkpoint.trial} leaves the pool."
                self._notify(Notice(_LOST_INPUT.reason, message))
            checkpoints.mark_lost(self._store, self._ledger, {c.trial for c in unusable})
        return bool(unusable)

    def _record(self, ctx: Context, work: Work, ending: Outcome | Fault) -> None:
        now = self._clock.now()
        work = _with_times(work, ctx.seen.get(work.attempt.key), now, stalled=ending is _STALLED)
        outcome: Outcome | None
        if isinstance(ending, Fault):
            if width.has_spare_nodes(work.attempt, ctx.spec):
                ending = width.excused(work.attempt, ending)
            work = work.with_attempt(fault=ending)
            outcome = self._outcome_if_given_up(ctx, work, ending)
        else:
            outcome = ending
        if outcome and outcome.seconds is None and work.attempt.seconds is not None:
            outcome = outcome.replace(seconds=round(limits.trial_seconds(work, now), 3))
        if not isinstance(work, Trial):
            work = work.replace(outcome=outcome)
        elif outcome and outcome.state == "Succeeded":
            work = partial_results.concluded(ctx.spec, work.replace(pending_outcome=outcome))
        else:
            work = self._once_exited(ctx, work.replace(pending_outcome=outcome))
        self._save(ctx, work)
        self._stalls.forget(work.attempt.key)
        self._reported.discard(work.attempt.key)
        self._ending.pop(work.attempt.key, None)
        if (fault := work.attempt.fault) and fault not in (_SUSPENDED, _SUPERSEDED, _LOST_INPUT):
            self._notify(Notice(fault.reason, f"{work.title}: {fault.message}"))
        self._announce_outcome(work)

    def _outcome_if_given_up(self, ctx: Context, work: Work, fault: Fault) -> Outcome | None:
        """Return how a trial ends after this fault, or None if it gets another attempt."""
        if failures.should_give_up(work, self._ledger.trials, ctx.spec, closing=ctx.is_exhausted):
            return Outcome(state="Failed", message=fault.message, epochs=_known_epochs(ctx, work))
        if isinstance(work, Trial) and self._is_out_of_time(work):
            message = f"It reached its deadline and could not resume. {failures.DEADLINE_ADVICE}"
            return Outcome(state="Pruned", reason="TimedOut", message=message)
        return None

    def _is_out_of_time(self, work: Trial) -> bool:
        return failures.is_overdue(work.attempt) and not (
            failures.is_worth_resuming(work) and self._store.has(work.attempt.snapshot_key)
        )

    def _save(self, ctx: Context, work: Work) -> None:
        if isinstance(work, Trial) and work.outcome:
            work = ctx.method.after_trial(ctx.state, work)
        self._ledger.save(work)

    def _once_exited(self, ctx: Context, work: Trial) -> Trial:
        """Return the trial with its partial result and outcome, if its last attempt has exited."""
        if work.assignment.checkpoint_files and work.attempt.key not in self._collected:
            if (seen := ctx.seen.get(work.attempt.key)) and seen.state != "Ended":
                return work
            try:
                work = partial_results.collected(self._store, ctx.spec, work)
            except PendingError:
                ctx.verifying.add(work.attempt.key)
                return work
            self._collected.add(work.attempt.key)
        return partial_results.concluded(ctx.spec, work)

    def _announce_outcome(self, work: Work) -> None:
        fault, outcome = work.attempt.fault, work.outcome
        if outcome and outcome.state == "Failed":
            why = f"failed. {outcome.message}"
            if fault:
                why = (
                    f"keeps {'crashing' if _is_a_crash(fault) else 'stalling'}, and will not be "
                    "retried."
                )
            self._notify(Notice("TrialFailed", f"{work.title} {why}"))
        if outcome and outcome.data_changed:
            self._notify(Notice("DataChanged", outcome.data_changed))
        if outcome:
            _log.info("%s: %s", work.title, outcome.state, extra={"score": outcome.score})


def _is_a_crash(fault: Fault) -> bool:
    return fault.cause == "Unexplained" and fault.reason != reasons.STALLED


def _with_earlier_attempts(outcome: Outcome, seconds: float) -> Outcome:
    training = outcome.training_seconds
    return outcome.replace(
        seconds=round((outcome.seconds or 0) + seconds, 3),
        training_seconds=None if training is None else round(training + seconds, 3),
    )


def _known_epochs(ctx: Context, work: Work, ended: int = 0) -> int | None:
    """Return how many epochs the furthest attempt started, if its program has told."""
    furthest = max(0, ended, *(attempt.epoch or 0 for attempt in work.attempts))
    return furthest + 1 if furthest or ctx.spec.program.traits.tracks_epochs else None


def _with_times(work: Work, seen: Observation | None, now: datetime, *, stalled: bool) -> Work:
    """Return the work with its attempt ended, and with how long that ran and held its GPUs."""
    since = work.attempt.running_since or (seen.started_at if seen else None)
    until = None if stalled else _ran_until(seen, now)
    seconds = max(0, (until - since).total_seconds()) if since and until else None
    node = (seen and seen.node) or work.attempt.node
    work = work.with_attempt(running_since=since, ended_at=now, seconds=seconds, node=node)
    if seen and work.assignment.needs_gpu:
        work = work.with_attempt(share=round(seen.share, 4) if seen.neighbours else None)
        if taken := seen.held_since or since:
            held = max(0, ((seen.ended_at or now) - taken).total_seconds())
            work = work.with_attempt(held_seconds=round(held * work.attempt.own_gpus, 3))
    return work


def _ran_until(seen: Observation | None, now: datetime) -> datetime | None:
    """Return when the attempt stopped working, or None if it vanished or lost its node."""
    if seen is None:
        return None
    return now if seen.state in ("Running", "Stopping") else seen.ended_at
