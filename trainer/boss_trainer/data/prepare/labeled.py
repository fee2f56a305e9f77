"""Prepares images of one size that each have a label."""

import contextlib
from collections.abc import Callable
from functools import partial

import numpy as np

from boss_core.programs.recipe.dataset import Dataset, ImageSize
from boss_trainer.data import thumbnails
from boss_trainer.data.audit import sizes
from boss_trainer.data.input_size import PretrainedSize, StoredSize
from boss_trainer.data.labels import training_labels
from boss_trainer.data.pixels import to_format
from boss_trainer.data.prepare.decoded_splits import DecodedSplits
from boss_trainer.data.prepare.history import History, ImagesBySplit, Predecessors, Size
from boss_trainer.data.prepare.layouts import open_files, read_source, read_unlabeled
from boss_trainer.data.prepare.preparation import preparing
from boss_trainer.data.prepared.copy import Contents, PreparedCopy, PreparedSplit, Write
from boss_trainer.data.prepared.inventory import take_inventory
from boss_trainer.data.prepared.splits import SplitInShards
from boss_trainer.data.problems import merged
from boss_trainer.data.sources.files import Origin
from boss_trainer.data.sources.labeling import CLASSES, Labeling
from boss_trainer.data.sources.source import Source
from boss_trial.errors import MisconfiguredError

_SAMPLED_SIZES = 16


def prepare(
    dataset: Dataset,
    write: Write,
    on_progress: Callable[[], None],
    pretrained_size: PretrainedSize | StoredSize | None = None,
    predecessors: Predecessors | None = None,
    labeling: Labeling = CLASSES,
) -> str:
    """Write the prepared copy, and return the digest of its data.json."""
    history = History(predecessors, partial(_images_in, on_progress), on_progress)
    with preparing(dataset, write, on_progress) as preparation:
        images = preparation.images
        with open_files(preparation.origin, dataset, on_progress) as files:
            read_at = partial(read_source, files, dataset, labeling=labeling)
            size = dataset.image_size
            if pretrained_size and not size:
                size = pretrained_size.for_images(_longest_side(read_at))
            splits = DecodedSplits(preparation, source := read_at(size), history, read_at)
        splits.regroup(splits.labels)
        conflicts = splits.conflicts()
        splits.drop_leaks()
        labeled = splits.rows["train"]
        # Settings that do not fit the labels must fail now, and not in each trial.
        training_labels(splits.labels[labeled], dataset, source.classes)
        height, width, _ = images.shape_of(0)
        if unlabeled := Origin(dataset.unlabeled_uri) if dataset.unlabeled_uri else None:
            size = ImageSize.model_construct(height=height, width=width)
            splits.add_unlabeled(read_unlabeled(unlabeled, size, on_progress))
        pixel_format = images.common_format(preparation.origin.uri, splits.rows["train"])

        labels = {name: splits.targets[rows] for name, rows in splits.rows.items()}
        written = {
            name: PreparedSplit(
                shards=preparation.write_images(name, rows, pixel_format),
                labels=preparation.write_array(f"{name}-labels.npy", labels[name]),
            )
            for name, rows in splits.rows.items()
        }
        samples = [
            thumbnails.shrunk(image, pixel_format.white)
            for batch in images.read(labeled[thumbnails.choose(splits.labels[labeled])])
            for image in to_format(batch, pixel_format)
        ]
        history.save(preparation, (height, width), splits.rows)
        occurrences = {name: labeling.occurrences(own) for name, own in labels.items()}
        warnings = [
            *splits.warnings,
            *conflicts,
            *sizes.thin_classes(occurrences, source.classes),
            *sizes.few_different_images(splits.audited()),
            *source.warnings,
        ]
        contents = Contents(
            classes=source.classes,
            warnings=merged(warnings) or None,
            training_images=len(labels["train"]),
            imbalanced=labeling.is_imbalanced(labels["train"]) or None,
            output_scale=labeling.output_scale(labels["train"]),
            preprocessing=preparation.histogram.preprocessing(pixel_format.white),
            samples=preparation.write_array("samples.npy", np.stack(samples)),
            groups=preparation.write_array("groups.npy", splits.related()),
            **written,
        )
        if unlabeled:
            inventory = take_inventory(unlabeled, every_image=True)
            file = preparation.write_file("unlabeled-inventory.json.gz", inventory)
            contents = contents.replace(unlabeled_inventory=file)
        return preparation.finish(contents)


def _images_in(on_progress: Callable[[], None], copy: PreparedCopy) -> tuple[Size, ImagesBySplit]:
    preprocessing = copy.contents.preprocessing
    return (preprocessing.height, preprocessing.width), {
        name: SplitInShards(copy, split, on_progress).chunks()
        for name, split in copy.contents.splits.items()
    }


def _longest_side(read_at: Callable[[None], Source]) -> int | None:
    """Return the images' longest side, or None if a sample differs in size or is too large."""
    with contextlib.suppress(MisconfiguredError):
        train = read_at(None).train
        some = np.unique(np.linspace(0, len(train.labels) - 1, _SAMPLED_SIZES).astype(np.int64))
        return max((max(block.images.shape[1:3]) for block in train.read(some)), default=None)
    return None
