"""Decides which backbones and input sizes are probed: the cheapest first, as the budget allows."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from boss_core.programs.recipe.assignments import ProbeBudget
from boss_trainer.data.input_size import USUAL_SIDE

_PASSES_PER_EPOCH = 3
# A budget of this many passes goes to probes alone, as it buys too little fine-tuning.
_LEAST_PASSES = 6
_SHARE = 1 / 3  # of a larger budget
_SLACK = 0.8  # the share of the seconds that is planned. The rest is for fits and the export


class Entry(NamedTuple):
    models: tuple[str, ...]
    """The networks whose features one head reads."""
    side: int

    @property
    def title(self) -> str:
        return " + ".join(self.models)

    def apart(self) -> list["Entry"]:
        return [Entry((model,), self.side) for model in self.models]


class Allowance:
    """What probes may spend, in passes of a reference network over all images."""

    def __init__(self, budget: ProbeBudget, clock: Callable[[], float] = time.monotonic) -> None:
        self._budget, self._clock, self._started = budget, clock, clock()
        self.spent = 0.0
        self.pace = 1e-9
        """The seconds that a pass takes, by the latest measurement."""

    def record(self, passes: float, seconds: float) -> None:
        self.spent += passes
        if passes:
            self.pace = max(seconds / passes, 1e-9)

    @property
    def left(self) -> float:
        seconds = self._budget.seconds or math.inf
        whole = min(_PASSES_PER_EPOCH * (self._budget.epochs or math.inf), seconds / self.pace)
        in_time = (_SLACK * seconds - (self._clock() - self._started)) / self.pace
        return min(min(whole, max(_LEAST_PASSES, _SHARE * whole)) - self.spent, in_time)

    @property
    def epochs(self) -> int:
        """What has been spent, in whole epochs."""
        return max(1, math.ceil(self.spent / _PASSES_PER_EPOCH - 1e-9))

    def epoch_seconds(self, passes: float) -> float:
        """Estimate an epoch of training a network whose own pass costs that much."""
        return _PASSES_PER_EPOCH * passes * self.pace


class Result(Protocol):
    entry: Entry


ResultT = TypeVar("ResultT", bound=Result)


class Race(NamedTuple, Generic[ResultT]):
    probe: Callable[[Entry], ResultT | None]
    """Gives None for an entry that is too costly, or cannot be had."""
    beats: Callable[[ResultT, ResultT], bool]

    def run(self, first: ResultT, models: Sequence[str], sides: Sequence[int]) -> ResultT:
        """Enlarge the input up to the usual size, then try the other models, then enlarge it more.

        Enlarging stops as soon as it gains nothing. Each model is tried alone and then beside the
        leader, which costs little, as the features of both are at hand.
        """
        leader = self._enlarged(first, [side for side in sides if side <= USUAL_SIDE])
        for model in models:
            side, leading = leader.entry.side, leader.entry.models
            if model not in first.entry.models and (alone := self.probe(Entry((model,), side))):
                leader = alone if self.beats(alone, leader) else leader
                leader = self._better(leader, Entry((*leading, model), side))
        return self._enlarged(leader, sides) if leader.entry.side >= USUAL_SIDE else leader

    def _enlarged(self, leader: ResultT, sides: Sequence[int]) -> ResultT:
        for side in [side for side in sides if side > leader.entry.side]:
            leader = self._better(leader, leader.entry._replace(side=side))
            if leader.entry.side < side:
                break
        return leader

    def _better(self, leader: ResultT, entry: Entry) -> ResultT:
        rival = self.probe(entry)
        return rival if rival and self.beats(rival, leader) else leader
