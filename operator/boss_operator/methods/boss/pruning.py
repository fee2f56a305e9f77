"""Compares a trial's learning curve with those of the other trials of its stage.

Optuna's pruners keep their state in the trials that a worker reports to. These keep none.
"""

import math
import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from boss_core.api.bossstudy import BossStudySpec, Pruner
from boss_operator.ledger.records import Trial
from boss_operator.reconcile.method import Curves

MEDIAN_STARTUP_TRIALS = 5
REDUCTION = 3


@dataclass(frozen=True)
class CurvePruner:
    """The median and Hyperband pruners."""

    spec: BossStudySpec
    settings: Pruner

    def epoch_to_judge(self, trial: int, finished_epochs: int) -> int | None:
        program = self.spec.program
        last = program.training.epochs
        first = self.settings.min_epochs or (
            max(1, last // REDUCTION**2) if program.traits.takes_epochs else 1
        )
        if finished_epochs >= last:
            return None
        if self.settings.name == "median":
            return finished_epochs if finished_epochs >= first else None
        rungs = _rungs(first, last)
        own = rungs[_bracket(trial, rungs) :]
        return max((rung for rung in own if rung <= finished_epochs), default=None)

    def is_behind(self, work: Trial, epoch: int, trials: Sequence[Trial], live: Curves) -> bool:
        merit, own = self.spec.metric.merit, live[work.trial]
        peers = [other for other in trials if other.stage == work.stage and other is not work]
        if self.settings.name == "median":
            peers = [other for other in peers if other.succeeded]
        curves = (peer.outcome.scores if peer.outcome else live.get(peer.trial) for peer in peers)
        rivals = [merit(curve[epoch - 1]) for curve in curves if curve and len(curve) >= epoch]
        if self.settings.name == "median":
            enough = len(rivals) >= MEDIAN_STARTUP_TRIALS
            return enough and max(map(merit, own[:epoch])) < statistics.median(rivals)
        ahead = sum(rival > merit(own[epoch - 1]) for rival in rivals)
        return len(rivals) + 1 >= REDUCTION and ahead >= (len(rivals) + 1) // REDUCTION


def _rungs(first: int, last: int) -> list[int]:
    return [first, *_rungs(first * REDUCTION, last)] if first < last else []


def _bracket(trial: int, rungs: list[int]) -> int:
    """Return how many rungs the trial skips. Each bracket gets an equal share of the epochs."""
    count = len(rungs) + 1
    sizes = [math.ceil(count * REDUCTION**left / (left + 1)) for left in reversed(range(count))]
    return random.Random(trial).choices(range(count), sizes)[0]
