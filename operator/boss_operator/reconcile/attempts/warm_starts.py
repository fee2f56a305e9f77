"""Finds out whether a study's trials fail because they start from other trials' checkpoints."""

from collections.abc import Sequence

from boss_operator.ledger.indexes import where
from boss_operator.ledger.records import Trial, Work

# One failure may be due to the trial's parameters. So may several trials that diverge.
_MOST_FAILURES = 2
_MOST_WITHOUT_A_SCORE = 10


def failed(trials: Sequence[Trial]) -> Sequence[Trial]:
    """Return the warm starts that crashed, failed or diverged, unless another has worked."""
    warm = where(trials, lambda work: work.assignment.inputs)
    if where(warm, lambda work: work.score is not None or work.partial_result):
        return []
    return where(warm, lambda work: _crash(work) or (work.outcome and work.outcome.reason is None))


def are_given_up(trials: Sequence[Trial]) -> bool:
    """Whether new trials are to start from scratch. One warm start that works ends that."""
    found = failed(trials)
    failures = sum(not work.outcome or work.outcome.state == "Failed" for work in found)
    return failures >= _MOST_FAILURES or len(found) >= _MOST_WITHOUT_A_SCORE


def explanation(trials: Sequence[Trial]) -> str | None:
    """Say how the first warm start failed, if none has worked."""
    if not (found := failed(trials)):
        return None
    first = found[0]
    message = _crash(first) or (first.outcome and first.outcome.message)
    return (
        "No warm start has worked, so only the trials from scratch count. Check how a trial loads "
        f"its student or teacher, or turn distillation off. Trial {first.trial}: {message}"
    )


def _crash(work: Work) -> str | None:
    faults = (attempt.fault for attempt in work.attempts if attempt.fault)
    return next((fault.message for fault in faults if fault.cause == "Unexplained"), None)
