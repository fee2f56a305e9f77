"""Turns a split into the batches that a network takes, on its device."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self, TypeVar

import torch
from torch import Tensor

from boss_core.api.status import StudyWarning
from boss_core.programs.recipe.model_card import OutputScale, Preprocessing
from boss_core.programs.recipe.training import Augmentation
from boss_trainer.data import Data
from boss_trainer.data.arrays import Integers

Batch = tuple[Any, Any]  # inputs and targets
SplitT = TypeVar("SplitT")


class RawBatch(NamedTuple):
    """A batch before its last augmentations, which a CUDA graph can then record."""

    inputs: Any
    targets: Any
    finish: Callable[[Any, Any], Batch] | None = None
    """Must compute and draw on the device alone, with shapes that depend only on the inputs'."""

    def finished(self) -> Batch:
        batch = self.inputs, self.targets
        return self.finish(*batch) if self.finish else batch


class Feed(ABC):
    """One split of the data, as batches on the device. It replaces a DataLoader."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def labels(self) -> Tensor:
        """Return the class of each item, or its row of targets, on the host."""

    @abstractmethod
    def batches(self, indices: Sequence[Tensor]) -> Iterator[Batch]:
        """Yield one batch for each tensor of indices."""

    def raw_batches(self, indices: Sequence[Tensor]) -> Iterator[RawBatch]:
        return (RawBatch(*batch) for batch in self.batches(indices))

    def predictions(self, network: Callable[[Any], Any], batch_size: int) -> Iterator[Batch]:
        """Yield the network's outputs on the whole split, with their targets."""
        for inputs, targets in self.batches(torch.arange(len(self)).split(batch_size)):
            yield network(inputs), targets

    def prediction_count(self, batch_size: int) -> int:
        """Return how many items `predictions` yields."""
        return math.ceil(len(self) / batch_size)

    def order(self, balance_classes: bool) -> Tensor:
        """Return the shuffled indices of one epoch."""
        return balanced(self.labels()) if balance_classes else torch.randperm(len(self))


def balanced(labels: Tensor) -> Tensor:
    """Return indices that sample each class equally often, repeating as few items as possible."""
    classes = labels.argsort(stable=True).split(labels.unique(return_counts=True)[1].tolist())
    share = math.ceil(len(labels) / len(classes))
    drawn = torch.cat([m[torch.randperm(len(m))][torch.arange(share) % len(m)] for m in classes])
    return drawn[torch.randperm(len(drawn))[: len(labels)]]


@dataclass(frozen=True)
class Feeds:
    """The feeds of all splits, each opened when it is called. Only `train` is augmented."""

    train: Callable[[], Feed]
    validation: Callable[[], Feed]
    test: Callable[[], Feed | None]
    classes: list[str] | None
    """The names of the network's outputs."""
    input_shape: list[int] | None
    preprocessing: Preprocessing | None
    warnings: Sequence[StudyWarning]
    output_scale: OutputScale | None = None
    groups: Callable[[], Integers] | None = None

    @classmethod
    def of(
        cls,
        data: Data[SplitT],
        feed: Callable[[SplitT, Augmentation], Feed],
        augmentation: Augmentation,
    ) -> Self:
        form, plain = data.preprocessing, Augmentation()
        return cls(
            train=lambda: feed(data.train(), augmentation),
            validation=lambda: feed(data.validation(), plain),
            # The export asks twice, and must not hold two copies.
            test=cache(lambda: feed(split, plain) if (split := data.test()) else None),
            classes=data.classes or None,
            input_shape=[form.channels, form.height, form.width],
            preprocessing=form,
            warnings=data.warnings,
            output_scale=data.output_scale,
            groups=data.groups,
        )
