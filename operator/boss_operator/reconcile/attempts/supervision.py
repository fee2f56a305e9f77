"""Decides when an attempt is over, and records how it ended."""

import logging
from collections.abc import Mapping
from datetime import datetime

from boss_core.api import reasons
from boss_core.api.spec import StudySpec
from boss_core.store import Store
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Fault, Outcome, Trial, Work
from boss_operator.reconcile import limits
from boss_operator.reconcile.artifacts import checkpoints
from boss_operator.reconcile.attempts import failures, partial_results, results
from boss_operator.reconcile.method import AnyMethod, Pruning
from boss_operator.reconcile.study import Clock, Notice, Notify
from boss_operator.runners import PREEMPTED, Observation

_log = logging.getLogger(__name__)

Seen = Mapping[str, Observation]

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
    def __init__(
        self, method: AnyMethod, ledger: Ledger, store: Store, clock: Clock, notify: Notify
    ) -> None:
        self._method = method
        self._ledger = ledger
        self._store = store
        self._clock = clock
        self._notify = notify
        self._stalls = results.StallWatch(store, clock.monotonic)
        self._judged_at: dict[int, int] = {}
        self._heard_from: set[str] = set()
        self._collected: set[str] = set()

    def collect(self, spec: StudySpec, revision: str, seen: Seen) -> None:
        self.conclude(spec, seen)
        for work in self._ledger.under_way():
            own = seen.get(work.attempt.key)
            if work.assignment.is_outdated_by(spec):
                self._record(work, _SUPERSEDED, spec, own)  # even a result would be for other data
            elif fault := self._why_over(work, own, revision):
                self._end(work, fault, spec, own)
            elif own and own.state == "Running":
                self._note_start(work, own)
        self._time_out(spec, seen)
        if pruning := self._pruning(spec):
            self._prune(pruning, spec, seen)

    def conclude(self, spec: StudySpec, seen: Seen) -> None:
        """Take in what stopped attempts have left, and end the trials that waited for that."""
        for work in self._ledger.unfinished():
            if isinstance(work, Trial) and not work.under_way:
                updated = self._once_exited(work, spec, seen.get(work.attempt.key))
                if updated != work:
                    self._save(updated, spec)
                    self._announce_outcome(updated)

    def suspend(self, spec: StudySpec, seen: Seen) -> None:
        for work in self._ledger.under_way():
            self._end(work, _SUSPENDED, spec, seen.get(work.attempt.key))

    def end_attempts_with_lost_inputs(self, spec: StudySpec, seen: Seen) -> None:
        """End those that have yet to start. One that runs may have read its inputs in time."""
        for work in self._ledger.under_way():
            inputs = (self._ledger.trials[each.trial] for each in work.assignment.own_inputs)
            if not work.attempt.running_since and any(each.checkpoint_lost for each in inputs):
                self._end(work, _LOST_INPUT, spec, seen.get(work.attempt.key))

    def stop_trials(self, spec: StudySpec, limit: limits.Limit, seen: Seen) -> None:
        stopped = Outcome(state="Pruned", reason="Stopped", message=f"Stopped: {limit.reason}.")
        for work in self._ledger.unfinished():
            if not isinstance(work, Trial):
                continue
            if work.under_way:
                self._end(work, stopped, spec, seen.get(work.attempt.key))
            elif not work.pending_outcome:
                seconds = limits.trial_seconds(work, self._clock.now()) or None
                self._ledger.save(work.replace(pending_outcome=stopped.replace(seconds=seconds)))

    def _note_start(self, work: Work, seen: Observation) -> None:
        """When and where it runs. The device comes with the trainer's first progress."""
        since = work.attempt.running_since or seen.started_at or self._clock.now()
        noted = work.with_attempt(running_since=since, node=seen.node)
        if work.attempt.key not in self._heard_from and (
            progress := results.read_progress(self._store, work.attempt.key)
        ):
            self._heard_from.add(work.attempt.key)
            noted = noted.with_attempt(device=progress.device)
        if noted != work:
            self._ledger.save(noted)

    def _why_over(self, work: Work, seen: Observation | None, revision: str) -> Fault | None:
        """What to blame, should the attempt turn out to have no result. None if it goes on."""
        attempt = work.attempt
        if seen is None and attempt.launched:
            return _VANISHED
        if seen and seen.state == "Ended":
            return seen.fault or _NO_RESULT
        if seen and seen.state != "Waiting":
            return _STALLED if self._stalls.stalled(attempt.key) else None
        if attempt.running_since:
            return PREEMPTED
        return _SUPERSEDED if attempt.revision != revision else None

    def _running_trials(self, seen: Seen) -> list[Trial]:
        return [
            work
            for work in self._ledger.under_way()
            if isinstance(work, Trial) and work.attempt.running_since
            if seen[work.attempt.key].state == "Running"
        ]

    def _time_out(self, spec: StudySpec, seen: Seen) -> None:
        if timeout := spec.trials.timeout_seconds:
            for work in self._running_trials(seen):
                if (seconds := limits.trial_seconds(work, self._clock.now())) >= timeout:
                    message = f"Ran for longer than {timeout} s."
                    late = Outcome(
                        state="Pruned", reason="TimedOut", message=message, seconds=seconds
                    )
                    self._end(work, late, spec, seen[work.attempt.key])

    def _pruning(self, spec: StudySpec) -> Pruning[StudySpec, Trial] | None:
        pruning = self._method.pruning
        return pruning if pruning and pruning.is_wanted(spec) else None

    def _prune(self, pruning: Pruning[StudySpec, Trial], spec: StudySpec, seen: Seen) -> None:
        running = self._running_trials(seen)
        reports = {w.trial: results.read_progress(self._store, w.attempt.key) for w in running}
        curves = {trial: report.scores if report else [] for trial, report in reports.items()}
        for work in running:
            curve = curves[work.trial]
            epoch = pruning.epoch_to_judge(spec, work.trial, len(curve))
            if epoch is None or epoch <= self._judged_at.get(work.trial, 0):
                continue
            self._judged_at[work.trial] = epoch
            if pruning.is_behind(spec, work, epoch, self._ledger.trials, curves):
                behind = Outcome(
                    state="Pruned",
                    reason="Unpromising",
                    message=f"Behind the others at epoch {epoch}.",
                    seconds=limits.trial_seconds(work, self._clock.now()),
                    scores=curve,
                )
                self._end(work, behind, spec, seen[work.attempt.key])

    def _end(
        self, work: Work, otherwise: Outcome | Fault, spec: StudySpec, seen: Observation | None
    ) -> None:
        """A result counts, whatever else has happened to the attempt."""
        if seen and seen.neighbours:
            work = work.with_attempt(neighbours=seen.neighbours)
        prunes = self._pruning(spec) is not None
        result = results.read_result(self._store, work, self._ledger.trials, with_scores=prunes)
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
        ended_early = isinstance(ending, Outcome) and ending.state != "Succeeded"
        if ended_early and not spec.runs_own_program:
            progress = results.read_progress(self._store, work.attempt.key)
            ending = ending.replace(epochs=_begun(work, progress.epoch if progress else 0))
        self._record(work, ending, spec, seen)

    def _has_lost_an_input(self, work: Work) -> bool:
        own = work.assignment.own_inputs
        unusable = [c for c in own if not checkpoints.is_intact(self._store, c)]
        if unusable:
            for checkpoint in unusable:
                uri = self._store.uri_of(checkpoint.key)
                message = f"{uri} is missing or corrupt. Trial {checkpoint.trial} leaves the pool."
                self._notify(Notice(_LOST_INPUT.reason, message))
            checkpoints.write_off(self._store, self._ledger, {c.trial for c in unusable})
        return bool(unusable)

    def _record(
        self, work: Work, ending: Outcome | Fault, spec: StudySpec, seen: Observation | None
    ) -> None:
        now = self._clock.now()
        since = work.attempt.running_since or (seen.started_at if seen else None)
        until = None if ending is _STALLED else _ran_until(seen, now)
        seconds = max(0, (until - since).total_seconds()) if since and until else None
        node = (seen and seen.node) or work.attempt.node
        work = work.with_attempt(running_since=since, ended_at=now, seconds=seconds, node=node)
        if seen and work.assignment.needs_gpu:
            work = work.with_attempt(share=round(seen.share, 4) if seen.neighbours else None)
            if taken := seen.held_since or since:
                held = max(0, ((seen.ended_at or now) - taken).total_seconds())
                work = work.with_attempt(held_seconds=round(held * work.attempt.own_gpus, 3))
        outcome = ending if isinstance(ending, Outcome) else None
        if isinstance(ending, Fault):
            work = work.with_attempt(fault=ending)
            trials = self._ledger.trials
            closing = self._method.all_begun(spec, trials)
            if failures.is_hopeless(work, trials, spec, closing=closing):
                is_silent = spec.runs_own_program and not any(a.epoch for a in work.attempts)
                epochs = None if is_silent else _begun(work)
                outcome = Outcome(state="Failed", message=ending.message, epochs=epochs)
            elif isinstance(work, Trial) and self._is_out_of_time(work):
                message = (
                    f"It reached its deadline and could not go on. {failures.DEADLINE_ADVICE}"
                )
                outcome = Outcome(state="Pruned", reason="TimedOut", message=message)
        if outcome and outcome.seconds is None and seconds is not None:
            outcome = outcome.replace(seconds=round(limits.trial_seconds(work, now), 3))
        if not isinstance(work, Trial):
            work = work.replace(outcome=outcome)
        elif outcome and outcome.state == "Succeeded":
            work = partial_results.concluded(spec, work.replace(pending_outcome=outcome))
        else:
            work = self._once_exited(work.replace(pending_outcome=outcome), spec, seen)
        self._save(work, spec)
        self._stalls.forget(work.attempt.key)
        self._heard_from.discard(work.attempt.key)
        if (fault := work.attempt.fault) and fault not in (_SUSPENDED, _SUPERSEDED, _LOST_INPUT):
            self._notify(Notice(fault.reason, f"{work.title}: {fault.message}"))
        self._announce_outcome(work)

    def _is_out_of_time(self, work: Trial) -> bool:
        return failures.is_overdue(work.attempt) and not (
            failures.is_worth_resuming(work) and self._store.has(work.attempt.snapshot_key)
        )

    def _save(self, work: Work, spec: StudySpec) -> None:
        if isinstance(work, Trial) and work.outcome and (find := self._method.unused_parameters):
            unused = find(spec, work, self._ledger.trials) or None
            work = work.replace(outcome=work.outcome.replace(unused_parameters=unused))
        self._ledger.save(work)

    def _once_exited(self, work: Trial, spec: StudySpec, seen: Observation | None) -> Trial:
        if work.assignment.checkpoint_files and work.attempt.key not in self._collected:
            if seen and seen.state != "Ended":
                return work
            work = partial_results.collected(self._store, spec, work)
            self._collected.add(work.attempt.key)
        return partial_results.concluded(spec, work)

    def _announce_outcome(self, work: Work) -> None:
        fault, outcome = work.attempt.fault, work.outcome
        if outcome and outcome.state == "Failed":
            why = f"failed. {outcome.message}"
            if fault:
                why = f"keeps {'crashing' if _is_a_crash(fault) else 'stalling'}, and is given up."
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


def _begun(work: Work, ended: int = 0) -> int:
    """The epochs of the attempt that came furthest, with the one that it did not end."""
    return 1 + max(0, ended, *(attempt.epoch or 0 for attempt in work.attempts))


def _ran_until(seen: Observation | None, now: datetime) -> datetime | None:
    """Nobody knows when an attempt stopped working if it vanished or lost its node."""
    if seen is None:
        return None
    return now if seen.state in ("Running", "Stopping") else seen.ended_at
