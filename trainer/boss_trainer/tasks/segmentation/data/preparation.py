"""Prepares images with masks, which keep their own sizes."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import IO

import numpy as np
from xxhash import xxh32

from boss_core.programs.recipe.dataset import Dataset
from boss_trainer.data.arrays import Images, Integers, Labels
from boss_trainer.data.audit import leakage, sizes
from boss_trainer.data.prepare.buffers import ArrayBuffer
from boss_trainer.data.prepare.decoded_splits import DecodedSplits, Rows
from boss_trainer.data.prepare.history import History, ImagesBySplit, Predecessors, Size
from boss_trainer.data.prepare.layouts import open_files
from boss_trainer.data.prepare.preparation import preparing
from boss_trainer.data.prepared.copy import PreparedCopy, Write
from boss_trainer.data.problems import first_few, merged
from boss_trainer.data.sources.source import Block, Part, Source
from boss_trainer.tasks.segmentation.data.folders import Pair, find_pairs
from boss_trainer.tasks.segmentation.data.masks import Types
from boss_trainer.tasks.segmentation.data.prepared import (
    MaskedContents,
    MaskedSplit,
    PreparedMaskedSplit,
    mask_of,
)
from boss_trainer.tasks.segmentation.data.reading import PairReader
from boss_trainer.tasks.segmentation.nuclei import Nuclei
from boss_trial.errors import MisconfiguredError

_MIN_SCORED_IMAGES = 10  # each has many nuclei
_MIN_FOR_A_TEST_SPLIT = 50


class _Masks(ArrayBuffer):
    """The mask of each decoded image, in the same row."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.digests: list[int] = []
        self.types: list[Labels] = []
        """For each image, the type of each nucleus; 0 for one with no type."""

    def add(self, nuclei: Nuclei) -> None:
        self.extend((mask := mask_of(nuclei))[None])
        self.digests.append(_digest_of(mask))
        self.types.append(nuclei.types[1:])

    def types_in(self, rows: Rows) -> dict[str, Integers]:
        """Return the types of all nuclei in each split."""
        return {name: np.concatenate([self.types[r] for r in own]) for name, own in rows.items()}


def prepare_masked(
    dataset: Dataset,
    write: Write,
    on_progress: Callable[[], None],
    predecessors: Predecessors | None = None,
) -> str:
    """Write the prepared copy, and return the digest of its data.json."""
    types = Types(dataset.types) if dataset.types else None
    classes = types.classes if types else []
    history = History(predecessors, partial(_images_in, on_progress), on_progress)
    with preparing(dataset, write, on_progress) as preparation:
        images, masks = preparation.images, _Masks(preparation.scratch_file())
        with open_files(preparation.origin, dataset, on_progress) as files:
            pairs = find_pairs(files, with_types=bool(types))
            read = partial(_source_of, pairs, PairReader(files, types, on_progress))
            splits = DecodedSplits(
                preparation, read(masks), history, lambda _: read(None), _MIN_FOR_A_TEST_SPLIT
            )
        _regroup(splits, masks)
        # Only exact duplicates are compared: the masks of near ones differ as their images do.
        digests = images.fingerprints(np.arange(len(images)))["digest"]
        exact = splits.audited(digests, np.array(masks.digests))
        splits.drop_leaks()
        nuclei = masks.types_in(splits.rows)
        _check_nuclei(preparation.origin.uri, nuclei, classes)
        pixel_format = images.common_format(preparation.origin.uri, splits.rows["train"])

        written = {
            name: PreparedMaskedSplit(
                images=preparation.write_images(name, rows, pixel_format),
                masks=preparation.write_shards(f"{name}-masks", (m[0] for m in masks.read(rows))),
                sizes=preparation.write_array(
                    f"{name}-sizes.npy", np.array([images.shape_of(row)[:2] for row in rows])
                ),
            )
            for name, rows in splits.rows.items()
        }
        history.save(preparation, None, splits.rows)
        warnings = [
            *sizes.thin_classes({n: own - 1 for n, own in nuclei.items()}, classes[1:], "nuclei"),
            *splits.warnings,
            *leakage.conflicting_labels(exact, targets="masks"),
            *sizes.few_different_images(splits.audited(), _MIN_SCORED_IMAGES),
        ]
        contents = MaskedContents(
            classes=classes,
            warnings=merged(warnings) or None,
            levels=preparation.histogram.levels(pixel_format.white),
            **written,
        )
        return preparation.finish(contents)


def _source_of(
    pairs: Mapping[str, list[Pair]], reader: PairReader, masks: _Masks | None
) -> Source:
    """Return the images as one class. Reading one adds its mask to `masks`."""

    def read(own: list[Pair], indices: Integers) -> Iterator[Block]:
        for masked in reader.read([own[index] for index in indices]):
            if masks is not None:
                masks.add(masked.nuclei)
            yield Block(masked.key, masked.pixels[None])

    parts = {n: Part(np.zeros(len(own), np.int64), partial(read, own)) for n, own in pairs.items()}
    return Source(["images"], **parts, check=reader.problems.raise_if_any, warnings=())


def _regroup(splits: DecodedSplits, masks: _Masks) -> None:
    """Keep duplicates together, unless a split would lose all its nuclei, or training a type."""
    trained_on = masks.types_in(splits.rows)["train"]

    def accept(rows: Rows) -> bool:
        types = masks.types_in(rows)
        return all(map(len, types.values())) and bool(np.isin(trained_on, types["train"]).all())

    splits.regroup(np.array([len(own) > 0 for own in masks.types], np.int64), accept)


def _digest_of(mask: Labels) -> int:
    """Hash the outlines and types, as two equal masks may number their nuclei differently."""
    numbers, digest = mask[..., 0], xxh32(mask[..., 1].tobytes())
    for edges in (numbers[1:] != numbers[:-1], numbers[:, 1:] != numbers[:, :-1]):
        digest.update(edges.tobytes())
    return digest.intdigest()


def _images_in(on_progress: Callable[[], None], copy: PreparedCopy) -> tuple[Size, ImagesBySplit]:
    contents = copy.described_as(MaskedContents)

    def images(stored: PreparedMaskedSplit) -> Iterator[Images]:
        split = MaskedSplit(copy, stored, contents.levels, on_progress)
        return (split.pixels(image)[None] for image in range(len(split.sizes)))

    return None, {name: images(stored) for name, stored in contents.splits.items()}


def _check_nuclei(where: str, types: Mapping[str, Integers], classes: list[str]) -> None:
    for name, own in types.items():
        if not own.size:
            raise MisconfiguredError(
                f"{where}: the masks of the {name} split show no nucleus. Check them, or change "
                "the split."
            )
    if lacking := [name for n, name in enumerate(classes[1:], 1) if n not in types["train"]]:
        raise MisconfiguredError(
            f"{where}: no training nucleus is of the type {first_few(lacking)}. Check "
            "dataset.types."
        )
