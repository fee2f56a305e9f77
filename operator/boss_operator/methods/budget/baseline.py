"""The baseline: a first trial that is no part of the search, and may choose what it trains."""

from boss_operator.ledger.records import Trial
from boss_operator.methods.shared import seeds, warm_start
from boss_operator.methods.shared.base import StudyState

_HOUR = 3600


def first_trial(state: StudyState) -> Trial | None:
    """Return the program's baseline, if it has one."""
    spec = state.spec
    assert spec.budget
    if spec.trials.total == 1 and not spec.program.is_open:  # the user wants one long run
        return None
    hours = spec.budget.gpu_hours and max(1, spec.budget.gpu_hours * _HOUR - state.held_seconds)
    limits = hours, spec.trials.timeout_seconds, spec.active_deadline_seconds
    seconds = min(filter(None, limits), default=None)
    seed = seeds.for_training(spec, 0)
    if not (assignment := spec.program.assign_baseline(seed, spec.budget.epochs, seconds)):
        return None
    work = Trial(stage="Warmup", assignment=assignment)
    return warm_start.with_inherited_student(spec, [], work, 0)


def is_pending(state: StudyState) -> bool:
    return any(work.assignment.is_baseline and not work.outcome for work in state.trials[:1])


def leaves_nothing(state: StudyState) -> bool:
    """Whether the baseline has left the search no network to train, or too little to train it."""
    if len(state.trials) != 1 or not (budget := state.spec.budget):
        return False
    work = state.trials[0]
    if not (work.outcome and (found := work.outcome.baseline)):
        return state.spec.program.is_open
    if budget.epochs:
        return budget.epochs - work.epochs < found.fewest_epochs
    seconds = budget.amount * _HOUR - max(state.held_seconds, work.outcome.seconds or 0)
    return seconds < found.fewest_epochs * found.epoch_seconds
