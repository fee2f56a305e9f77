"""What trials cost, in the unit of the study's budget."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction

from boss_core.api import reasons
from boss_core.api.budget import Budget, Spending, cost_in_epochs
from boss_operator.ledger.indexes import ranked, total, unfinished, where
from boss_operator.ledger.records import Attempt, Exporting, Trial
from boss_operator.methods.shared.base import StudyState
from boss_operator.reconcile import limits

_HOUR = 3600
_SLACK = 0.85  # a trial is planned to use this share of the time that it may have
# Shares of a budget in hours. The rest is for the export, and for the time that a stop takes.
_PLANNED, _STOPPED_AT = 0.95, 0.98
_NOT_WORTH_A_TRIAL = 0.1
_STEP = 6


class Account(ABC):
    """A budget in its own unit, and how many epochs an amount of it buys."""

    total: float
    committed: float
    """What the trials so far will have cost when they have all ended."""
    knows_the_pace = True
    """Whether it can tell yet what an epoch costs."""
    awaits_a_better_pace = False
    """Whether a running trial will tell what a long one costs, which is too uncertain so far."""
    rounding = 0.0
    """The margin that rounds an amount to the nearest epoch."""

    @abstractmethod
    def epochs_for(self, amount: float, teachers: int = 0) -> int:
        """Return the length of the longest trial that costs no more than `amount`, or 0."""

    def safely(self, epochs: int) -> int:
        """Return that length, or a shorter one if its cost would be too far an extrapolation."""
        return epochs

    @property
    def left(self) -> float:
        return self.total - self.committed

    @property
    def gpu_seconds_left(self) -> float:
        """The most that a last trial may add to the bill."""
        return math.inf

    @property
    def is_spent(self) -> bool:
        return not self.epochs_for(self.left)


def account(state: StudyState) -> Account:
    budget = _budget(state)
    if budget.epochs:
        return _Epochs(budget.epochs - reserve(state), state.trials)
    # The bill also covers the start of pods, idle workers and the export.
    overhead = _spent_hours(state) - _gpu_hours(state.trials, state.now)
    return _Hours(_PLANNED * budget.amount - reserve(state) - overhead, state.trials)


def reserve(state: StudyState) -> float:
    """Return the amount that trials must leave for the refit of the winner."""
    # A release that stored no curves has pinned its trainer, which would refuse a refit.
    if where(state.trials, lambda w: w.outcome and w.succeeded and w.outcome.scores is None):
        return 0
    budget = _budget(state)
    amount = state.spec.program.refit_share(state.training_images) * budget.amount
    return math.floor(amount) if budget.epochs else amount


def spending(state: StudyState, export: Exporting | None = None) -> Spending:
    """Return what is spent and what is left, for the status."""
    budget = _budget(state)
    spent, digits = (account(state).committed, 1) if budget.epochs else (_spent_hours(state), 4)
    if budget.epochs and export:
        spent += export.assignment.epochs
    left = max(0, budget.amount - spent)
    return Spending(unit=budget.unit, spent=round(spent, digits), left=round(left, digits))


def overrun(state: StudyState) -> limits.Limit | None:
    """Return a limit if the hours have run out, as trials were slower than planned."""
    hours = _budget(state).gpu_hours
    if hours and _spent_hours(state) >= _STOPPED_AT * hours:
        return limits.Limit("BudgetSpent", f"Trials have used up {hours:g} GPU hours.")
    return None


def epochs_within(seconds: float, trials: Sequence[Trial], teachers: int) -> float:
    """Return the length of a trial that would safely end in that time."""
    if pace := _seconds_per_epoch(trials):
        return max(1, int(_SLACK * seconds / pace / cost_in_epochs(1, teachers)))
    late = where(trials, lambda work: work.outcome and work.outcome.reason == "TimedOut")
    return max(1, min(work.epochs for work in late) // 2) if late else math.inf


class _Epochs(Account):
    rounding = 0.5

    def __init__(self, amount: float, trials: Sequence[Trial]) -> None:
        self.total, self.committed = amount, total(trials, _cost)

    def epochs_for(self, amount: float, teachers: int = 0) -> int:
        # Thirds are not exact as floats.
        return max(0, math.floor(amount / cost_in_epochs(1, teachers) + 1e-6))


class _Hours(Account):
    """A budget in GPU hours, planned by the pace of the longest trial so far.

    That pace includes a start-up, so a longer trial takes less than it predicts. A shorter one is
    taken to last no less than the quickest so far. Each is planned as if it had its GPU to itself.
    """

    def __init__(self, amount: float, trials: Sequence[Trial]) -> None:
        self._pace = self._least = self._longest = 0.0
        if longest := _longest(trials):
            self._longest = longest.epochs
            self._least = _hours_used(ranked(_timed(trials), _hours_used)[0])
            self._pace = max(_hours_used(longest), 1e-7) / float(_cost(longest))
        self.total, self.knows_the_pace = amount, bool(longest)
        self.committed = _gpu_hours(trials) + sum(map(self._to_come, unfinished(trials)))
        rest = self.epochs_for(self.left)
        self.awaits_a_better_pace = self.safely(rest) < rest and any(
            work.is_active and work.epochs > self._longest for work in unfinished(trials)
        )

    def epochs_for(self, amount: float, teachers: int = 0) -> int:
        if amount <= self._least / _SLACK:
            return 0
        if not self._pace:
            return 1  # to measure it
        return int(_SLACK * amount / self._pace / cost_in_epochs(1, teachers))

    def safely(self, epochs: int) -> int:
        # A short trial's pace is mostly its start-up, and would leave much of the budget unspent.
        return epochs // _STEP if epochs > 2 * _STEP * max(1, self._longest) else epochs

    @property
    def gpu_seconds_left(self) -> float:
        return self.left * _HOUR

    @property
    def is_spent(self) -> bool:
        return super().is_spent or self.left < _NOT_WORTH_A_TRIAL * self.total

    def _to_come(self, work: Trial) -> float:
        return max(self._least, self._pace * float(_cost(work))) / _SLACK


def _budget(state: StudyState) -> Budget:
    assert state.spec.budget
    return state.spec.budget


def _spent_hours(state: StudyState) -> float:
    return max(state.held_seconds / _HOUR, _gpu_hours(state.trials, state.now))


def _cost(work: Trial) -> Fraction:
    return cost_in_epochs(work.billed_epochs, len(work.assignment.teachers))


def _longest(trials: Sequence[Trial]) -> Trial | None:
    return next(reversed(ranked(_timed(trials), _cost)), None)


def _timed(trials: Sequence[Trial]) -> Sequence[Trial]:
    return where(trials, lambda work: work.succeeded and not work.assignment.is_baseline)


def _seconds_per_epoch(trials: Sequence[Trial]) -> float:
    """Return the pace of the longest trial without spare nodes, or 0 until one has succeeded."""
    longest = _longest(where(trials, lambda work: not work.max_nodes))
    return _seconds(longest) / _cost(longest) if longest else 0


def _seconds(work: Trial) -> float:
    """Return the time of the attempts that led to the trial's result."""
    own = (work.outcome and work.outcome.seconds) or 0
    return max(own, (work.attempt.seconds or 0) + limits.inherited_seconds(work))


