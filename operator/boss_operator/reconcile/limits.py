"""The limits that end a trial or a study early."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from boss_core.api.spec import StudySpec
from boss_operator.ledger.records import Attempt, Trial, Work
from boss_operator.reconcile.attempts import failures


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
    if deadline is not None and active_seconds(trials, now) >= deadline:
        return Limit("DeadlineExceeded", f"Trials have run for {deadline} s.")
    return None


def goal(
    spec: StudySpec, trials: Sequence[Trial], guided: Callable[[Trial], bool]
) -> Limit | None:
    """Return a limit if the target is reached, or `guided` trials have used up the patience."""
    target, patience = spec.trials.target_score, spec.trials.patience
    if target is None and patience is None:
        return None
    merits = {w.trial: spec.metric.merit(w.score) for w in trials if w.score is not None}
    if not merits:
        return None
    if target is not None and max(merits.values()) >= spec.metric.merit(target):
        return Limit("TargetReached", f"A trial reached the target of {target:g}.")
    judged = [w for w in trials if w.outcome and w.outcome.state != "Failed" and not w.stopped]
    judged.sort(key=lambda work: work.attempt.ended_at or work.attempt.started_at)
    best = max(range(len(judged)), key=lambda i: merits.get(judged[i].trial, -math.inf), default=0)
    if patience is not None and sum(map(guided, judged[best + 1 :])) >= patience:
        return Limit("PatienceExhausted", f"{patience} trials in a row did not beat the best.")
    return None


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
