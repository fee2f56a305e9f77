"""Decides how long the next trial is, from the share of the budget that has been spent.

A trial's rung is not stored, so a budget that is raised or a trial that ends early needs no care.
"""

import math
from typing import NamedTuple

from boss_operator.ledger.indexes import grouped, unfinished
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget import known_point
from boss_operator.methods.budget.search import Search

SCREENING, REFINING, RUN_OFF, LAST = range(4)
# Each early rung's share of the budget, its trials, and their greatest share of training.epochs.
# The last rung gets the rest, as one long schedule trains better than several short ones.
_EARLY_RUNGS = (0.20, 24, 1 / 25), (0.20, 6, 1 / 8), (0.15, 2, 1 / 3)
_USUAL_PARAMETERS = 6  # the first rung's trials are for this many
_TAUGHT_SHARE = 0.175  # more gains nothing, and noise may have called for the teachers
_MOST_SHORTENING = 4  # of a rung's trials, to give every slot one
_PAST_THE_PEAK = 3  # times the epochs that were enough: a lower learning rate may need more
_SHORTEST_SHARE = 0.075  # of a trial on the last rung


class Rung(NamedTuple):
    number: int
    allowance: float
    """What each of its trials may cost."""
    trials: int


def next_rung(search: Search) -> Rung:
    spec, account = search.spec, search.account
    if known_point.is_unbeaten(search) and account.knows_the_pace:
        return _last_rung(search)
    rungs = _early_rungs(search)
    reached, end = 0, 0.0
    if not search.is_given and (search.ranking or unfinished(search.trials)):
        for rung in rungs:
            end += rung.allowance * rung.trials
            reached += account.committed + rung.allowance / 2 > end
    # With few trials left to run, each rung still gets one.
    on_the_last = min(_last_rung(search).trials, max(1, spec.trials.total // 2))
    reached = max(reached, LAST + on_the_last - _trials_left(search))
    return rungs[reached] if reached < LAST else _last_rung(search)


def length(search: Search, rung: Rung, teachers: int) -> int:
    account, cap = search.account, search.cap(teachers)
    allowance = min(rung.allowance, _TAUGHT_SHARE * account.total) if teachers else rung.allowance
    wanted = max(1, account.epochs_for(allowance + account.rounding, teachers))
    if rung.number == SCREENING and search.has_a_known_point and account.knows_the_pace:
        head_start, known = known_point.trust(search).head_start, search.known_trial
        planned = known and known.assignment.training.epochs
        wanted = min(wanted, max(1, planned // head_start)) if planned else wanted * head_start
    affordable = account.epochs_for(account.left, teachers)
    beyond_later_trials = affordable - cap * (_trials_left(search) - 1)
    return min(max(account.safely(wanted), beyond_later_trials), affordable, cap)


def is_too_early(search: Search, epochs: int) -> bool:
    """Whether a trial of the last rung should wait to know more.

    No single trial holds it up, other than one that measures the pace for it.
    """
    if search.account.awaits_a_better_pace:
        return True
    pending = [
        w.epochs for w in unfinished(search.trials) if w.is_active and 2 * w.epochs <= epochs
    ]
    if len(pending) < 2:
        return False
    by_length = grouped(search.trials, lambda work: work.epochs).items()
    return 8 * sum(pending) > sum(n * len(alike) for n, alike in by_length if 2 * n <= epochs)


def ends_the_study(search: Search, work: Trial) -> bool:
    """Whether this new trial leaves too little for another of any weight."""
    affordable = search.account.epochs_for(search.account.left, len(work.assignment.teachers))
    return _trials_left(search) == 1 or work.epochs >= 0.9 * affordable


def _early_rungs(search: Search) -> list[Rung]:
    """Return the rungs before the last. A cap on epochs makes their trials more and shorter."""
    spec, account = search.spec, search.account
    breadth = min(max(len(search.varying) / _USUAL_PARAMETERS, 1 / 3), 2)
    capped_trials = account.epochs_for(account.total) / search.cap(teachers=0)
    counts = []
    for number, (share, usual, longest) in enumerate(_EARLY_RUNGS):
        fewest = max(
            usual * (breadth if number == SCREENING else 1), share * capped_trials / longest
        )
        counts.append(min(max(fewest, spec.trials.parallel), fewest * _MOST_SHORTENING))
    room = min(1, spec.trials.total / (sum(counts) + _last_rung(search).trials))
    counts = [max(1, round(count * room)) for count in counts]
    return [
        Rung(number, account.total * share / count, int(count))
        for number, ((share, _, _), count) in enumerate(zip(_EARLY_RUNGS, counts, strict=True))
    ]


def _last_rung(search: Search) -> Rung:
    account, longest = search.account, search.cap(teachers=0)
    if search.enough_epochs:
        shortest = min(longest // 2, account.epochs_for(_SHORTEST_SHARE * account.total))
        longest = min(longest, max(shortest, _PAST_THE_PEAK * search.enough_epochs))
    count = math.ceil(account.epochs_for(account.left) / longest)
    count = max(1, min(count, _trials_left(search)))
    return Rung(LAST, account.left / count, count)


def _trials_left(search: Search) -> int:
    return search.spec.trials.total - len(search.all_trials)
