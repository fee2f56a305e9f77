"""The data as a trial sees it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Generic, TypeVar

import numpy as np

from boss_core.api.status import StudyWarning
from boss_core.contract import Artifact
from boss_core.programs.recipe.assignments import Export, Train
from boss_core.programs.recipe.dataset import Dataset
from boss_core.programs.recipe.model_card import OutputScale, Preprocessing
from boss_core.store import Store
from boss_trainer.data.arrays import Images, Integers
from boss_trainer.data.audit import sizes
from boss_trainer.data.labels import training_labels
from boss_trainer.data.prepared.copy import PreparedCopy
from boss_trainer.data.prepared.splits import Split, SplitInMemory, SplitInShards
from boss_trainer.data.statistics import Histogram
from boss_trial.errors import MisconfiguredError

SplitT = TypeVar("SplitT")
StoredT = TypeVar("StoredT")


@dataclass(frozen=True)
class Data(Generic[SplitT]):
    """A study's splits. Each is fetched on first use, so a trial never reads the test split."""

    classes: list[str]
    preprocessing: Preprocessing
    train: Callable[[], SplitT]
    validation: Callable[[], SplitT]
    """The split that scores epochs and trials: under selectOn: Test, the test split."""
    test: Callable[[], SplitT | None]
    warnings: Sequence[StudyWarning] = ()
    output_scale: OutputScale | None = None
    groups: Callable[[], Integers] | None = None
    """As `Contents.groups`. If left out, no two images are related."""


def data_of(
    classes: list[str],
    preprocessing: Preprocessing,
    stored: Mapping[str, StoredT],
    open_split: Callable[[StoredT], SplitT],
    warnings: Sequence[StudyWarning] | None,
    output_scale: OutputScale | None = None,
) -> Data[SplitT]:
    """Return data that opens each of the `stored` splits at most once."""

    @cache
    def split(name: str) -> SplitT:
        return open_split(stored[name])

    return Data(
        classes,
        preprocessing,
        train=lambda: split("train"),
        validation=lambda: split("validation" if "validation" in stored else "test"),
        test=lambda: split("test") if "test" in stored else None,
        warnings=warnings or (),
        output_scale=output_scale,
    )


def open_data(
    assignment: Train | Export, store: Store, on_progress: Callable[[], None]
) -> Data[Split]:
    data = _as_prepared(assignment, store, on_progress)

    @cache
    def train() -> Split:
        split = data.train()
        split.labels = training_labels(split.labels, assignment.dataset, data.classes)
        return split

    return replace(data, train=train)


def _as_prepared(
    assignment: Train | Export, store: Store, on_progress: Callable[[], None]
) -> Data[Split]:
    if assignment.dataset.name == "digits":
        return _digits(assignment.dataset)
    copy = prepared_copy(assignment, store)
    contents = copy.contents
    data: Data[Split] = data_of(
        contents.classes,
        contents.preprocessing,
        contents.splits,
        lambda split: SplitInShards(copy, split, on_progress),
        contents.warnings,
        contents.output_scale,
    )
    file = contents.groups
    return replace(data, groups=partial(copy.read_array, file)) if file else data


def prepared_copy(assignment: Train | Export, store: Store) -> PreparedCopy:
    if assignment.data is None:
        raise MisconfiguredError("The assignment names no prepared data.")
    return PreparedCopy(assignment.data, store)


def samples(data: Artifact | None, dataset: Dataset, store: Store, count: int) -> Images:
    """Return up to eight training thumbnails: none before the preparation, or from a factory."""
    if data:
        copy = PreparedCopy(data, store)
        return copy.read_array(copy.contents.samples)[:count]
    if dataset.name == "digits":
        from boss_trainer.data import thumbnails

        train = _digits(dataset).train()
        images = train.take(thumbnails.choose(train.labels)[:count])
        return np.stack([thumbnails.shrunk(image, white=255) for image in images])
    return np.empty((0, 0, 0, 3), np.uint8)


def _digits(dataset: Dataset) -> Data[Split]:
    from boss_trainer.data.builtin.digits import read_digits

    source = read_digits(dataset.image_size)
    pixels = np.concatenate([block.images for block in source.train.blocks()])
    splits = {
        name: SplitInMemory(pixels[rows], source.train.labels[rows])
        for name, rows in source.draw_splits(dataset).items()
    }
    histogram = Histogram()
    for images in splits["train"].chunks():
        histogram.add(images)
    labels = {name: split.labels for name, split in splits.items()}
    warnings = [  # no two digits are the same, so only the sizes need an audit
        *sizes.thin_classes(labels, source.classes),
        *sizes.small_validation({name: len(own) for name, own in labels.items()}),
    ]
    form = histogram.preprocessing(white=255)
    return data_of(source.classes, form, splits, lambda split: split, warnings)
