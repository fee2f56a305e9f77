"""A task's losses and metric, which are all that the training loop knows of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the preparation imports this package, and does without torch
    from torch import Tensor, nn

    from boss_trainer.feeds import Batch, Feed

    Predict = Callable[[Feed], Iterable[Batch]]  # the student's outputs, with the targets


class Task(ABC):
    """The loss and the metric of a task. Name a subclass in `spec.task`.

    Outputs and targets are those of a batch: tensors, or tuples, lists or dicts of them.
    """

    has_a_loss_for_each_item = False  # so that splitting a batch leaves its gradient as it is

    @abstractmethod
    def loss(self, outputs: Any, targets: Any) -> Tensor:
        """Return the mean loss of a batch."""

    @abstractmethod
    def score(self, batches: Iterable[tuple[Any, Any]]) -> float:
        """Return the metric of a split, from the outputs and targets of each of its batches."""

    def distillation_loss(self, outputs: Any, teacher_outputs: Any) -> Tensor:
        """Return the distance to the teacher: by default, the sum of each output's MSE."""
        import torch
        from torch.nn import functional
        from torch.utils import _pytree as pytree

        pairs = zip(pytree.tree_leaves(outputs), pytree.tree_leaves(teacher_outputs), strict=True)
        return torch.stack([functional.mse_loss(a.float(), b.float()) for a, b in pairs]).sum()

    def feed_for_epoch(self, feed: Feed, epoch: int, predict: Predict) -> Feed:
        """Return what to train on in this epoch. Not public, as `Feed` is not."""
        return feed

    def before_validation(self, model: nn.Module, feed: Feed, batch_size: int) -> None:  # noqa: B027
        """Run after an epoch's last step, with the model in train mode. Not public."""
