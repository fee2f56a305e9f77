"""A data set with a file for each image, however its labels were given."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from boss_core.api.status import StudyWarning
from boss_core.programs.recipe.dataset import ImageSize
from boss_trainer.data.arrays import Pixels
from boss_trainer.data.pixels import MAX_PIXELS_AS_THEY_ARE, TOO_LARGE_AS_IT_IS, resized
from boss_trainer.data.problems import Problems, warning_of
from boss_trainer.data.sources.decoding import decode, memory_errors
from boss_trainer.data.sources.files import MAX_FILE_BYTES, UNREADABLE_SUFFIXES, Files
from boss_trainer.data.sources.image_formats import UnusableImageError
from boss_trainer.data.sources.labeling import CLASSES, Item, Labeling
from boss_trainer.data.sources.masks import find_masks
from boss_trainer.data.sources.source import BLOCK_BYTES, Block, Part, Source
from boss_trainer.data.threads import map_ahead
from boss_trial.errors import MisconfiguredError

_READERS = 8
_MAX_FILES_PER_TASK = 32  # a task for each small file would cost more than decoding it


def source_of(
    items: list[Item],
    files: Files,
    size: ImageSize | None,
    problems: Problems,
    warnings: Sequence[StudyWarning] = (),
    labeling: Labeling = CLASSES,
) -> Source:
    """Return the items as a source. First raise for `problems`, and any that need no decoding."""
    items = sorted(items)  # the order of an index's rows does not move the splits
    splits: dict[str, list[int]] = defaultdict(list)
    for row, item in enumerate(items):
        splits[item.split].append(row)
        check_file(item.key, files.sizes[item.key], problems)
    names, labels, targets = labeling.encode(items, files.uri, problems)
    if "train" not in splits:
        raise MisconfiguredError(f"{files.uri} has no training images. Check dataset.index.split.")
    reader = Reader(files, size)

    def part(rows: list[int]) -> Part:
        groups = [group for row in rows if (group := items[row].group)]
        return Part(
            labels[rows],
            lambda indices: reader.read([items[rows[index]].key for index in indices]),
            np.unique(groups, return_inverse=True)[1] if groups else None,
            None if targets is None else targets[rows],
        )

    parts = {name: part(rows) for name, rows in splits.items()}
    return Source(
        names,
        parts["train"],
        parts.get("validation"),
        parts.get("test"),
        check=reader.problems.raise_if_any,
        warnings=tuple(warnings),
    )


def without_masks(items: list[Item], files: Files) -> tuple[list[Item], tuple[StudyWarning, ...]]:
    """Return the items that are not segmentation masks, and a warning if any are."""
    if not (masks := find_masks(files, sorted(item.key for item in items))):
        return items, ()
    warning = warning_of(
        "ImagesLeftOut",
        f"Masks among the images are left out: {len(masks):,}.",
        "If they are images to classify, give them names of their own.",
        len(masks),
        sorted(masks),
    )
    return [item for item in items if item.key not in masks], (warning,)


def check_file(key: str, size: int, problems: Problems) -> None:
    if key.lower().endswith(UNREADABLE_SUFFIXES):
        kind = "DICOM files" if key.lower().endswith((".dcm", ".dicom")) else "Unknown formats"
        problems.add(kind, key, "Export them as PNG, of 8 or 16 bits.")
    elif size == 0:
        problems.add("Empty files or broken links", key, "Fix or remove them.")
    elif size > MAX_FILE_BYTES:
        problems.add(f"Files above {MAX_FILE_BYTES // 2**20} MiB", key, "Shrink them.")


def note_lost_folders(keys: Iterable[str], problems: Problems) -> None:
    for key in keys:
        problems.add("Broken links", key, "Mount or restore what they point to, or remove them.")


class Reader:
    """Decodes files at one size. It continues past bad ones, so one run lists them all."""

    def __init__(self, files: Files, size: ImageSize | None) -> None:
        self.problems = Problems(files.uri)
        self._files = files
        self._resizes = size is not None
        self._shape = (size.height, size.width) if size else None
        self._first = ""

    def read(self, keys: list[str]) -> Iterator[Block]:
        done = 0
        while self._shape is None and done < len(keys):  # the first image sets the size for all
            yield from self._blocks(self._decode_all(keys[done : done + 1]))
            done += 1
        height, width = self._shape or (1, 1)
        step = min(_MAX_FILES_PER_TASK, max(1, BLOCK_BYTES // (3 * height * width)))
        tasks = (keys[start : start + step] for start in range(done, len(keys), step))
        for outcomes in map_ahead(self._decode_all, tasks, _READERS):
            yield from self._blocks(outcomes)

    def _blocks(self, outcomes: list[Block | str]) -> Iterator[Block]:
        for outcome in outcomes:
            if isinstance(outcome, Block):
                yield outcome
            else:
                self.problems.add("Unreadable images", outcome, "Fix or remove them.")
            self.problems.raise_if_many()

    def _decode_all(self, keys: list[str]) -> list[Block | str]:
        outcomes: list[Block | str] = []
        for key in keys:
            try:
                with memory_errors():
                    pixels = decode(self._files.read(key), partial(self._sized, key))
                outcomes.append(Block(key, pixels[None]))
            except UnusableImageError as error:
                outcomes.append(f"{key} ({error})")
        return outcomes

    def _sized(self, key: str, pixels: Pixels) -> Pixels:
        height, width, _ = pixels.shape
        if self._shape is None:
            if height * width > MAX_PIXELS_AS_THEY_ARE:
                raise MisconfiguredError(f"{self._files.uri_of(key)} {TOO_LARGE_AS_IT_IS}")
            self._shape, self._first = (height, width), key
        if not self._resizes and (height, width) != self._shape:
            raise MisconfiguredError(
                f"{self._files.uri_of(key)} is {width}x{height} and {self._first} is "
                f"{self._shape[1]}x{self._shape[0]}. Set dataset.imageSize."
            )
        return resized(pixels, *self._shape)
