"""Decodes images with their masks. It continues past bad ones, so one run lists them all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from boss_trainer.data.arrays import Pixels
from boss_trainer.data.problems import Problems
from boss_trainer.data.sources.decoding import decode, memory_errors
from boss_trainer.data.sources.files import Files
from boss_trainer.data.sources.image_formats import UnusableImageError
from boss_trainer.data.threads import map_ahead
from boss_trainer.tasks.segmentation.data.folders import Pair
from boss_trainer.tasks.segmentation.data.masks import Types, nuclei_of, read_labels
from boss_trainer.tasks.segmentation.nuclei import MIN_SIDE, Nuclei

_MAX_PIXELS = 4096 * 4096
_READERS = 4


class Masked(NamedTuple):
    key: str
    pixels: Pixels
    nuclei: Nuclei


class _UnusableFileError(Exception):
    """A file that cannot be used. The message names it, and says why."""


class PairReader:
    def __init__(self, files: Files, types: Types | None, on_progress: Callable[[], None]) -> None:
        self.problems = Problems(files.uri)
        self._files = files
        self._types = types
        self._on_progress = on_progress

    def read(self, pairs: list[Pair]) -> Iterator[Masked]:
        for outcome in map_ahead(self._outcome, pairs, _READERS):
            self._on_progress()
            if isinstance(outcome, Masked):
                yield outcome
            else:
                self.problems.add("Unusable files", outcome, "Fix or remove them.")
            self.problems.raise_if_many()

    def _outcome(self, pair: Pair) -> Masked | str:
        try:
            return self._decoded(pair)
        except _UnusableFileError as error:
            return str(error)

    def _decoded(self, pair: Pair) -> Masked:
        with self._reading(pair.image) as data:
            pixels = decode(data, _of_usable_size)
        size = pixels.shape[:2]
        with self._reading(pair.mask) as data:
            nuclei = nuclei_of(read_labels(pair.mask, data, "inst_map", size))
        if self._types and pair.types:
            with self._reading(pair.types) as data:
                labels = read_labels(pair.types, data, "type_map", size)
                nuclei = self._types.given_to(nuclei, labels)
        return Masked(pair.image, pixels, nuclei)

    @contextmanager
    def _reading(self, key: str) -> Iterator[bytes]:
        try:
            with memory_errors():
                yield self._files.read(key)
        except UnusableImageError as error:
            raise _UnusableFileError(f"{key} ({error})") from error


def _of_usable_size(pixels: Pixels) -> Pixels:
    height, width, _ = pixels.shape
    if min(height, width) < MIN_SIDE:
        raise UnusableImageError(f"a side of under {MIN_SIDE} pixels")
    if height * width > _MAX_PIXELS:
        raise UnusableImageError("more pixels than 4096x4096: cut it into tiles")
    return pixels
