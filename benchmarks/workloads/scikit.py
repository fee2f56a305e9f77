"""Two of scikit-learn's models. An epoch is one `partial_fit`, and the score is the accuracy."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import SGDClassifier
from sklearn.neural_network import MLPClassifier

from benchmarks.workloads import Values, splits


class Estimator:
    model: Any
    data: dict[str, splits.Split]

    def train_an_epoch(self, epoch: int, epochs: int) -> None:
        x, y = self.data["train"]
        self.model.partial_fit(x, y, classes=np.unique(y))

    def score(self, split: str) -> float:
        x, y = self.data[split]
        return 100 * float((self.model.predict(x) == y).mean())

    def weights(self) -> Any:
        return copy.deepcopy(self.model)


class Kernel(Estimator):
    """A linear model on random Fourier features."""

    def __init__(self, file: Path, values: Values, seed: int, weights: Any) -> None:
        self.data = dict(splits.read(file, seed))
        sampler = RBFSampler(
            gamma=values["gamma"], n_components=values["components"], random_state=seed
        )
        self.features = sampler.fit(self.data["train"].x).transform
        for name in ("train", "validation"):
            self._transform(name)
        self.model = weights or SGDClassifier(
            values["loss"],
            alpha=values["alpha_l2"],
            learning_rate="invscaling",
            eta0=values["eta0"],
            power_t=values["power_t"],
            random_state=np.random.RandomState(seed),
        )

    def score(self, split: str) -> float:
        if split == "test":
            self._transform(split)
        return super().score(split)

    def _transform(self, split: str) -> None:
        self.data[split] = self.data[split]._replace(x=self.features(self.data[split].x))


class Perceptron(Estimator):
    def __init__(self, file: Path, values: Values, seed: int, weights: Any) -> None:
        self.data = splits.read(file, seed)
        same = {k: values[k] for k in ("activation", "learning_rate_init", "batch_size", "beta_1")}
        self.model = MLPClassifier(
            [values["units"]],
            alpha=values["penalty"],
            random_state=np.random.RandomState(seed),
            **same,
        )
        if weights:
            x, y = self.data["train"]
            batch = slice(values["batch_size"])
            self.model.partial_fit(x[batch], y[batch], classes=np.unique(y))  # to build it
            self.model.coefs_ = copy.deepcopy(weights.coefs_)
            self.model.intercepts_ = copy.deepcopy(weights.intercepts_)
