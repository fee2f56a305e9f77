"""Whether teachers are worth their cost, and who they are.

They hold back a network that would gain from more epochs, and steady one that would overfit.
"""

from collections.abc import Sequence

from boss_core.api.bossstudy import BossStudySpec
from boss_core.contract import Checkpoint
from boss_operator.ledger.records import Trial
from boss_operator.methods.shared.parents import eligible, fit_together, is_plain, leaders

_MOST_TEACHERS = 3


def is_worth_it(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    """For one trial, each time that twice the epochs or more have given no better score."""
    untaught = [work for work in trials if work.succeeded and not work.assignment.teacher]
    if is_plain(spec, trials) or spec.distillation.teacher == "None" or not untaught:
        return False
    longest = max(untaught, key=lambda work: work.epochs)
    [best] = leaders(spec, untaught, 1)
    has_stalled = 2 * best.epochs <= longest.epochs
    return has_stalled and not any(work.assignment.teacher for work in trials[longest.trial :])


def teachers(
    spec: BossStudySpec, trials: Sequence[Trial], student: Checkpoint | None
) -> list[Checkpoint]:
    """The leaders together, where the trainer can average them. Or else the best of the others."""
    members = eligible(spec, trials)
    if spec.distillation.loss.name == "kl" and not spec.trainer.command:
        return members[:_MOST_TEACHERS]
    if spec.script and student:
        members = [member for member in members if fit_together(spec, trials, student, member)]
    return [member for member in members if member != student][:1]
