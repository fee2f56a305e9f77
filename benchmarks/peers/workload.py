"""The training function of the peers on an untuned workload, taken one epoch at a time."""

import math
from pathlib import Path
from typing import Any

from benchmarks.workloads import Values, Workload


class Gym:
    """A workload, and the best epoch that any model has had on it."""

    def __init__(self, workload: Workload, data: Path, seed: int) -> None:
        self.workload, self.data, self.seed = workload, data, seed
        self.epochs = 0
        self.best_score = -math.inf
        self._best: tuple[Values, Any] = {}, None

    def start(self, trial: int, values: Values, epochs: int, source: Any = None) -> "Model":
        return Model(self, values, epochs, source)

    def note(self, model: "Model", score: float) -> None:
        self.epochs += 1
        if score > self.best_score:
            self.best_score, self._best = score, (model.values, model.learner.weights())

    def test_score(self) -> float:
        values, weights = self._best
        return self.workload.start(self.data, values, self.seed, weights).score("test")


class Model:
    """A model whose schedule lasts `epochs`. With a `source`, it continues from that one."""

    def __init__(self, gym: Gym, values: Values, epochs: int, source: "Model | None") -> None:
        ranges = gym.workload.parameters
        shape = [name for name in ranges if source and ranges[name].get("shapesNetwork")]
        self.values: Values = values | {name: source.values[name] for name in shape if source}
        self.epoch: int = source.epoch if source else 0
        weights = source.learner.weights() if source else None
        self.learner = gym.workload.start(gym.data, self.values, gym.seed, weights)
        self._gym, self._epochs = gym, epochs

    def train_an_epoch(self) -> float:
        """Return the score, which is very low if the model has diverged."""
        self.learner.train_an_epoch(self.epoch, self._epochs)
        self.epoch += 1
        self._gym.note(self, score := self.learner.score("validation"))
        return score if math.isfinite(score) else -1e6
