"""Decides whether a point that is known to be good makes a search unnecessary.

Short trials favour fast learners, and would beat a point that is best in the long run. So the
known point's trial gets a head start in epochs, and its challengers must beat it all the same.
"""

from collections.abc import Iterable
from typing import NamedTuple

from boss_operator.ledger.indexes import ended
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget import curves
from boss_operator.methods.budget.search import Search

_FEWEST_EPOCHS = 20  # a smaller budget could learn too little to pay for any challenger


class Trust(NamedTuple):
    head_start: int
    """How many times longer the known point's trial is than its challengers'."""
    challengers_per_parameter: int


def trust(search: Search) -> Trust:
    """Return how far the known point is trusted: a user's guess less than tuned defaults."""
    return Trust(3, 1) if search.spec.program.traits.has_tuned_ranges else Trust(2, 3)


def is_unbeaten(search: Search) -> bool:
    """Whether the rest of the budget should go to the known point."""
    if not search.has_a_known_point or search.enough_epochs:
        return False
    known, own = search.known_trial, among(search, search.relevant)
    if any(work.went_wrong for work in own):
        return False
    wanted = trust(search).challengers_per_parameter * len(search.varying)
    if not wanted or _is_too_small(search):
        wanted = len(search.spec.trials.first or []) - 1  # only the user's other points
    if wanted <= 0:
        return True
    if search.is_given or not (known and known.succeeded) or len(ended(search.trials)) <= wanted:
        return False
    metric = search.metric
    ours = max(metric.merit(w.score) for w in [known, *own] if w.score is not None)
    best = max(metric.merit(w.score) for w in search.relevant if w.score is not None)
    return best <= ours + curves.noise(known, metric)


def among(search: Search, trials: Iterable[Trial]) -> list[Trial]:
    """Return those trials that have the known point's values."""
    values = search.prior.items()
    return [work for work in trials if values <= work.assignment.parameters.items()]


def _is_too_small(search: Search) -> bool:
    account = search.account
    return account.knows_the_pace and account.epochs_for(account.total) < _FEWEST_EPOCHS
