"""A multilayer perceptron in NumPy, for images or for the next character of a text."""

import itertools
import math
from pathlib import Path

import numpy as np

from benchmarks.workloads import Values, splits

EPOCH = 3000  # examples
ALPHABET = 48


class Network:
    """Scores accuracy on images, and the log likelihood on text."""

    def __init__(
        self, file: Path, values: Values, seed: int, weights: list[np.ndarray] | None
    ) -> None:
        self.data, self.values, self.steps = splits.read(file, seed), values, 0
        # A warm start must not see its student's batches again.
        self.random = np.random.default_rng([seed, int(abs(weights[0]).sum()) if weights else 0])
        x, y = self.data["train"]
        self.is_text = x.dtype == np.uint8
        hidden = [values["width"]] * values.get("layers", 1)
        sizes = [self.inputs(x[:1]).shape[1], *hidden, ALPHABET if self.is_text else y.max() + 1]
        self.tensors = [tensor.copy() for tensor in weights or []]
        for inputs, outputs in itertools.pairwise([] if weights else sizes):
            matrix = self.random.standard_normal((inputs, outputs), "f") / math.sqrt(inputs)
            self.tensors += [matrix, np.zeros(outputs, "f")]
        self.means = [np.zeros_like(tensor) for tensor in self.tensors]
        self.squares = [np.zeros_like(tensor) for tensor in self.tensors]

    def inputs(self, x: np.ndarray) -> np.ndarray:
        return _EMBEDDING[x].reshape(len(x), -1) if self.is_text else x

    def weights(self) -> list[np.ndarray]:
        return [tensor.copy() for tensor in self.tensors]

    @np.errstate(all="ignore")
    def score(self, split: str) -> float:
        x, y = self.data[split]
        logits = self.forward(self.inputs(x), dropout=0)[-1]
        if not np.isfinite(logits).all():
            return math.nan
        if self.is_text:
            chances = _softmax(logits)[np.arange(len(y)), y]
            return splits.POINTS_PER_NAT * float(np.log(chances + 1e-12).mean())
        return 100 * float((logits.argmax(1) == y).mean())

    @np.errstate(all="ignore")
    def train_an_epoch(self, epoch: int, epochs: int) -> None:
        x, y = self.data["train"]
        rows = self.random.choice(len(y), EPOCH, replace=False)
        x, y, size = self.inputs(x[rows]), y[rows], self.values["batch"]
        for start in range(0, EPOCH - size + 1, size):
            self.steps += 1
            rate = self.values["lr"] * self.schedule((epoch + start / EPOCH) / epochs)
            gradients = self.gradients(x[start : start + size], y[start : start + size])
            for index, gradient in enumerate(gradients):
                self.tensors[index] -= rate * self.direction(index, gradient)

    def forward(self, x: np.ndarray, dropout: float) -> list[np.ndarray]:
        layers = [x]
        for matrix, bias in zip(self.tensors[:-2:2], self.tensors[1:-2:2], strict=True):
            layers.append(np.maximum(layers[-1] @ matrix + bias, 0))
            if dropout:
                layers[-1] *= self.random.random(layers[-1].shape, "f") >= dropout
                layers[-1] /= 1 - dropout
        return [*layers, layers[-1] @ self.tensors[-2] + self.tensors[-1]]

    def gradients(self, x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        *layers, logits = self.forward(x, dropout := self.values["dropout"])
        error = _softmax(logits)
        error[np.arange(len(y)), y] -= 1
        error /= len(y)
        found: list[np.ndarray] = []
        for layer, matrix in zip(layers[::-1], self.tensors[-2::-2], strict=True):
            found[:0] = [layer.T @ error + self.values["decay"] * matrix, error.sum(0)]
            if layer is not x:
                error = error @ matrix.T * (layer > 0) / (1 - dropout)
        return found

    def schedule(self, progress: float) -> float:
        return (1 + math.cos(math.pi * progress)) / 2

    def direction(self, index: int, gradient: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class CosineSgd(Network):
    def direction(self, index: int, gradient: np.ndarray) -> np.ndarray:
        self.means[index] *= self.values["momentum"]
        self.means[index] += gradient
        return self.means[index]


class CosineAdam(Network):
    def direction(self, index: int, gradient: np.ndarray) -> np.ndarray:
        gradient += 1e-12  # subnormal numbers are slow
        self.means[index] += 0.1 * (gradient - self.means[index])
        self.squares[index] += 0.01 * (gradient * gradient - self.squares[index])
        unbiased = math.sqrt(1 - 0.99**self.steps) / (1 - 0.9**self.steps)
        step: np.ndarray = unbiased * self.means[index] / (np.sqrt(self.squares[index]) + 1e-8)
        return step


class ConstantAdam(CosineAdam):
    def schedule(self, progress: float) -> float:
        return 1


_EMBEDDING = np.random.default_rng(0).standard_normal((ALPHABET, 12), "f")


def _softmax(logits: np.ndarray) -> np.ndarray:
    powers: np.ndarray = np.exp(np.maximum(logits - logits.max(1, keepdims=True), -40))
    powers /= powers.sum(1, keepdims=True)
    return powers
