"""What every reader of labelled images returns: the labels, and a way to read the images."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boss_core.api.status import StudyWarning
from boss_core.programs.recipe.dataset import Dataset, ImageSize
from boss_trainer.data.arrays import Images, Integers, Targets
from boss_trainer.data.splitting import MIN_FOR_A_TEST_SPLIT, Splitter
from boss_trial.errors import MisconfiguredError

BLOCK_BYTES = 2**22

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validate", "validation", "dev"], "validation"),
    **dict.fromkeys(["test", "testing", "holdout"], "test"),
}


class Block(NamedTuple):
    """Images at their final size, with the channels and bits that they came with."""

    name: str
    images: Images
    rows: Integers | None = None
    """Their positions in the array of that name. None for a file that is one image."""


@dataclass(frozen=True)
class Part:
    """One of the splits that the data comes in."""

    labels: Integers
    """The class of each image or, if there are `targets`, its stratum."""
    read: Callable[[Integers], Iterator[Block]]
    """Decodes the images at these ascending indices."""
    groups: Integers | None = None
    targets: Targets | None = None

    def blocks(self) -> Iterator[Block]:
        return self.read(np.arange(len(self.labels)))


@dataclass(frozen=True)
class Source:
    """A data set as it was given, with its labels read and its images not yet decoded."""

    classes: list[str]
    """The names of the network's outputs."""
    train: Part
    validation: Part | None = None
    test: Part | None = None
    check: Callable[[], None] = lambda: None
    """Raises for the images that the parts could not read, and left out."""
    warnings: tuple[StudyWarning, ...] = ()

    @property
    def parts(self) -> dict[str, Part]:
        every = {"train": self.train, "validation": self.validation, "test": self.test}
        return {name: part for name, part in every.items() if part}

    def draw_splits(
        self,
        dataset: Dataset,
        seen: Integers | None = None,
        min_for_test: int = MIN_FOR_A_TEST_SPLIT,
    ) -> dict[str, Integers]:
        """Return each split as indices into the `joined` parts, which `seen` describes too."""
        given, end = {}, 0
        for name, part in self.parts.items():
            given[name] = np.arange(end, end := end + len(part.labels))
        seen = None if seen is None else seen[given["train"]]
        train = self.train
        splitter = Splitter(
            dataset, train.labels, train.groups, self.classes, seen, train.targets is None
        )
        return splitter.splits(given, min_for_test)


def in_class_order(names: Iterable[str]) -> list[str]:
    """Sort numbers by value, so that 10 follows 9, and then the other names as text."""

    def sort_key(name: str) -> tuple[float, str]:
        return float(name) if re.fullmatch(r"[-+]?\d+(\.\d+)?", name) else np.inf, name

    return sorted(set(names), key=sort_key)


def part_of_arrays(
    name: str, take: Callable[[Integers], Images], labels: Integers, size: ImageSize | None
) -> Part:
    def take_resized(indices: Integers) -> Images:
        if size is None:
            return take(indices)
        from boss_trainer.data.pixels import resized  # digits has no other use for Pillow

        return np.stack([resized(image, size.height, size.width) for image in take(indices)])

    def read(indices: Integers) -> Iterator[Block]:
        largest = max(take(indices[:1]).nbytes, take_resized(indices[:1]).nbytes)
        step = max(1, BLOCK_BYTES // largest)
        for start in range(0, len(indices), step):
            rows = indices[start : start + step]
            yield Block(name, take_resized(rows), rows)

    return Part(labels, read)


def part_in_memory(name: str, images: Images, labels: Integers, size: ImageSize | None) -> Part:
    if len(images) != len(labels):
        raise MisconfiguredError(
            f"{name} has {len(images):,} images for {len(labels):,} labels. Replace it."
        )
    return part_of_arrays(name, images.__getitem__, labels, size)


def joined(parts: list[Part]) -> Part:
    """Concatenate the parts without copying their images."""
    bounds = np.cumsum([0, *(len(part.labels) for part in parts)])

    def read(indices: Integers) -> Iterator[Block]:
        for part, start, end in zip(parts, bounds[:-1], bounds[1:], strict=True):
            if (own := indices[(start <= indices) & (indices < end)]).size:
                yield from part.read(own - start)

    targets = [part.targets for part in parts if part.targets is not None]
    labels = np.concatenate([part.labels for part in parts])
    return Part(labels, read, targets=np.concatenate(targets) if targets else None)
