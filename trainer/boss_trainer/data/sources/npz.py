"""An .npz file in MedMNIST's layout: train_images and train_labels, and likewise val and test."""

import io
import math
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from boss_core.programs.recipe.dataset import ImageSize
from boss_trainer.data.arrays import Images, Integers
from boss_trainer.data.pixels import MAX_PIXELS_AS_THEY_ARE, TOO_LARGE_AS_IT_IS
from boss_trainer.data.problems import first_few
from boss_trainer.data.sources.archives import Archive
from boss_trainer.data.sources.source import SPLIT_NAMES, Source, part_of_arrays
from boss_trial.errors import MisconfiguredError

_MAX_PIXELS = 4096 * 4096
_MAX_IMAGES = 20_000_000
_MAX_HEADER_BYTES = 2**14


def read_npz(archive: Archive, size: ImageSize | None) -> Source:
    names = [key.removesuffix(".npy") for key in archive.sizes]
    prefixes: dict[str, str] = {}
    for prefix, split in SPLIT_NAMES.items():
        is_present = f"{prefix}_images" in names or f"{prefix}_labels" in names
        if is_present and (other := prefixes.setdefault(split, prefix)) != prefix:
            raise MisconfiguredError(
                f"{archive.uri} has arrays for both {other} and {prefix}. Join them, or keep one."
            )
    prefixes.setdefault("train", "train")
    needed = [f"{prefix}_{kind}" for prefix in prefixes.values() for kind in ("images", "labels")]
    if missing := [name for name in needed if f"{name}.npy" not in archive.sizes]:
        raise MisconfiguredError(
            f"{archive.uri} has no {first_few(missing)}. Its arrays are: {first_few(names, 8)}. "
            "Name them as MedMNIST does."
        )
    images = {split: _images(archive, f"{prefix}_images") for split, prefix in prefixes.items()}
    labels = {
        split: _labels(archive, f"{prefix}_labels", images[split].shape[0])
        for split, prefix in prefixes.items()
    }
    if size is None:
        _check_sizes(list(images.values()))
    values = _classes(archive, labels)
    parts = {
        split: part_of_arrays(array.name, array.take, values.searchsorted(labels[split]), size)
        for split, array in images.items()
        if array.shape[0]
    }
    return Source(
        [str(value) for value in values],
        parts["train"],
        parts.get("validation"),
        parts.get("test"),
    )


@dataclass(frozen=True)
class _Array:
    archive: Archive
    name: str
    shape: tuple[int, ...]
    is_fortran: bool
    dtype: np.dtype[Any]
    offset: int

    def mapped(self) -> NDArray[Any]:
        """Return a new memory map: the pages of one that lasted would stay resident."""
        order: Any = "F" if self.is_fortran else "C"
        return np.memmap(self.archive.contents, self.dtype, "r", self.offset, self.shape, order)

    def take(self, indices: Integers) -> Images:
        images = np.asarray(self.mapped()[indices], f"u{self.dtype.itemsize}")
        return images[..., None] if images.ndim == 3 else images

    def error(self, reason: str) -> MisconfiguredError:
        return MisconfiguredError(f"{self.name} in {self.archive.uri} {reason}")


def _array(archive: Archive, name: str) -> _Array:
    start = archive.offsets[f"{name}.npy"]
    # NumPy would read as long a header as the file claims.
    file = io.BytesIO(os.pread(archive.contents.fileno(), _MAX_HEADER_BYTES, start))
    try:
        is_first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        array = _Array(archive, name, *read_header(file), start + file.tell())
    except Exception as error:  # the header is parsed as Python, which can fail in any way
        raise MisconfiguredError(f"{name} in {archive.uri} is damaged. Replace it.") from error
    if array.dtype.hasobject:
        raise array.error("holds pickled objects, which are not read. Save an array of numbers.")
    size = array.offset - start + math.prod(array.shape) * array.dtype.itemsize
    has_sides = all(type(side) is int and side >= 0 for side in array.shape)
    if size != archive.sizes[f"{name}.npy"] or not has_sides:
        raise array.error("is not of the size that its header says. Replace it.")
    return array


def _images(archive: Archive, name: str) -> _Array:
    array = _array(archive, name)
    if len(array.shape) < 3 or array.shape[3:] not in [(), (1,), (3,)] or 0 in array.shape[1:]:
        raise array.error(
            f"has the shape {array.shape}. It must be (N, H, W) or (N, H, W, 3): "
            "3D volumes are not supported, and channels go last."
        )
    if array.dtype.kind != "u" or array.dtype.itemsize > 2:
        raise array.error(f"holds {array.dtype}. Save it as uint8 or uint16.")
    if math.prod(array.shape[1:3]) > _MAX_PIXELS:
        raise array.error("has images larger than 4096x4096. Shrink them.")
    if array.shape[0] > _MAX_IMAGES:
        raise array.error(f"has more than {_MAX_IMAGES:,} images. Save fewer.")
    return array


def _labels(archive: Archive, name: str, count: int) -> Integers:
    array = _array(archive, name)
    if len(array.shape) == 2 and array.shape[1] > 1:
        raise array.error(
            f"has {array.shape[1]} labels for each image. Multi-label data is not supported: "
            "give each image one class number."
        )
    if array.shape not in [(count,), (count, 1)]:
        raise array.error(
            f"has the shape {array.shape}, for {count:,} images. Give one label for each image."
        )
    if not count:
        return np.empty(0, np.int64)
    if array.dtype.kind in "biuf":
        values = array.mapped().ravel()
        with np.errstate(invalid="ignore"):
            labels = np.array(values, np.int64)
            if (labels == values).all():
                return labels
    raise array.error("must hold whole numbers that fit in int64. Number the classes.")


def _check_sizes(arrays: list[_Array]) -> None:
    for array in arrays:
        if math.prod(array.shape[1:3]) > MAX_PIXELS_AS_THEY_ARE:
            raise array.error(TOO_LARGE_AS_IT_IS)
        if array.shape[1:3] != arrays[0].shape[1:3]:
            raise array.error(f"differs in size from {arrays[0].name}. Set dataset.imageSize.")


def _classes(archive: Archive, labels: dict[str, Integers]) -> Integers:
    values = np.unique(labels["train"])
    if len(values) < 2:
        raise MisconfiguredError(f"{archive.uri} needs training images of at least two classes.")
    if (strays := np.setdiff1d(np.concatenate(list(labels.values())), values)).size:
        raise MisconfiguredError(
            f"{archive.uri} has classes that its training images lack: "
            f"{first_few([str(value) for value in strays])}. Add training images, or remove these."
        )
    return values
