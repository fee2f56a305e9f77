"""Prepared images and masks: random patches to learn from, and whole images to score."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from boss_core.programs.recipe.assignments import Export, Train
from boss_core.programs.recipe.model_card import Preprocessing
from boss_core.programs.recipe.training import Augmentation
from boss_core.store import Store
from boss_core.tasks.segmentation import Patch
from boss_trainer.data.threads import map_ahead
from boss_trainer.feeds import Batch, Feed, Feeds
from boss_trainer.runtime.transfer import upload
from boss_trainer.tasks.segmentation import tiling
from boss_trainer.tasks.segmentation.data.prepared import MaskedSplit, open_masked
from boss_trainer.tasks.segmentation.models.heads import HOVER, NUCLEUS, TYPE, Maps
from boss_trainer.tasks.segmentation.nuclei import Nuclei
from boss_trainer.tasks.segmentation.patches import patch_of
from boss_trainer.tasks.segmentation.targets import hover_maps

_WORKERS = 2


def open_patches(
    assignment: Train | Export, store: Store, device: torch.device, on_progress: Callable[[], None]
) -> Feeds:
    data, patch = open_masked(assignment, store, on_progress), patch_of(assignment.model)

    def feed(split: MaskedSplit, augmentation: Augmentation) -> Feed:
        classes = len(data.classes)
        return PatchFeed(split, data.preprocessing, patch, classes, device, augmentation.flip)

    return Feeds.of(data, feed, assignment.training.augmentation)


class _PatchPosition(NamedTuple):
    image: int
    top: int
    left: int
    symmetry: int  # one of the square's eight; 0 changes nothing


class _Sample(NamedTuple):
    pixels: NDArray[Any]
    is_nucleus: NDArray[Any]
    hover: NDArray[Any]
    types: NDArray[Any]


class PatchFeed(Feed):
    """Patches at random places, as many for each image as it takes to cover it."""

    def __init__(
        self,
        split: MaskedSplit,
        form: Preprocessing,
        patch: Patch,
        classes: int,
        device: torch.device,
        flip: bool = False,
    ) -> None:
        self.split = split
        self._patch = patch
        self._classes = classes
        self._device = device
        self._symmetries = 8 if flip else 1
        self._mean = torch.tensor(form.mean, device=device).view(-1, 1, 1) * form.white
        self._std = torch.tensor(form.std, device=device).view(-1, 1, 1) * form.white
        counts = [math.prod(math.ceil(s / patch.map_size) for s in size) for size in split.sizes]
        self._image_of_item = torch.repeat_interleave(torch.tensor(counts))

    def __len__(self) -> int:
        return len(self._image_of_item)

    def labels(self) -> Tensor:
        return torch.zeros(len(self), dtype=torch.int64)  # patches have no classes

    def batches(self, indices: Sequence[Tensor]) -> Iterator[Batch]:
        # Drawn here and not by the workers, whose timing would decide who gets which numbers.
        draws = [self._draw(batch) for batch in indices]
        for cuts in map_ahead(self._cut_all, draws, _WORKERS):
            pixels, is_nucleus, hover, types = (upload(part, self._device) for part in cuts)
            targets = {NUCLEUS: _one_hot(is_nucleus, 2), HOVER: hover}
            if self._classes:
                targets[TYPE] = _one_hot(types, self._classes)
            yield self._normalised(pixels), targets

    def predictions(
        self, network: Callable[[Any], Any], batch_size: int
    ) -> Iterator[tuple[Maps, Nuclei]]:
        """Yield the maps and the true nuclei of one whole image at a time."""
        for image in range(len(self.split.sizes)):
            yield self.maps_of(network, image, batch_size), self.split.nuclei(image)

    def prediction_count(self, batch_size: int) -> int:
        return len(self.split.sizes)

    def maps_of(self, network: Callable[[Tensor], Maps], image: int, batch_size: int) -> Maps:
        pixels = torch.from_numpy(self.split.pixels(image).astype(np.float32))
        inputs = self._normalised(upload(pixels, self._device))
        return tiling.maps_of(network, inputs, self._patch, batch_size)

    def _normalised(self, pixels: Tensor) -> Tensor:
        return (pixels.movedim(-1, -3) - self._mean) / self._std

    def _draw(self, items: Tensor) -> list[_PatchPosition]:
        images = self._image_of_item[items]
        room = (torch.from_numpy(self.split.sizes)[images] - self._patch.map_size).clamp(min=0)
        corners = torch.randint(2**62, room.shape) % (room + 1)
        symmetries = torch.randint(self._symmetries, images.shape)
        return [
            _PatchPosition(*row)
            for row in torch.column_stack([images, corners, symmetries]).tolist()
        ]

    def _cut_all(self, draws: list[_PatchPosition]) -> list[Tensor]:
        parts = zip(*map(self._cut, draws), strict=True)
        return [torch.from_numpy(np.stack(part)) for part in parts]

    def _cut(self, draw: _PatchPosition) -> _Sample:
        patch, (height, width) = self._patch, self.split.sizes[draw.image]
        rows, columns = tiling.span(patch, draw.top, height), tiling.span(patch, draw.left, width)
        band = range(rows.min(), rows.max() + 1)

        def window(stored: NDArray[Any]) -> NDArray[Any]:
            square = stored.take(rows - band.start, axis=0).take(columns, axis=1)
            return np.rot90(square[:, ::-1] if draw.symmetry >= 4 else square, draw.symmetry)

        pixels = window(self.split.pixels(draw.image, band))
        instances, types = np.moveaxis(window(self.split.mask(draw.image, band)), -1, 0)
        # The offsets come from the whole patch, as nuclei reach into its margin.
        kept = slice(patch.margin, patch.size - patch.margin)
        return _Sample(
            pixels.astype(np.float32),
            instances[kept, kept] > 0,
            hover_maps(instances)[:, kept, kept],
            types[kept, kept].astype(np.uint8),
        )


def _one_hot(labels: Tensor, classes: int) -> Tensor:
    return functional.one_hot(labels.long(), classes).movedim(-1, 1).float()
