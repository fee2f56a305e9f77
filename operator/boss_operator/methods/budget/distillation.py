"""Whether teachers are worth their cost, and who they are.

They hold back a network that would gain from more epochs, and steady one that would overfit.
"""

from collections.abc import Sequence

from boss_core.api.bossstudy import BossStudySpec
from boss_core.contract import Checkpoint
from boss_operator.ledger.indexes import where
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget.search import Search
from boss_operator.methods.shared.parents import eligible, fit_together, is_plain


def is_worth_it(search: Search) -> bool:
    """Whether the next trial gets teachers: once, each time twice the epochs gain nothing."""
    spec, trials = search.spec, search.all_trials
    # A trial with teachers is short, so it must not be the last that trials.total allows.
    if len(trials) + 1 >= spec.trials.total or spec.distillation.teacher == "None":
        return False
    if is_plain(spec, trials) or not search.enough_epochs:
        return False
    longest = max(
        (work for work in search.relevant if not work.assignment.teacher), key=search.depth
    )
    taught = where(trials, lambda work: work.assignment.teacher)
    return not taught or taught[-1].trial < longest.trial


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
