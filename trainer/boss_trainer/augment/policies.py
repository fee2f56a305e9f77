"""Applies a policy to many images at once.

The draws are made on the host. It therefore knows how many images each operation gets, and never
has to ask the device.
"""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor

from boss_core.api.policy import OPERATIONS, PolicySource
from boss_trainer.augment import magnitudes, operations
from boss_trainer.augment.magnitudes import Action
from boss_trainer.runtime.transfer import upload

# An operation's temporaries are many times the size of its images, so it gets at most this much.
GROUP_BYTES = 2**22

_NO_ACTION = Action("Invert", probability=0, values=(0, 0))
_SKIPPED = len(OPERATIONS)


class BatchPolicy:
    """A policy for images of one size. `fill` has the level of uncovered pixels per channel."""

    def __init__(self, source: PolicySource, height: int, width: int, fill: Sequence[int]) -> None:
        sub_policies = magnitudes.sub_policies_of(source, height, width)
        steps = itertools.zip_longest(*sub_policies, fillvalue=_NO_ACTION)
        self._steps = [_StepTable(actions) for actions in steps]
        self._sub_policy_count = len(sub_policies)
        self._fill = torch.tensor(fill, dtype=torch.uint8)

    def __call__(self, images: Tensor) -> Tensor:
        """Augment uint8 images shaped (N, H, W, C), and return new ones in the same order."""
        fill = upload(self._fill, images.device)
        sub_policies = torch.randint(self._sub_policy_count, (len(images),))
        for step in self._steps:
            images = _apply_by_group(images, *step.draw(sub_policies), fill)
        return images


class _StepTable:
    """The first, or the second, step of every sub-policy."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self._codes = torch.tensor([OPERATIONS.index(action.operation) for action in actions])
        self._probabilities = torch.tensor([action.probability for action in actions])
        self._values = torch.tensor([action.values for action in actions], dtype=torch.float64)

    def draw(self, sub_policies: Tensor) -> tuple[Tensor, Tensor]:
        """Return each image's operation code, and the value to apply it with."""
        applied = torch.rand(len(sub_policies)) < self._probabilities[sub_policies]
        signs = torch.randint(2, sub_policies.shape)
        codes = torch.where(applied, self._codes[sub_policies], _SKIPPED)
        return codes, self._values[sub_policies, signs]


def _apply_by_group(images: Tensor, codes: Tensor, values: Tensor, fill: Tensor) -> Tensor:
    """Sort the images by operation, apply each operation to its group, and undo the sort."""
    order = codes.argsort(stable=True)
    there, back = upload(torch.stack([order, order.argsort()]), images.device)
    images, values = images.index_select(0, there), values[order]
    most = _largest_group(images)
    counts = codes.bincount(minlength=_SKIPPED)[:_SKIPPED].tolist()
    bounds = itertools.pairwise(itertools.accumulate(counts, initial=0))
    for operation, (first, end) in zip(OPERATIONS, bounds, strict=True):
        for start in range(first, end, most):
            group = slice(start, min(start + most, end))
            images[group] = operations.apply(operation, images[group], values[group], fill)
    return images.index_select(0, back)


def _largest_group(images: Tensor) -> int:
    _, height, width, channels = images.shape
    # For a tiny image, the tables of 256 levels outweigh the pixels.
    return max(1, GROUP_BYTES // (channels * max(height * width, 256)))
