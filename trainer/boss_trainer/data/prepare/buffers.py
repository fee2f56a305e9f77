"""Temporary files that hold decoded images until their splits and pixel format are known."""

import math
import os
from array import array
from collections.abc import Iterator
from itertools import pairwise
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boss_trainer.data.arrays import Integers
from boss_trainer.data.audit.fingerprints import FINGERPRINT, Fingerprints, fingerprints_of
from boss_trainer.data.pixels import PixelFormat, one_channel_if_grey
from boss_trainer.data.sources.source import Block
from boss_trial.errors import MisconfiguredError


class _Batch(NamedTuple):
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


class ArrayBuffer:
    """Arrays of any shape on disk. Each is a row, numbered in the order of arrival."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._batches: list[_Batch] = []
        self._starts = array("q", [0])

    def __len__(self) -> int:
        return self._starts[-1]

    def extend(self, arrays: NDArray[Any]) -> None:
        self._batches.append(_Batch(self._file.tell(), arrays.shape[1:], arrays.dtype))
        self._starts.append(len(self) + len(arrays))
        self._file.write(arrays.tobytes())

    def read(self, rows: Integers) -> Iterator[NDArray[Any]]:
        """Yield these rows in order, stacked where they arrived together."""
        self._file.flush()
        numbers = self._batch_numbers(rows)
        for start, end in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)), len(rows)]):
            offset, shape, dtype = self._batches[numbers[start]]
            wanted = rows[start:end] - self._starts[numbers[start]]
            first, count = wanted.min(), np.ptp(wanted) + 1
            size = math.prod(shape) * dtype.itemsize
            data = os.pread(self._file.fileno(), count * size, offset + first * size)
            yield np.frombuffer(data, dtype).reshape(count, *shape)[wanted - first]

    def shape_of(self, row: int) -> tuple[int, ...]:
        return self._batches[int(self._batch_numbers(row))].shape

    def _batch_numbers(self, rows: Integers | int) -> Any:
        return np.searchsorted(self._starts, rows, "right") - 1


class ImageBuffer(ArrayBuffer):
    """Decoded images, each with its name and fingerprint."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self._names: list[tuple[str, Integers | None]] = []
        self._fingerprints = bytearray()
        self._maxima = array("H")

    def add(self, block: Block) -> None:
        self.extend(images := one_channel_if_grey(block.images))
        self._names.append((block.name, block.rows))
        self._fingerprints += fingerprints_of(images).tobytes()
        self._maxima.extend(images.max((1, 2, 3)).tolist())

    def fingerprints(self, rows: Integers) -> Fingerprints:
        return np.frombuffer(self._fingerprints, FINGERPRINT)[rows]

    def name_of(self, row: int) -> str:
        name, positions = self._names[number := self._batch_numbers(row)]
        return name if positions is None else f"{name}[{positions[row - self._starts[number]]}]"

    def common_format(self, where: str, train: Integers) -> PixelFormat:
        """Return the format that holds every image. `train` has the rows that decide white.

        A 16-bit file does not say how many of its bits are in use, so the brightest pixel tells.
        """
        channels = max(batch.shape[-1] for batch in self._batches)
        is_16_bit = np.repeat([b.dtype.itemsize > 1 for b in self._batches], np.diff(self._starts))
        if not is_16_bit.any():
            return PixelFormat(channels, 8, 255)
        maxima = np.where(is_16_bit, np.array(self._maxima, np.int64), -1)
        peak, brightest = int(maxima.max()), self.name_of(int(maxima.argmax()))
        if not is_16_bit.all():
            if peak.bit_length() < 16:
                raise MisconfiguredError(
                    f"{where} mixes 8-bit images, such as {self.name_of(int(maxima.argmin()))}, "
                    f"with 16-bit ones that reach only {peak:,}, such as {brightest}. Those may "
                    "be dark, or use fewer bits. Save all images at one depth."
                )
            return PixelFormat(channels, 16, 65535)
        training_peak = int(maxima[train].max())
        bits_in_use = max(1, training_peak.bit_length())
        if peak.bit_length() > bits_in_use + 1:
            raise MisconfiguredError(
                f"{where}: {brightest} reaches {peak:,}, and no training image exceeds "
                f"{training_peak:,}. Save all images on one scale."
            )
        return PixelFormat(channels, 16, 2**bits_in_use - 1)
