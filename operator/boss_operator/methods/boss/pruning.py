"""Compares a trial's learning curve with those of the other trials of its stage.

Optuna's pruners keep their state in the trials that a worker reports to. These keep none.
"""

import bisect
import math
import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from boss_core.api.bossstudy import BossStudySpec, Pruner
from boss_core.api.kind import BEHIND
from boss_core.api.metric import Metric
from boss_operator.ledger.indexes import ended, ranked, succeeded, unfinished, where
from boss_operator.ledger.records import Trial
from boss_operator.reconcile.method import Curves

MEDIAN_STARTUP_TRIALS = 5
REDUCTION = 3


@dataclass(frozen=True)
class CurvePruner:
    """The median and Hyperband pruners."""

    spec: BossStudySpec
    settings: Pruner

    reason: ClassVar[str] = BEHIND
    counts_epochs: ClassVar[bool] = False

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
        metric, own = self.spec.metric, live[work.trial]
        peers = where(trials, lambda other, stage: other.stage == stage, work.stage)
        if self.settings.name == "median":
            past = _by_merit(succeeded(peers), metric, epoch)
            if len(past) < MEDIAN_STARTUP_TRIALS:
                return False
            middle = (_merit(past[i], metric, epoch) for i in (len(past) // 2, ~(len(past) // 2)))
            return max(map(metric.merit, own[:epoch])) < statistics.median(middle)
        past, merit = _by_merit(ended(peers), metric, epoch), metric.merit(own[epoch - 1])
        curves = (live.get(peer.trial, []) for peer in unfinished(peers) if peer is not work)
        running = [metric.merit(curve[epoch - 1]) for curve in curves if len(curve) >= epoch]
        behind = bisect.bisect_right(past, merit, key=lambda peer: _merit(peer, metric, epoch))
        ahead = len(past) - behind + sum(rival > merit for rival in running)
        count = len(past) + len(running) + 1
        return count >= REDUCTION and ahead >= count // REDUCTION


def _by_merit(trials: Sequence[Trial], metric: Metric, epoch: int) -> Sequence[Trial]:
    """Return the ended trials that reached the epoch, the worst at that epoch first."""
    reached = where(trials, lambda work, epoch: len(_curve(work)) >= epoch, epoch)
    return ranked(reached, _merit, metric, epoch)


def _merit(work: Trial, metric: Metric, epoch: int) -> float:
    return metric.merit(_curve(work)[epoch - 1])


def _curve(work: Trial) -> list[float]:
    return (work.outcome and work.outcome.scores) or []


def _rungs(first: int, last: int) -> list[int]:
    return [first, *_rungs(first * REDUCTION, last)] if first < last else []


def _bracket(trial: int, rungs: list[int]) -> int:
    """Return how many rungs the trial skips. Each bracket gets an equal share of the epochs."""
    count = len(rungs) + 1
    sizes = [math.ceil(count * REDUCTION**left / (left + 1)) for left in reversed(range(count))]
    return random.Random(trial).choices(range(count), sizes)[0]