def _hours_used(work: Trial) -> float:
    """Return the GPU hours that the trial would have taken with its GPUs to itself."""
    return limits.gpu_seconds(work, _seconds(work)) / (work.attempt.share or 1) / _HOUR


def _gpu_hours(trials: Sequence[Trial], now: datetime | None = None) -> float:
    """Return the GPU hours of all ended attempts and, with `now`, of the running ones."""
    pace = _seconds_per_epoch(trials)
    uncertain = where(trials, lambda work: not _is_certain(work))
    certain = total(where(trials, _is_certain), _hours)
    return certain + sum(_hours(work, pace, now) for work in uncertain)


def _is_certain(work: Trial) -> bool:
    """Whether the trial's hours depend on neither the pace nor the clock."""
    return all(each.seconds is not None or not each.running_since for each in work.attempts)


def _hours(work: Trial, pace: float = 0, now: datetime | None = None) -> float:
    def seconds(attempt: Attempt) -> float:
        since, until = attempt.running_since, attempt.ended_at or now
        if attempt.seconds is not None or not (since and until):
            return attempt.seconds or 0
        span = max(0, (until - since).total_seconds())
        if not attempt.fault or attempt.fault.reason == reasons.STALLED:
            return span
        # It vanished, perhaps long before anybody looked, so its epochs set a bound.
        epochs = attempt.epoch + 1 if attempt.epoch else work.assignment.training.epochs
        return min(span, pace * cost_in_epochs(epochs, len(work.assignment.teachers)))

    observed = sum(seconds(attempt) * attempt.own_gpus for attempt in work.attempts)
    stated = limits.gpu_seconds(work, _seconds(work)) if work.outcome else 0
    return max(observed, stated) / _HOUR
