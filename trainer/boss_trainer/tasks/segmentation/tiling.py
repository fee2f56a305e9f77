"""Applies a network that takes patches to an image of any size."""

import itertools
import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from boss_core.tasks.segmentation import Patch
from boss_trainer.data.arrays import Integers
from boss_trainer.tasks.segmentation.models.heads import Maps

_OVERLAP = 1 / 8  # of patches with no margin, at whose edges a network sees too little


def span(patch: Patch, start: int, length: int) -> Integers:
    """Return the rows or columns of the patch whose maps start at `start`, mirrored at edges."""
    positions = (start - patch.margin + np.arange(patch.size)) % (2 * length)
    return np.minimum(positions, 2 * length - 1 - positions)


def maps_of(
    network: Callable[[Tensor], Maps], image: Tensor, patch: Patch, batch_size: int
) -> Maps:
    """Return the maps of a (C, H, W) image. Overlapping patches fade towards their edges."""
    _, height, width = image.shape
    side = patch.map_size
    ramp = torch.arange(1.0, side + 1, device=image.device)
    ramp = torch.minimum(ramp, ramp.flip(0))
    weight = ramp.outer(ramp)
    weights = image.new_zeros(max(height, side), max(width, side))
    sums: Maps = {}

    def cut(top: int, left: int) -> Tensor:
        return image[:, span(patch, top, height)][..., span(patch, left, width)]

    corners = list(itertools.product(_starts(patch, height), _starts(patch, width)))
    for first in range(0, len(corners), batch_size):
        batch = corners[first : first + batch_size]
        outputs = network(torch.stack([cut(*corner) for corner in batch]))
        sums = sums or {
            name: weights.new_zeros(maps.shape[1], *weights.shape)
            for name, maps in outputs.items()
        }
        for index, (top, left) in enumerate(batch):
            window = ..., slice(top, top + side), slice(left, left + side)
            weights[window] += weight
            for name, maps in outputs.items():
                sums[name][window] += maps[index] * weight
    return {name: (total / weights)[:, :height, :width] for name, total in sums.items()}


def _starts(patch: Patch, length: int) -> list[int]:
    last = max(0, length - patch.map_size)
    stride = patch.map_size if patch.margin else patch.size * (1 - _OVERLAP)
    steps = math.ceil(last / stride)
    return [step * last // max(steps, 1) for step in range(steps + 1)]
