"""LightGBM on two classes. An epoch is one round, and the score is the log likelihood."""

from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np

from benchmarks.workloads import Values, splits

_FIXED = {"objective": "binary", "bagging_freq": 1, "max_bin": 31, "num_threads": 1, "verbose": -1}


class Stage(NamedTuple):
    """The first rounds of a booster. A warm start adds a stage."""

    booster: lightgbm.Booster
    rounds: int


class Trees:
    def __init__(self, file: Path, values: Values, seed: int, weights: list[Stage] | None) -> None:
        self.data, self.earlier = splits.read(file, seed), weights or []
        train, validation = (
            lightgbm.Dataset(x, y, init_score=_logits(self.earlier, x))
            for x, y in (self.data["train"], self.data["validation"])
        )
        self.booster = lightgbm.Booster(_FIXED | values | {"seed": seed}, train)
        self.booster.add_valid(validation.set_reference(train), "validation")

    def train_an_epoch(self, epoch: int, epochs: int) -> None:
        self.booster.update()

    def weights(self) -> list[Stage]:
        return [*self.earlier, Stage(self.booster, self.booster.current_iteration())]

    def score(self, split: str) -> float:
        if split == "validation":
            return -splits.POINTS_PER_NAT * float(self.booster.eval_valid()[0][2])
        x, y = self.data[split]
        losses = np.logaddexp(0, (1 - 2 * y) * _logits(self.weights(), x))
        return -splits.POINTS_PER_NAT * float(losses.mean())


def _logits(stages: list[Stage], x: np.ndarray) -> np.ndarray:
    parts = [
        np.asarray(booster.predict(x, num_iteration=rounds, raw_score=True, num_threads=1))
        for booster, rounds in stages
        if rounds
    ]
    return sum(parts, np.zeros(len(x)))
