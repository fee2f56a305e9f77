"""Recognises would-be class folders that are named like splits, folds or masks."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from boss_trainer.data.sources.class_names import words_of

_TRAINING = {"train", "training"}
_UNLABELLED = {"test", "testing", "unlabeled", "unlabelled"}
_HELD_OUT = _UNLABELLED | {"tests", "val", "validate", "validation", "holdout", "heldout"}
_HELD_OUT_OR_A_CLASS = {"valid", "dev", "eval", "evaluation", "pred", "predict", "prediction"}
_SPLITS = _TRAINING | _HELD_OUT | _HELD_OUT_OR_A_CLASS

_IMAGES = {"image", "images", "img", "imgs", "jpegimages"}
_MASKS = {"mask", "masks", "label", "labels", "annotations", "gt", "groundtruth"}
_FILLERS = _IMAGES | {
    *("data", "dataset", "dir", "files", "folder", "set", "split", "v"),
    *("jpeg", "jpg", "photos", "pics", "pictures", "png", "samples"),
    *("final", "new", "private", "public", "stg"),
}
_SERIES = {"batch", "chunk", "fold", "images", "part", "shard", "split", "subset"}

_JOINED = re.compile(f"({'|'.join(sorted(_SPLITS))})({'|'.join(sorted(_FILLERS))})")


class _Name(NamedTuple):
    text: str
    words: list[str]

    @property
    def split(self) -> str | None:
        return next((word for word in self.words if word in _SPLITS), None)

    @property
    def subject(self) -> tuple[str, ...]:
        """The words beyond a split: none in test_images_2, and tube in test tube."""
        return tuple(
            word
            for word in self.words
            if not (word in _SPLITS or word in _FILLERS or word.isdigit())
        )

    def is_only(self, splits: set[str]) -> bool:
        return self.split in splits and not self.subject


def is_for_unlabelled_images(folder: str) -> bool:
    return _parse(folder).is_only(_UNLABELLED)


def images_and_masks(folders: Collection[str]) -> list[str]:
    names = [*map(_parse, folders)]
    images = [n.text for n in names if not n.subject and _IMAGES.intersection(n.words)]
    masks = [n.text for n in names if n.subject and _MASKS.issuperset(n.subject)]
    return images + masks if images and masks else []


def parts_of_the_data(folders: Collection[str]) -> list[str]:
    """Return the folders that are named like splits or folds."""
    names = [*map(_parse, folders)]
    return _splits(names) or _held_out(names) or _series(names)


def _splits(names: list[_Name]) -> list[str]:
    """Return the evident splits. Alone, train may be a vehicle, and test a group of patients."""
    trained_on = {name.subject for name in names if name.split in _TRAINING}
    tested_on = {name.subject for name in names if name.split and name.split not in _TRAINING}
    paired = trained_on & tested_on
    if pairs := [name.text for name in names if name.split and name.subject in paired]:
        return pairs
    others = [name for name in names if not name.is_only(_HELD_OUT)]
    if len(others) > 1 or any(_FILLERS.intersection(n.words) and not n.subject for n in others):
        return [name.text for name in names if name.is_only(_HELD_OUT)]
    return []


def _held_out(names: list[_Name]) -> list[str]:
    """Return valid beside cat and dog, or cat_test beside cat, but not valid beside invalid."""
    plain = {name.subject for name in names if not name.split}
    has_opposite = any({"invalid", "non", "not", "control"} & {*name.words} for name in names)
    return [
        name.text
        for name in names
        if name.split in _HELD_OUT | _HELD_OUT_OR_A_CLASS
        and not has_opposite
        and (name.subject in plain or (plain and not name.subject))
        # Were valid a split, forged would be the only class.
        and (name.subject in plain or len(names) > 2 or name.split in _HELD_OUT)
    ]


def _series(names: list[_Name]) -> list[str]:
    """Return numbered series such as fold1 and fold2."""
    series = defaultdict(list)
    for text, words in names:
        if len(words) > 1 and words[-1].isdigit() and words[-2] in _SERIES:
            series[tuple(words[:-1])].append(text)
    return [text for texts in series.values() if len(texts) > 1 for text in texts]


def _parse(folder: str) -> _Name:
    words: list[str] = []
    for word in words_of(folder):
        words += joined.groups() if (joined := _JOINED.fullmatch(word)) else [word]
    return _Name(folder, words)
