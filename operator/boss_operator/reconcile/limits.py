"""The limits that end a trial or a study early."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from boss_core.api.metric import Metric
from boss_core.api.spec import StudySpec
from boss_operator.ledger.indexes import best_first, ranked, total, where
from boss_operator.ledger.records import Attempt, Trial, Work
from boss_operator.reconcile.attempts import failures

_CLOCK_SKEW = 10  # seconds. A node's clock dates the start of an attempt


@dataclass(frozen=True)
class Limit:
    """Why a study ends early."""

    reason: str
    message: str
    fails: bool = False


def overrun(spec: StudySpec, trials: Sequence[Work], now: datetime) -> Limit | None:
    """Return a limit if too many trials have failed, or the deadline has passed."""
    allowed, deadline = spec.trials.max_failed, spec.active_deadline_seconds
    if allowed is not None and (failed := failures.count_failed(trials)) > allowed:
        last = next(o for w in reversed(trials) if (o := w.outcome) and o.state == "Failed")
        message = f"{failed} trials failed, and trials.maxFailed is {allowed}. {last.message}"
        return Limit("MaxFailedExceeded", message, fails=True)
    if deadline is not None and _has_run_for(deadline, trials, now):
        return Limit("DeadlineExceeded", f"Trials have run for {deadline} s.")
    return None


def goal(spec: StudySpec, trials: Sequence[Trial], guided: Sequence[Trial]) -> Limit | None:
    """Return a limit if the target is reached, or `guided` trials have used up the patience."""
    metric, target, patience = spec.metric, spec.trials.target_score, spec.trials.patience
    if (target is None and patience is None) or not (leaders := best_first(trials, metric)):
        return None
    if target is not None and metric.merit(leaders[0].score or 0) >= metric.merit(target):
        return Limit("TargetReached", f"A trial reached the target of {target:g}.")
    if patience is not None and len(tries := ranked(_judged(guided), _end)) >= patience:
        best = ranked(_judged(trials), _first_to_score_best, metric)[0]
        if _end(tries[-patience]) > _end(best):
            return Limit("PatienceExhausted", f"{patience} trials in a row did not beat the best.")
    return None


def _judged(trials: Sequence[Trial]) -> Sequence[Trial]:
    return where(trials, lambda w: w.outcome and w.outcome.state != "Failed" and not w.stopped)


def _end(work: Work) -> tuple[datetime, int]:
    return work.attempt.ended_at or work.attempt.started_at, work.trial


def _first_to_score_best(work: Work, metric: Metric) -> tuple[object, ...]:
    return work.score is None, -metric.merit(work.score or 0), _end(work)


def trial_seconds(work: Work, now: datetime) -> float:
    """Return how long the trial has run, with the attempts that it resumes."""
    return _seconds(work.attempt, now) + inherited_seconds(work)


def inherited_seconds(work: Work) -> float:
    """Return the time of the earlier attempts that the last one resumes."""
    return sum(attempt.seconds or 0 for attempt in _inherited(work))


def gpu_seconds(work: Work, seconds: float) -> float:
    """Convert a trial's run time to GPU time, with each resumed attempt's own share of GPUs."""
    earlier = sum((attempt.seconds or 0) * attempt.own_gpus for attempt in _inherited(work))
    return earlier + max(0, seconds - inherited_seconds(work)) * work.attempt.own_gpus


def _inherited(work: Work) -> Iterator[Attempt]:
    snapshot = work.attempt.resumes
    for attempt in reversed(work.attempts[:-1]):
        if attempt.snapshot_key == snapshot:
            snapshot = attempt.resumes
            yield attempt


def _has_run_for(seconds: float, trials: Sequence[Work], now: datetime) -> bool:
    """Whether trials have run for that long. Two cheap upper bounds usually rule it out."""
    if not trials:
        return False
    running = sum(_seconds(w.attempt, now) for w in where(trials, lambda w: w.is_active))
    summed = running + total(trials, lambda work: sum(a.seconds or 0 for a in work.attempts))
    age = (now - trials[0].attempts[0].started_at).total_seconds()
    return min(summed, age + _CLOCK_SKEW) >= seconds and active_seconds(trials, now) >= seconds


def active_seconds(trials: Sequence[Work], now: datetime) -> float:
    """Return how long at least one trial has been running."""
    spans = sorted(
        (since, since + timedelta(seconds=_seconds(attempt, now)))
        for work in trials
        for attempt in work.attempts
        if (since := attempt.running_since)
    )
    total, covered = timedelta(), spans[0][0] if spans else now
    for since, until in spans:
        if until > covered:
            total, covered = total + (until - max(since, covered)), until
    return total.total_seconds()


def _seconds(attempt: Attempt, now: datetime) -> float:
    if attempt.running_since and attempt.ended_at is None:
        return max(0, (now - attempt.running_since).total_seconds())
    return attempt.seconds or 0
