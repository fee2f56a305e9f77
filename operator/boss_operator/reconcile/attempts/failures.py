"""Decides which faults block a study, and which fail one trial or only delay it."""

import bisect
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import ClassVar

from boss_core.api import reasons
from boss_core.api.spec import StudySpec
from boss_operator.ledger.indexes import ranked, scored, succeeded, unfinished, where
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Attempt, Fault, Trial, Work
from boss_operator.reconcile.attempts import warm_starts, width

MAX_CRASHES = 3
MAX_SCRIPT_CRASHES = 10  # of one trial, however far it seems to come
MAX_INTERRUPTIONS = 10
MAX_INCOMPLETE_GROUPS = 3  # each of which has held GPUs for minutes, and trained nothing
MAX_STALLED_PROBES = 3
MAX_DEADLINES = 3
MAX_GPUS_TAKEN = 8  # with the pauses between them, about a quarter of an hour
SHORTEST_PAUSE = timedelta(seconds=30)
LONGEST_PAUSE = timedelta(minutes=30)
FIRST_BACKOFF = timedelta(seconds=10)
LONGEST_BACKOFF = timedelta(minutes=5)
_NEVER = datetime.max.replace(tzinfo=UTC)
_LONG_AGO = datetime.min.replace(tzinfo=UTC)

DEADLINE_ADVICE = (
    "If it does not hang, raise the chart's trainer.defaults.deadlineSeconds or, for a trial, set "
    "trials.timeoutSeconds."
)

_DELIBERATE = {
    reasons.CHECKPOINT_LOST,
    reasons.CROWDED,
    reasons.PREEMPTED,
    reasons.SUPERSEDED,
    reasons.SUSPENDED,
}


class CannotStartError(Exception):
    """The study's spec, or an input that it starts from, is unusable. Each pass tries again."""

    reason: ClassVar[str]

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.fault = Fault.configuration(reason or self.reason, message)


@dataclass(frozen=True)
class Block:
    """Faults that stop all new attempts but an occasional probe."""

    fault: Fault
    last_fault_at: datetime
    probe_at: datetime  # when a single attempt may start, to see if the fault is still there

    def probes(self, works: Sequence[Work]) -> list[Work]:
        return [w for w in works if w.is_active and w.attempt.started_at >= self.last_fault_at]


def find_block(ledger: Ledger, spec: StudySpec, revision: str) -> Block | None:
    """Return the block that the faults since the last result and the last edit amount to."""
    works, trials = ledger.unfinished(), ledger.trials
    for work in works:
        latest, is_a_trial = work.attempt, isinstance(work, Trial)
        if (
            not is_a_trial
            and is_overdue(latest)
            and latest.ended_at
            and latest.revision == revision
        ):
            message = f"{work.title} reached its deadline, and cannot resume. {DEADLINE_ADVICE}"
            overdue = Fault.configuration(reasons.DEADLINE_EXCEEDED, message)
            return Block(overdue, latest.ended_at, _NEVER)
    is_running = any(work.is_active and work.attempt.running_since for work in works)
    faults = [
        (attempt.ended_at, attempt.fault, work.title)
        for work in works
        for attempt in _since_it_last_advanced(work)
        if attempt.fault and attempt.ended_at and attempt.revision == revision
        if attempt.fault.reason not in _DELIBERATE
        # A group with no room need only wait for one that runs, or do without its spare nodes.
        if attempt.fault.reason != reasons.GROUP_INCOMPLETE
        or not (is_running or width.has_spare_nodes(attempt, spec))
        if attempt.fault.cause != "Unexplained" or not _is_its_warm_start_at_fault(work, trials)
    ]
    last_result = last_result_at(trials, ledger.other_works())
    streak = sorted(
        (entry for entry in faults if entry[0] > last_result),
        key=lambda entry: entry[0],
    )
    fault = _blocking_fault([(fault, title) for _, fault, title in streak])
    if fault is None:
        return None
    first, last = streak[0][0], streak[-1][0]
    # Pausing for as long as the trouble has lasted doubles the pause each time.
    pause = max(last - first, SHORTEST_PAUSE)
    if fault.reason != reasons.STALLED:
        return Block(fault, last, last + min(pause, LONGEST_PAUSE))
    # Each of these probes holds a GPU until it counts as stalled, so they are few and far between.
    blocked_at = streak[MAX_CRASHES - 1][0]
    probes = sum(
        _has_stalled(attempt) and attempt.started_at > blocked_at
        for work in works
        for attempt in work.attempts
    )
    if probes < MAX_STALLED_PROBES:
        return Block(fault, last, last + max(pause, LONGEST_PAUSE))
    message = f"No more attempts start until the study is edited. {fault.message}"
    return Block(Fault.unexplained(fault.reason, message), last, _NEVER)


