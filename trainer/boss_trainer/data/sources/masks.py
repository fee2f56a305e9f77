"""Finds segmentation masks that are mixed in with the images."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np

from boss_trainer.data.sources.class_names import words_of
from boss_trainer.data.sources.decoding import decode
from boss_trainer.data.sources.files import MAX_FILE_BYTES, Files
from boss_trainer.data.sources.image_formats import UnusableImageError

_MASK = "masks?|msk|segs?|segmentations?|gt|ground_?truth|labels?|annotations?|trimaps?"
_NAMED_MASK = re.compile(
    rf"^(?:{_MASK})(?![a-z])[ _.-]*|(?:[ _.-]+|(?<=\d))(?:{_MASK})(?:[ _.-]*\d+)?$"
)
_NAMED_IMAGE = re.compile(r"^(?:image|img)[ _.-]*|[ _.-]+(?:image|img)$")
_LAST_WORD = re.compile(r"(?<=\d)[a-z]+$|[ _.-]+\d*[a-z]+\d?$")
_IN_A_CLASS_NAME = {"with", "without", "no", "wearing"}
_SAMPLES = 8
_MAX_KINDS = 20
_MAX_COLOURS = 8


def find_masks(files: Files, keys: Sequence[str]) -> set[str]:
    """Return the keys of the masks.

    A mask is named after its photograph, or it or its folder is named for masks. Where the names
    leave it open, a few files of each kind are decoded.
    """
    is_flat = cache(partial(_is_flat, files))
    photographs = defaultdict(list)
    for key in keys:
        folder, stem, _ = _parts(key)
        if not _NAMED_MASK.search(stem):
            photographs[folder, _NAMED_IMAGE.sub("", stem)].append(key)

    masks: set[str] = set()
    pairs = defaultdict(list)  # a possible mask and its photograph, by how the mask is named
    for key in keys:
        folder, stem, extension = _parts(key)
        if _NAMED_MASK.search(stem):
            if (folder, _NAMED_IMAGE.sub("", _NAMED_MASK.sub("", stem))) in photographs:
                masks.add(key)
            continue
        for base in dict.fromkeys([stem, _LAST_WORD.sub("", stem)]):
            twins = photographs.get((folder, _NAMED_IMAGE.sub("", base)), [])
            if twin := next((other for other in twins if other != key), None):
                pairs[stem[len(base) :], extension].append((key, twin))

    for kind in [
        *sorted(pairs.values(), key=len)[-_MAX_KINDS:],
        _called_masks([key for key in keys if key not in masks]),
        *_in_folders_of_masks(keys),
    ]:
        samples = kind[:: max(1, len(kind) // _SAMPLES)][:_SAMPLES]
        confirmed = sum(is_flat(mask) and not is_flat(other) for mask, other in samples)
        if confirmed >= 0.75 * len(samples):
            masks.update(mask for mask, _ in kind)
    return masks


def _called_masks(keys: Sequence[str]) -> list[tuple[str, str]]:
    """Return the files such as 7_lesion_mask.png, each paired with another of its folder."""
    named = dict.fromkeys(key for key in keys if _mentions_masks(posixpath.basename(key)))
    others = defaultdict(list)
    for key in keys:
        if key not in named:
            others[posixpath.dirname(key)].append(key)
    return [
        (key, beside[n % len(beside)])
        for n, key in enumerate(named)
        if (beside := others.get(posixpath.dirname(key)))
    ]


def _mentions_masks(name: str) -> bool:
    words = words_of(name)
    return any(re.fullmatch(_MASK, word) for word in words) and _IN_A_CLASS_NAME.isdisjoint(words)


def _in_folders_of_masks(keys: Sequence[str]) -> Iterator[list[tuple[str, str]]]:
    """Yield the files of each such folder, each paired with a file from elsewhere."""
    folders = defaultdict(list)
    for key in keys:
        folders[posixpath.dirname(key)].append(key)
    named = [folder for folder in folders if _mentions_masks(posixpath.basename(folder))]
    if others := [key for folder in folders if folder not in named for key in folders[folder]]:
        for folder in named:
            yield [(key, others[n % len(others)]) for n, key in enumerate(folders[folder])]


def _parts(key: str) -> tuple[str, str, str]:
    folder, name = posixpath.split(key)
    return folder, *posixpath.splitext(name.lower())


def _is_flat(files: Files, key: str) -> bool:
    """Whether an image consists of plain areas. JPEG blurs those, but leaves black and white."""
    if not 0 < files.sizes[key] <= MAX_FILE_BYTES:
        return False
    try:
        pixels = decode(files.read(key))
    except UnusableImageError:  # which is reported when all images are read
        return False
    rows = pixels[:: max(1, len(pixels) // 64)]
    if len(np.unique(rows.reshape(-1, rows.shape[-1]), axis=0)) <= _MAX_COLOURS:
        return True
    is_like_its_neighbour = (rows[:, 1:] == rows[:, :-1]).all(-1)
    is_black_or_white = (rows < 16) | ((rows > 239) & (rows < 256))
    return bool(is_like_its_neighbour.sum() > 0.9 * rows[..., 0].size) or bool(
        is_black_or_white.mean() > 0.95
    )
