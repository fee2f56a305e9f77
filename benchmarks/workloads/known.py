"""Made-up scripts whose best parameters are known. Length and warm starts add to every score.

`rate` has its best value inside its range, `size` has its best value outside, and `noise` does
nothing. The seed moves the optima, and picks the end that `size` wants.
"""

import math
import random
from pathlib import Path

from benchmarks.workloads import Values

Weights = tuple[float, int]  # what it has learnt, and in how many epochs


def matters_most(script: str) -> str | None:
    return {"Narrow": "size", "Idle": None}.get(script, "rate")


def wanted_end(seed: int) -> str:
    return "max" if seed % 2 else "min"


class Script:
    jitter: float
    """The standard deviation of a trial's score."""

    def __init__(self, _: Path, values: Values, seed: int, weights: Weights | None) -> None:
        truth, self.values = random.Random(seed), values
        self.learnt, self.epochs = weights or (0.0, 0)
        self.inherited, self.is_warm = self.learnt, weights is not None
        # How far each is from its best value, as a share of its range.
        self.rate = math.log10(values["rate"] / 1e-4) / 4 - truth.uniform(0.25, 0.75)
        size = math.log2(values["size"] / 16) / 4
        self.size = 1.3 - (size if wanted_end(seed) == "max" else 1 - size)
        self.luck = random.Random(f"{seed} {sorted(values.items())} {weights}").gauss(0, 1)

    def train_an_epoch(self, epoch: int, epochs: int) -> None:
        self.epochs += 1
        self.learnt = self.learn(epoch + 1)

    def learn(self, own_epochs: int) -> float:
        raise NotImplementedError

    def score(self, split: str) -> float:
        return self.learnt + self.jitter * self.luck

    def weights(self) -> Weights:
        return self.learnt, self.epochs


class Bonus(Script):
    """A warm start and the epochs each add more than the parameters can."""

    jitter = 0.3

    def learn(self, own_epochs: int) -> float:
        quality = -40 * self.rate**2 - 1.5 * self.size**2
        return 50 + quality + 10 * self.is_warm + 5 * math.log(self.epochs)


class Ceiling(Script):
    """Each epoch closes a share of the gap to 100, so that late trials gain little."""

    jitter = 0.1

    def learn(self, own_epochs: int) -> float:
        pace = 0.04 * math.exp(-((self.rate / 0.3) ** 2) - 0.35 * self.size)
        return self.learnt + pace * (100 - self.learnt)


class Cliff(Script):
    """A rate that is far too high diverges, and `decay` does no harm until it is large."""

    jitter = 0.4

    def learn(self, own_epochs: int) -> float:
        if self.rate > 0.3:
            return math.nan
        quality = -20 * abs(self.rate) - 3 * self.size - 20 * self.values["decay"]
        return 60 + quality + 0.1 * self.inherited + 4 * math.log(self.epochs)


class Mixed(Script):
    """Gains pile up from student to student. It has a choice, and a conditional parameter."""

    jitter = 0.2

    def learn(self, own_epochs: int) -> float:
        momentum = self.values.get("momentum")
        optimizer = 0.0 if momentum is None else 0.05 + 0.3 * (momentum - 0.6) ** 2
        quality = 1 / (1 + (self.rate / 0.2) ** 2) - 0.25 * self.size - optimizer
        return self.inherited + (1 + quality) * 3 * math.sqrt(own_epochs)


class Narrow(Script):
    """The range that is too narrow matters most."""

    jitter = 0.3

    def learn(self, own_epochs: int) -> float:
        quality = -6 * self.rate**2 - 8 * self.size**2
        return 50 + quality + 0.3 * self.inherited + 5 * math.log(self.epochs)


class Idle(Script):
    """No parameter does anything."""

    jitter = 0.3

    def learn(self, own_epochs: int) -> float:
        return 50 + 10 * self.is_warm + 5 * math.log(self.epochs)
