"""Spreads the values of a parameter over the interval from 0 to 1."""

import math
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution


class UnitScale:
    """Maps a distribution to [0, 1]. Each integer or sorted choice gets an interval of its own."""

    def __init__(self, distribution: BaseDistribution) -> None:
        self._choices: list[Any] = []
        if isinstance(distribution, CategoricalDistribution):
            self._choices = sorted({*distribution.choices})
            distribution = IntDistribution(0, len(self._choices) - 1)
        self._low, self._high = distribution.low, distribution.high  # type: ignore[attr-defined]
        self._is_log: bool = distribution.log  # type: ignore[attr-defined]
        self._is_whole = isinstance(distribution, IntDistribution)
        self.value_count: float = self._high - self._low + 1 if self._is_whole else math.inf
        margin = 0.5 if self._is_whole else 0
        self._start = self._warped(self._low - margin)
        self._length = self._warped(self._high + margin) - self._start

    def to_unit(self, value: Any) -> float:
        position = self._choices.index(value) if self._choices else value
        return min(max((self._warped(position) - self._start) / self._length, 0), 1)

    def from_unit(self, unit: float) -> Any:
        position = self._start + unit * self._length
        position = math.exp(position) if self._is_log else position
        position = min(max(round(position) if self._is_whole else position, self._low), self._high)
        return self._choices[int(position)] if self._choices else position

    def nearest(self, value: Any, count: int) -> list[Any]:
        """Return at least `count` values, if there are that many, the nearest first."""
        position = self._choices.index(value) if self._choices else value
        places = range(max(self._low, position - count), min(self._high, position + count) + 1)
        ordered = sorted(places, key=lambda other: abs(other - position))
        return [self._choices[other] for other in ordered] if self._choices else ordered

    def _warped(self, value: float) -> float:
        return math.log(value) if self._is_log else value
