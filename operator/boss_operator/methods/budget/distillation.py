"""Whether teachers are worth their cost, and who they are.

They hold back a network that would gain from more epochs, and steady one that would overfit.
"""

from collections.abc import Sequence

from boss_core.api.bossstudy import BossStudySpec
from boss_core.contract import Checkpoint
from boss_operator.ledger.records import Trial
from boss_operator.methods.shared.parents import eligible, fit_together, is_plain, leaders


def is_worth_it(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    """Whether the next trial gets teachers: once, each time twice the epochs gain nothing."""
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
    """Return the leaders if the program takes several, or else the best beside the student."""
    members, traits = eligible(spec, trials), spec.program.traits
    if traits.max_teachers > 1 and spec.distillation.loss.name == "kl":
        return members[: traits.max_teachers]
    if traits.parents_must_match and student:
        members = [member for member in members if fit_together(spec, trials, student, member)]
    return [member for member in members if member != student][:1]
