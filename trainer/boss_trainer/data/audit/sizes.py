"""Finds the classes and the splits that are too small to score."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from boss_core.api.status import StudyWarning
from boss_core.programs.recipe.dataset import Dataset, count_of
from boss_trainer.data.arrays import Integers
from boss_trainer.data.audit.leakage import AuditedSplit
from boss_trainer.data.problems import warning_of
from boss_trainer.data.splitting import scoring_split

MIN_PER_CLASS = 5
MIN_SCORED_IMAGES = 100


def thin_classes(
    labels: Mapping[str, Integers], classes: Sequence[str], nouns: str = "images"
) -> Iterator[StudyWarning]:
    """Warn of classes that a split lacks or barely has, unless no split has them."""
    sizes = {
        name: np.bincount(own[own >= 0], minlength=len(classes))[: len(classes)]
        for name, own in labels.items()
    }
    occurs = np.sum([*sizes.values()], axis=0) > 0
    missing, small = [], []
    for name, own in sizes.items():
        missing += [
            (classes[c], f"in {name}") for c in np.flatnonzero(occurs & (own == 0)).tolist()
        ]
        if name != "train":
            few = np.flatnonzero((own > 0) & (own < MIN_PER_CLASS)).tolist()
            small += [(classes[c], f"has {own[c]} in {name}") for c in few]
    advice = f"Add {nouns} of such a class, hold out a larger share, or merge it with another."
    if count := len(dict(missing)):
        yield warning_of(
            "ClassMissing",
            f"{_classes(count)} no {nouns} in a split, so the scores say nothing about "
            f"{'it' if count == 1 else 'them'}.",
            advice,
            count,
            (f"no {name} {where}" for name, where in missing),
        )
    if count := len(dict(small)):
        yield warning_of(
            "ClassTooSmall",
            f"{_classes(count)} fewer than {MIN_PER_CLASS} {nouns} in a held-out split, "
            "which is too few to score.",
            advice,
            count,
            (f"{name} {where}" for name, where in small),
        )


def short_splits(
    drawn: Mapping[str, int], dataset: Dataset, count: int, predecessors: Sequence[str]
) -> Iterator[StudyWarning]:
    """Warn of each split that was drawn short, from `count` images, to avoid seen ones."""
    asked = {"validation": dataset.validation, "test": dataset.test}
    for name, size in asked.items() if predecessors else ():
        if size and name in drawn and drawn[name] < 0.9 * (wanted := count_of(size, count)):
            yield warning_of(
                "SeenInTraining",
                f"The {name} split has {drawn[name]:,} images in place of {wanted:,}.",
                f"The others have been seen by {' or '.join(predecessors)}, and give no score.",
                wanted - drawn[name],
            )


def small_validation(
    sizes: Mapping[str, int], noun: str = "image", minimum: int = MIN_SCORED_IMAGES
) -> Iterator[StudyWarning]:
    """Warn if the split that scores the trials is too small to rank them."""
    name = scoring_split(sizes)
    if (count := sizes[name]) < minimum:
        yield warning_of(
            "SmallValidation",
            f"The {name} split, which scores the trials, has {count} {noun}{'s' * (count > 1)}. "
            "That is too few to tell the best trials apart, so a score on it is partly luck.",
            f"Give it at least {minimum}: add {noun}s, or raise dataset.{name}.",
            count,
        )


def few_different_images(
    splits: Mapping[str, AuditedSplit], minimum: int = MIN_SCORED_IMAGES
) -> Iterator[StudyWarning]:
    """Warn as `small_validation` does, but count the duplicates of an image once."""
    clusters = splits[name := scoring_split(splits)].clusters
    count = len(np.unique(clusters))
    noun = "image" if count == len(clusters) else "different image"
    return small_validation({name: count}, noun, minimum)


def _classes(count: int) -> str:
    return "1 class has" if count == 1 else f"{count:,} classes have"
