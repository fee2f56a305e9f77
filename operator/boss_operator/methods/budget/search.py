"""What a budget's trials have shown so far. All of it is worked out anew from the ledger."""

import math
from collections.abc import Sequence
from functools import cached_property

from boss_core.api.metric import Metric
from boss_core.api.parameters import ParameterValues
from boss_operator.ledger.indexes import ended, ranked, unfinished, where
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget import curves, spending
from boss_operator.methods.shared import parameters
from boss_operator.methods.shared.base import StudyState
from boss_operator.methods.shared.parents import Parents
from boss_operator.samplers.space import axes_of, middle

_BEST, _LATEST = 50, 50  # the trials that decide, so that a large study is no slower
_LONG = 0.1  # of the budget


class Search:
    def __init__(self, state: StudyState) -> None:
        self.spec, self.metric, self.all_trials = state.spec, state.spec.metric, state.trials
        self.trials = where(state.trials, lambda work: not work.assignment.is_baseline)
        self.account = spending.account(state)
        self.space = parameters.space_of(state.spec, Parents())
        self._depths: dict[int, int] = {}  # as the best trials share a long line of ancestors

    @cached_property
    def varying(self) -> list[str]:
        return [name for name, axis in axes_of(self.space).items() if not axis.sampled.single()]

    @cached_property
    def ranking(self) -> Sequence[Trial]:
        """The trials that have a score or a curve, the one with the best outlook first."""
        return ranked(where(ended(self.trials), _has_an_outlook), _minus_outlook, self.metric)

    @cached_property
    def relevant(self) -> list[Trial]:
        """The best trials, the latest and those that are running, in their order."""
        found = [
            *self.ranking[:_BEST],
            *self.trials[-_LATEST:],
            *unfinished(self.trials)[:_LATEST],
        ]
        by_number = {w.trial: w for w in found if w.score is not None or not w.stopped}
        return [by_number[number] for number in sorted(by_number)]

    def outlook(self, work: Trial) -> float | None:
        """Return minus infinity for a trial that gave nothing, and None for one that runs."""
        if _has_an_outlook(work):
            return curves.outlook(work, self.metric)
        return -math.inf if work.outcome else None

    def depth(self, work: Trial | None) -> int:
        """Return the epochs that the trial's network has had, with those of its ancestors."""
        line = []
        while work and work.trial not in self._depths:
            line.append(work)
            work = self.student_of(work)
        epochs = self._depths[work.trial] if work else 0
        for each in reversed(line):
            self._depths[each.trial] = epochs = epochs + each.epochs
        return epochs

    def student_of(self, work: Trial) -> Trial | None:
        student = work.assignment.own_student
        return self.all_trials[student.trial] if student else None

    @cached_property
    def noise(self) -> float:
        """How far a good trial's score may be off by chance."""
        return max((curves.noise(work, self.metric) for work in self.ranking[:3]), default=0)

    @cached_property
    def enough_epochs(self) -> int | None:
        """The epochs that the best network needed, if twice as many are known to gain nothing."""
        if not self.ranking:
            return None
        best = self.ranking[0]
        needed = self.depth(self.student_of(best)) + max(1, curves.peak(best, self.metric))
        # A lucky short trial often beats a few middling ones, so only a long one is evidence.
        long = min(self.cap(teachers=0), _LONG * self.account.epochs_for(self.account.total))
        tried = (w for w in self.ranking[:_BEST] if w.assignment.training.epochs >= long)
        return needed if any(self.depth(work) >= 2 * needed for work in tried) else None

    def cap(self, teachers: int) -> int:
        """Return the most epochs that training.epochs and the timeout allow a trial."""
        timeout = self.spec.trials.timeout_seconds
        in_time = spending.epochs_within(timeout, self.trials, teachers) if timeout else math.inf
        return int(min(self.spec.program.training.epochs, in_time))

    @property
    def index_in_first(self) -> int:
        """The next trial's index in trials.first. The one that measured the pace runs again."""
        return len(self.trials) - self._timed_trials

    @property
    def is_given(self) -> bool:
        """Whether the next trial is one of trials.first."""
        return self.index_in_first < len(self.spec.trials.first or [])

    @property
    def prior(self) -> ParameterValues:
        """The values that are known to be good: the defaults', or the user's best guess."""
        return parameters.given(self.spec, self.space, 0)

    @property
    def has_a_known_point(self) -> bool:
        """Whether every parameter has a value that is known to be good."""
        prior = self.prior
        point = middle(self.space) | prior  # a condition may name a parameter with one value
        return all(
            name in prior or not self.space[name].applies_to(point) for name in self.varying
        )

    @property
    def known_trial(self) -> Trial | None:
        """The trial that first tried the known point."""
        index = self._timed_trials
        found = self.trials[index : index + 1] if self.has_a_known_point else []
        return next(iter(found), None)

    @property
    def _timed_trials(self) -> int:
        assert self.spec.budget
        return bool(self.spec.budget.gpu_hours and self.trials and self.trials[0].succeeded)


def _has_an_outlook(work: Trial) -> bool:
    outcome = work.outcome
    if outcome and outcome.reason == "Unpromising" and outcome.scores:
        return True
    return work.score is not None


def _minus_outlook(work: Trial, metric: Metric) -> float:
    return -curves.outlook(work, metric)
