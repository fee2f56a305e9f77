"""Decides how long the next trial is, from the share of the budget that has been spent.

A trial's rung is not stored, so a budget that is raised or a trial that ends early needs no care.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boss_core.api.bossstudy import BossStudySpec
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget.spending import Account, epochs_within

# The share of the budget and the number of trials on each rung, one trial at a time. The last
# rung gets the rest, because one long schedule trains a better network than several short ones.
_EARLY_RUNGS = (0.10, 6), (0.10, 2), (0.15, 1)
LAST = len(_EARLY_RUNGS)
_TAUGHT_SHARE = 0.175  # more gains nothing, and noise may have called for the teachers
_MOST_WIDENING = 1.4  # of a rung's share, to give every slot a trial
_MOST_SHORTENING = 4  # of its trials, to the same end


class Rung(NamedTuple):
    number: int
    allowance: float
    """What each of its trials may cost."""
    trials: int


def next_rung(spec: BossStudySpec, trials: Sequence[Trial], account: Account) -> Rung:
    rungs = [*_early_rungs(spec, trials, account)]
    reached, end = 0, 0.0
    if not (is_given(spec, trials) or _has_nothing_to_go_on(trials)):
        for rung in rungs:
            end += rung.allowance * rung.trials
            reached += account.committed + rung.allowance / 2 > end
    # With few trials left to run, each rung still gets one.
    on_the_last = min(math.ceil(_crowding(spec, trials, account)), max(1, spec.trials.total // 2))
    reached = max(reached, LAST + on_the_last - (spec.trials.total - len(trials)))
    return rungs[reached] if reached < LAST else _last_rung(spec, trials, account)


def length(
    spec: BossStudySpec, trials: Sequence[Trial], account: Account, rung: Rung, teachers: int
) -> int:
    allowance = min(rung.allowance, _TAUGHT_SHARE * account.total) if teachers else rung.allowance
    wanted = max(1, account.epochs_for(allowance + _half_an_epoch(spec), teachers))
    affordable, cap = account.epochs_for(account.left, teachers), _cap(spec, trials, teachers)
    beyond_later_trials = affordable - cap * (spec.trials.total - len(trials) - 1)
    return min(max(wanted, beyond_later_trials), affordable, cap)


def is_too_early(trials: Sequence[Trial], epochs: int) -> bool:
    """Whether a trial of the last rung should wait to know more. No single trial holds it up."""
    shorter = [work for work in trials if 2 * work.epochs <= epochs]
    pending = [work.epochs for work in shorter if work.is_active]
    return len(pending) > 1 and 4 * sum(pending) > sum(work.epochs for work in shorter)


def is_given(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    """Whether the next trial is one of trials.first."""
    return index_in_first(spec, trials) < len(spec.trials.first or [])


def index_in_first(spec: BossStudySpec, trials: Sequence[Trial]) -> int:
    """Return the next trial's index in trials.first. The one that measured the pace runs again."""
    assert spec.budget
    was_measured = spec.budget.gpu_hours and trials and trials[0].succeeded
    return len(trials) - bool(was_measured)


def _early_rungs(spec: BossStudySpec, trials: Sequence[Trial], account: Account) -> Iterator[Rung]:
    """Yield the rungs before the last. A cap on epochs makes their trials more and shorter."""
    crowding = _crowding(spec, trials, account)
    for number, (share, usual) in enumerate(_EARLY_RUNGS):
        fewest = round(usual * crowding)
        count = min(max(fewest, spec.trials.parallel), fewest * _MOST_SHORTENING)
        widening = min(math.sqrt(count / fewest), _MOST_WIDENING)
        yield Rung(number, account.total * share * widening / count, count)


def _crowding(spec: BossStudySpec, trials: Sequence[Trial], account: Account) -> float:
    """Return how many trials of the greatest length fit into the last rung's usual share."""
    rest = account.total * (1 - sum(share for share, _ in _EARLY_RUNGS))
    return max(1, account.epochs_for(rest) / _cap(spec, trials, teachers=0))


def _last_rung(spec: BossStudySpec, trials: Sequence[Trial], account: Account) -> Rung:
    count = math.ceil(account.epochs_for(account.left) / _cap(spec, trials, teachers=0))
    count = max(1, min(count, spec.trials.total - len(trials)))
    return Rung(LAST, account.left / count, count)


def _cap(spec: BossStudySpec, trials: Sequence[Trial], teachers: int) -> int:
    timeout = spec.trials.timeout_seconds
    in_time = epochs_within(timeout, trials, teachers) if timeout else math.inf
    return int(min(spec.program.training.epochs, in_time))


def _half_an_epoch(spec: BossStudySpec) -> float:
    """Return the margin that rounds an exact length to the nearest epoch."""
    return 0.5 if spec.budget and spec.budget.epochs else 0


def _has_nothing_to_go_on(trials: Sequence[Trial]) -> bool:
    return not any(work.succeeded or work.is_active for work in trials)