def is_backing_off(work: Work, revision: str, now: datetime) -> bool:
    """Whether the work must wait, as its last attempts were refused by a node or a full GPU.

    The first retry is immediate. Each further one waits twice as long as the one before.
    """
    refusals = sum(1 for _ in itertools.takewhile(_was_refused, reversed(work.attempts)))
    if refusals < 2 or work.attempt.revision != revision or not work.attempt.ended_at:
        return False
    pause = min(FIRST_BACKOFF * (1 << min(refusals - 2, 10)), LONGEST_BACKOFF)
    return now < work.attempt.ended_at + pause


def gpus_stay_taken(work: Work, trials: Sequence[Work]) -> bool:
    """Whether the trial keeps failing to fit beside other programs, while other trials do."""
    taken = [attempt for attempt in _since_it_last_advanced(work) if _found_its_gpu_taken(attempt)]
    if len(taken) < MAX_GPUS_TAKEN:
        return False
    return any(
        other.succeeded and other.attempt.started_at > taken[0].started_at for other in trials
    )


def has_unexplained_crash(work: Work, last_result: datetime) -> bool:
    """Whether the work has crashed, and no later result shows that the trainer itself works."""
    crashes = _crash_times(work)
    return bool(crashes) and last_result < crashes[-1]


def should_give_up(work: Work, trials: Sequence[Trial], spec: StudySpec, *, closing: bool) -> bool:
    """Whether to give the trial up as Failed. `closing`: no new trial is to come."""
    crashes = _crash_times(work)
    if not isinstance(work, Trial) or len(crashes) < MAX_CRASHES:
        return False
    if _is_its_warm_start_at_fault(work, trials):
        return True
    # Too many failures point to something else, such as one bad GPU among good ones.
    most_failed = max(3, (spec.sampled_trials or 0) // 10)
    if spec.trials.max_failed is None and count_failed(trials) >= most_failed:
        return False
    others = (other for other in unfinished(trials) if other.trial != work.trial)
    if closing and all(len(_crash_times(other)) >= MAX_CRASHES for other in others):
        return bool(scored(trials))  # only such trials are left
    results = _results(trials)
    after = bisect.bisect_right(results, crashes[0], key=_end)
    return any(_end(other) < crashes[-1] for other in results[after : after + 1])


def count_failed(trials: Sequence[Work]) -> int:
    return len(where(trials, lambda work: work.outcome and work.outcome.state == "Failed"))


def timeout_too_short(spec: StudySpec, trials: Sequence[Work]) -> Fault | None:
    """Return a fault if no trial has met the timeout, which would prune them all."""
    timeout = spec.trials.timeout_seconds
    if timeout is None or scored(trials):
        return None
    outcomes = (work.outcome for work in trials if work.outcome)
    late = sum(o.reason == "TimedOut" and (o.seconds or 0) >= timeout for o in outcomes)
    if late < MAX_CRASHES:
        return None
    message = f"{late} trials ran out of time before any had a score. Raise trials.timeoutSeconds."
    return Fault.configuration(reasons.TIMEOUT_TOO_SHORT, message)


def deadline_too_short(spec: StudySpec, trials: Sequence[Work], revision: str) -> Fault | None:
    """Return a fault if trial after trial holds a GPU until its deadline."""
    overdue = where(trials, lambda work: work.outcome and is_overdue(work.attempt))
    late = sum(work.attempt.revision == revision for work in overdue)
    allowed = MAX_DEADLINES if succeeded(trials) else 1
    if spec.trials.timeout_seconds or late < allowed:
        return None
    message = f"{late} of the trials reached the deadline and could not resume. {DEADLINE_ADVICE}"
    return Fault.configuration(reasons.DEADLINE_EXCEEDED, message)


def is_overdue(attempt: Attempt) -> bool:
    """Whether the attempt ran until the deadline that its node or its worker keeps."""
    fault = attempt.fault
    return bool(attempt.running_since and fault and fault.reason == reasons.DEADLINE_EXCEEDED)


def is_worth_resuming(work: Work) -> bool:
    """Whether a trial that reached its deadline, and left a snapshot, gets another attempt.

    A script that restarts each time seems to advance too, so its attempts are counted.
    """
    furthest = max((attempt.epoch or 0 for attempt in work.attempts[:-1]), default=0)
    deadlines = 0 if work.assignment.resumes_reliably else sum(map(is_overdue, work.attempts))
    return (work.attempt.epoch or 0) > furthest and deadlines < MAX_DEADLINES


def _has_stalled(attempt: Attempt) -> bool:
    return bool(attempt.fault and attempt.fault.reason == reasons.STALLED)


def _is_its_warm_start_at_fault(work: Work, trials: Sequence[Trial]) -> bool:
    """Whether no warm start has worked, while the trials from scratch do."""
    if not isinstance(work, Trial) or work.title not in (
        other.title for other in warm_starts.failed(trials)
    ):
        return False
    fresh, last_result = where(trials, lambda w: not w.assignment.inputs), last_result_at(trials)
    trainer_works = not any(has_unexplained_crash(w, last_result) for w in unfinished(fresh))
    return trainer_works and bool(scored(fresh))


def _found_its_gpu_taken(attempt: Attempt) -> bool:
    return bool(attempt.fault and attempt.fault.reason == reasons.GPU_TAKEN)


def _was_refused(attempt: Attempt) -> bool:
    return _never_started(attempt) or _found_its_gpu_taken(attempt)


def _never_started(attempt: Attempt) -> bool:
    fault = attempt.fault
    if attempt.running_since or not fault or fault.cause != "Infrastructure":
        return False
    # Only a trainer or a worker that has started can give the last two.
    return fault.reason not in {*_DELIBERATE, reasons.INTERRUPTED, reasons.WORKER_ENDED}


def _since_it_last_advanced(work: Work) -> list[Attempt]:
    """Return the attempts whose faults count: those since the last that reached a new epoch.

    A script may have restarted only to fail at the same place, and one that does not number its
    epochs cannot show it. So its stalls always count, and so do its crashes after the first few.
    """
    first = furthest = crashes = 0
    for index, attempt in enumerate(work.attempts):
        has_crashed = bool(attempt.fault and attempt.fault.cause == "Unexplained")
        crashes += has_crashed
        is_one_too_many = has_crashed and crashes > MAX_SCRIPT_CRASHES - MAX_CRASHES + 1
        is_doubted = not work.assignment.resumes_reliably and (
            is_one_too_many or _has_stalled(attempt)
        )
        if (attempt.epoch or 0) > furthest and not is_doubted:
            first, furthest = index, attempt.epoch or 0
    return work.attempts[first:]


def _crash_times(work: Work) -> list[datetime]:
    return [
        attempt.ended_at
        for attempt in _since_it_last_advanced(work)
        if attempt.ended_at and attempt.fault and attempt.fault.cause == "Unexplained"
        if attempt.revision == work.attempt.revision
    ]


def last_result_at(*works: Sequence[Work]) -> datetime:
    """Return when the last of these works gave a result or, if none has, a time before all."""
    return max((_end(last) for some in works for last in _results(some)[-1:]), default=_LONG_AGO)


def _results(works: Sequence[Work]) -> Sequence[Work]:
    """Return the works whose last attempt ended without a fault, in the order of their ends."""
    return ranked(where(works, lambda work: not (work.is_active or work.attempt.fault)), _end)


def _end(work: Work) -> datetime:
    return work.attempt.ended_at or _NEVER


def _blocking_fault(streak: list[tuple[Fault, str]]) -> Fault | None:
    blocking = None
    crashes = incomplete = 0
    interruptions: Counter[str] = Counter()
    for fault, title in streak:
        if fault.cause == "Configuration":
            blocking = fault
        elif fault.cause == "Unexplained":
            crashes += 1
            if crashes >= MAX_CRASHES:
                message = f"{crashes} attempts in a row have failed. {title}: {fault.message}"
                blocking = Fault.unexplained(fault.reason, message)
        elif fault.reason == reasons.GROUP_INCOMPLETE:
            incomplete += 1
            if incomplete >= MAX_INCOMPLETE_GROUPS:
                message = f"{incomplete} attempts in a row did not get all their pods."
                blocking = fault.introduced(f"{message} {title}:")
        else:
            interruptions[title] += 1
            if (count := interruptions[title]) >= MAX_INTERRUPTIONS:
                message = f"{title} was interrupted {count} times in a row. {fault.message}"
                blocking = Fault.infrastructure("RepeatedInterruptions", message)
    return blocking
