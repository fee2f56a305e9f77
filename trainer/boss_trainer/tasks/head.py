"""A task whose network gives one row of outputs for each item, as a linear head does."""

from abc import abstractmethod
from collections.abc import Iterable

import torch
from torch import Tensor

from boss_trainer.tasks.base import Task
from boss_trial.errors import MisconfiguredError


class HeadTask(Task):
    """What it takes to fit, cross-validate and calibrate a head, whatever its targets are.

    `outputs` are always the network's own, shaped (N, K), before any `OutputScale`.
    """

    gives_probabilities = True
    has_a_loss_for_each_item = True

    @abstractmethod
    def split_loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Return a smooth, convex loss of a whole split, with items weighed as in training."""

    @abstractmethod
    def predictions(self, outputs: Tensor) -> Tensor:
        """Return probabilities, or values in the targets' unit."""

    @abstractmethod
    def strata(self, targets: Tensor) -> Tensor:
        """Return a number for each item, such that a fair fold has its share of each number."""


def collected(batches: Iterable[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
    """Return the outputs and the targets of all batches, on the host and in double precision."""
    outputs, targets = (torch.cat(part).cpu().double() for part in zip(*batches, strict=True))
    return outputs, targets


def check_shapes(outputs: Tensor, targets: Tensor) -> None:
    """Raise unless each target has an output, as torch would broadcast them silently."""
    if outputs.shape != targets.shape:
        raise MisconfiguredError(
            f"The model's outputs are shaped {list(outputs.shape)}, and must be shaped "
            f"{list(targets.shape)}. Name num_classes in the factory's signature, and give each "
            "image that many outputs."
        )
