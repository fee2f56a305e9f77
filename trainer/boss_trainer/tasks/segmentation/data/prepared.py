"""The prepared copy of images with masks, which keep their own sizes, as a trial sees it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boss_core.documents import Document
from boss_core.programs.recipe.assignments import Export, Train
from boss_core.programs.recipe.model_card import Levels, Preprocessing
from boss_core.store import Store
from boss_trainer.data.arrays import Integers, Labels, Pixels
from boss_trainer.data.prepared.copy import File, Listing, PreparedCopy
from boss_trainer.data.prepared.opening import Data, data_of, prepared_copy
from boss_trainer.data.prepared.shards import Shards
from boss_trainer.tasks.segmentation.nuclei import Nuclei
from boss_trainer.tasks.segmentation.patches import patch_of

MASK_TYPE = np.dtype("<u2")


class PreparedMaskedSplit(Document):
    sizes: File
    """An .npy file of each image's height and width."""
    images: list[File]
    """Images back to back, each (H, W, C), little-endian. One may go on in the next file."""
    masks: list[File]
    """Likewise, each (H, W, 2) of 16 bits: the nucleus's number, and its type."""


class MaskedContents(Listing):
    """data.json. Its classes are the background and the types, or none."""

    levels: Levels
    train: PreparedMaskedSplit
    validation: PreparedMaskedSplit | None = None
    """Left out where trials are scored on the test split."""
    test: PreparedMaskedSplit | None = None


def mask_of(nuclei: Nuclei) -> Labels:
    return np.dstack([nuclei.instances, nuclei.type_map()]).astype(MASK_TYPE)


class MaskedSplit:
    """Reads whole images or bands of their rows, from local disk and from any thread."""

    def __init__(
        self,
        copy: PreparedCopy,
        split: PreparedMaskedSplit,
        levels: Levels,
        on_progress: Callable[[], None],
    ) -> None:
        self.sizes: Integers = copy.read_array(split.sizes)
        self._pixels_before = np.cumsum([0, *self.sizes.prod(1)])
        self._levels = levels
        self._images = Shards(copy, split.images, on_progress)
        self._masks = Shards(copy, split.masks, on_progress)

    def pixels(self, image: int, rows: range | None = None) -> Pixels:
        dtype = np.dtype(f"<u{self._levels.bits // 8}")
        return self._read(self._images, image, rows, self._levels.channels, dtype)

    def mask(self, image: int, rows: range | None = None) -> Labels:
        return self._read(self._masks, image, rows, 2, MASK_TYPE)

    def nuclei(self, image: int) -> Nuclei:
        instances, type_map = np.moveaxis(self.mask(image), -1, 0)
        nuclei = Nuclei.untyped(instances)
        nuclei.types[instances] = type_map
        return nuclei

    def _read(
        self, shards: Shards, image: int, rows: range | None, channels: int, dtype: np.dtype[Any]
    ) -> NDArray[Any]:
        height, width = self.sizes[image]
        rows = rows or range(height)
        band = np.empty((len(rows), width, channels), dtype)
        first_pixel = self._pixels_before[image] + rows.start * width
        shards.read_into(band, first_pixel * channels * dtype.itemsize)
        return band


def open_masked(
    assignment: Train | Export, store: Store, on_progress: Callable[[], None]
) -> Data[MaskedSplit]:
    """Open the prepared splits. The size in their preprocessing is that of a patch."""
    copy, side = prepared_copy(assignment, store), patch_of(assignment.model).size
    contents = copy.described_as(MaskedContents)
    return data_of(
        contents.classes,
        Preprocessing(height=side, width=side, **contents.levels.to_dict()),
        contents.splits,
        lambda split: MaskedSplit(copy, split, contents.levels, on_progress),
        contents.warnings,
    )
