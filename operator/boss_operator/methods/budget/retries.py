"""Adapts a trial of a budget to what has changed since its last attempt."""

from collections.abc import Sequence

from boss_core.api.bossstudy import BossStudySpec
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget import distillation
from boss_operator.methods.budget.spending import account
from boss_operator.methods.shared import assignments, parents
from boss_operator.methods.shared.base import StudyState
from boss_operator.methods.shared.parents import Parents


def with_new_parents(spec: BossStudySpec, trials: Sequence[Trial], work: Trial) -> Trial:
    """Give the trial the best parents that fit it, and no more teachers than it paid for."""
    fitting = parents.fitting(spec, trials, work)
    student = fitting[0] if fitting and work.assignment.student else None
    teachers = distillation.teachers(spec, trials, student) if student else fitting
    teachers = teachers[: len(work.assignment.teachers)]
    return assignments.with_parents(
        spec, trials, work, Parents(student, *teachers[:1]), teachers[1:]
    )


def within_the_time_left(state: StudyState, work: Trial) -> Trial:
    """Shorten a retried trial that the budget would otherwise stop unfinished.

    The user's program may restart from its first epoch after a fault. A shortened trial cannot
    resume, so one that is past halfway keeps its length.
    """
    spec = state.spec
    assert spec.budget
    reached = max(attempt.epoch or 0 for attempt in work.attempts)
    if (
        not spec.budget.gpu_hours
        or spec.program.traits.tracks_epochs
        or 2 * reached >= work.epochs
    ):
        return work
    funds = account(state)
    if funds.left >= 0:
        return work
    epochs = max(1, work.epochs - funds.epochs_for(-funds.left, len(work.assignment.teachers)))
    return assignments.lasting(work, epochs)
