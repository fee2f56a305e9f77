"""The progress of an AugSearch's runs, and the policy that each has chosen."""

import heapq
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from boss_core.api.augsearch import AugSearchSpec
from boss_core.api.parameters import ParameterValues
from boss_core.api.policy import Policy, SubPolicies
from boss_core.programs.recipe.assignments import Train
from boss_operator.ledger.records import Trial
from boss_operator.reconcile import limits
from boss_operator.reconcile.method import State

Contender = Literal["Searched", "NoPolicy", "TrivialAugment"]


class AugTrial(Trial):
    assignment: Train
    run: int | None = None
    encoding: ParameterValues | None = None
    """The policy as the sampler sees it."""
    confirms: int | None = None
    """The trial whose policy this one tries again."""
    contender: Contender | None = None


SearchState = State[AugSearchSpec, AugTrial]


@dataclass
class Run:
    spec: AugSearchSpec
    number: int
    stopping: bool
    """Whether it must choose by the trials that it has."""
    trials: list[AugTrial] = field(default_factory=list)
    repeats: defaultdict[int, list[AugTrial]] = field(default_factory=lambda: defaultdict(list))
    """The confirmation trials, by the trial that they repeat."""

    @property
    def unfinished(self) -> int:
        return sum(work.outcome is None for work in self.trials)

    @cached_property
    def is_exhausted(self) -> bool:
        if self.stopping or len(self.trials) >= self.spec.trials.per_run:
            return True
        guided = self.trials[self.spec.trials.initial or 0 :]
        return bool(limits.goal(self.spec, self.trials, guided))

    @property
    def searched(self) -> bool:
        return self.is_exhausted and not self.unfinished

    @property
    def decided(self) -> bool:
        repeats = [work for works in self.repeats.values() for work in works]
        return self.searched and not self.unconfirmed() and all(w.outcome for w in repeats)

    def leaders(self) -> list[AugTrial]:
        """Return the best trials, best first. Of two equal scores the earlier trial leads."""
        count = self.spec.confirmation.leaders if self.spec.confirmation else 1
        scored = (work for work in self.trials if work.succeeded)
        return heapq.nlargest(count, scored, key=lambda work: self._merit(work.score))

    def unconfirmed(self) -> list[AugTrial]:
        """Return the leaders that are due to be trained again."""
        if self.stopping or not (self.spec.confirmation and self.searched):
            return []
        seeds = self.spec.confirmation.seeds
        return [work for work in self.leaders() if len(self.repeats[work.trial]) < seeds]

    def choice(self) -> AugTrial | None:
        """Return the best leader, by its repeats alone: its first score was partly luck."""
        leaders = self.leaders()
        if not self.decided:
            return leaders[0] if leaders else None

        def rank(leader: AugTrial) -> tuple[int, float]:
            outcomes = (work.outcome for work in self.repeats[leader.trial] if work.outcome)
            diverged = sum(outcome.state == "Pruned" for outcome in outcomes)
            return -diverged, self._merit(self.confirmed_score(leader))

        return max(leaders, key=rank, default=None)

    def confirmed_score(self, leader: AugTrial) -> float | None:
        scores = [work.score for work in self.repeats[leader.trial] if work.score is not None]
        return statistics.mean(scores) if scores else None  # fmean can overflow

    def _merit(self, score: float | None) -> float:
        return float("-inf") if score is None else self.spec.metric.merit(score)


def runs_of(state: SearchState) -> list[Run]:
    runs = [Run(state.spec, number, state.stopping) for number in range(state.spec.runs)]
    for work in state.trials:
        if work.run is not None and not (work.stopped and work.stage == "Confirmation"):
            run = runs[work.run]
            (run.trials if work.confirms is None else run.repeats[work.confirms]).append(work)
    return runs


def pooled_policy(runs: Sequence[Run]) -> Policy | None:
    """Return the policies of all runs that have one, or None until every run has decided."""
    if not all(run.decided for run in runs):
        return None
    pooled = [sub for run in runs if (work := run.choice()) for sub in sub_policies_of(work)]
    return Policy(sub_policies=pooled) if pooled else None


def sub_policies_of(work: AugTrial) -> SubPolicies:
    source = work.assignment.training.augmentation.policy
    assert source
    assert source.sub_policies
    return source.sub_policies
