"""The loss and the metrics of a network whose one output is a standardised value."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional

from boss_core.programs.recipe.model_card import OutputScale
from boss_trainer.tasks.head import HeadTask, check_shapes, collected
from boss_trainer.tasks.regression.labeling import deciles
from boss_trial.errors import UnscorableError

_QUADRATIC_WITHIN = 0.25  # standard deviations, so that the absolute error is smooth


class Regression(HeadTask):
    """Targets and scores are in the user's unit, in double precision."""

    gives_probabilities = False

    def __init__(self, metric: str, scale: OutputScale) -> None:
        self._metric = metric
        [self._mean], self._deviation = scale.offset, scale.scale

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        check_shapes(outputs, targets)
        standardised = ((targets - self._mean) / self._deviation).to(outputs)
        if self._metric == "mae":
            return functional.smooth_l1_loss(outputs, standardised, beta=_QUADRATIC_WITHIN)
        return functional.mse_loss(outputs, standardised) / 2

    def split_loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return self.loss(outputs, targets)

    def predictions(self, outputs: Tensor) -> Tensor:
        return outputs.double() * self._deviation + self._mean

    def strata(self, targets: Tensor) -> Tensor:
        return torch.from_numpy(deciles(targets.cpu().numpy()))

    def score(self, batches: Iterable[tuple[Tensor, Tensor]]) -> float:
        outputs, targets = collected(batches)
        check_shapes(outputs, targets)
        if (score := measure(self._metric, self.predictions(outputs), targets)) is None:
            raise UnscorableError("r2 needs different values in the split that it scores.")
        return score


def measure(metric: str, values: Tensor, targets: Tensor) -> float | None:
    """Return the metric, or None for the r2 of targets that are all the same."""
    errors = values - targets
    if metric == "mae":
        return errors.abs().mean().item()
    if metric == "rmse":
        return errors.square().mean().sqrt().item()
    if targets.min() == targets.max():
        return None
    return 1 - (errors.square().mean() / targets.var(correction=0)).item()


def standard_error(metric: str, score: float, count: int) -> float:
    """Return the error of a score, were the images' errors normally distributed."""
    if metric == "r2":
        return (1 - score) * math.sqrt(2 / count)
    return score * math.sqrt((math.pi / 2 - 1 if metric == "mae" else 0.5) / count)


def baseline_score(metric: str, targets: Tensor) -> float | None:
    """Return the score of the best value that is the same for every image."""
    return measure(metric, targets.median() if metric == "mae" else targets.mean(), targets)
