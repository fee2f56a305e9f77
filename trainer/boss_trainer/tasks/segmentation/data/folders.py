"""Pairs images with their masks: images/x.png with masks/x.png, or with Labels/x.mat."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from boss_trainer.data.problems import Problems, first_few
from boss_trainer.data.sources.files import Files, is_image, is_visible
from boss_trainer.data.sources.folders import advice_on_archives
from boss_trainer.data.sources.image_files import check_file, note_lost_folders
from boss_trainer.data.sources.source import SPLIT_NAMES
from boss_trial.errors import MisconfiguredError

_ROLES = {"images": "image", "masks": "mask", "labels": "mask", "types": "types"}
_LAYOUT = (
    "Images go in images/ and masks of the same names in masks/ or labels/, either at the top or "
    "in each of train/, val/ and test/."
)


class Pair(NamedTuple):
    image: str
    mask: str
    types: str | None = None
    """The file of its types, if they are wanted. A .mat file holds both."""


def is_mat(key: str) -> bool:
    return key.lower().endswith(".mat")


def find_pairs(files: Files, *, with_types: bool) -> dict[str, list[Pair]]:
    """Return the pairs of each split. Other folders, such as CoNSeP's Overlay, are ignored."""
    problems = Problems(files.uri)
    note_lost_folders(filter(_is_part_of_the_layout, files.lost_folders()), problems)
    problems.raise_if_any()
    found: dict[tuple[PurePosixPath, str], dict[str, str]] = defaultdict(dict)
    for key, size in files.sizes.items():
        path = PurePosixPath(key)
        role = _ROLES.get(path.parent.name.lower())
        if role is None or (role == "types" and not with_types):
            continue
        if is_image(key) or (role == "mask" and is_mat(key) and is_visible(key)):
            check_file(key, size, problems)
            if (other := found[path.parent.parent, path.stem].setdefault(role, key)) != key:
                problems.add("Files of one name", f"{other} and {key}", "Remove one of each.")
    if not any("image" in keys for keys in found.values()):
        raise MisconfiguredError(
            f"{files.uri} has no folder of images. {advice_on_archives(files) or _LAYOUT}"
        )

    split_of = _splits(files, {home for home, _ in found})
    pairs = defaultdict(list)
    for (home, _), keys in found.items():
        image, mask, types = (keys.get(role) for role in ("image", "mask", "types"))
        if with_types and mask and is_mat(mask):
            types = types or mask
        if not image:
            problems.add("Masks with no image", str(mask or types), _LAYOUT)
        elif not mask:
            problems.add("Images with no mask", image, _LAYOUT)
        elif with_types and not types:
            problems.add("Images with no types", image, "Add types/, or leave out dataset.types.")
        else:
            pairs[split_of[home]].append(Pair(image, mask, types))
    problems.raise_if_any()
    return {split: sorted(members) for split, members in pairs.items()}


def _is_part_of_the_layout(key: str) -> bool:
    name = PurePosixPath(key).name.lower()
    return name in SPLIT_NAMES or _ROLES.get(name) in ("image", "mask")


def _splits(files: Files, homes: set[PurePosixPath]) -> dict[PurePosixPath, str]:
    """Return the split of each home, which is a folder that holds images/."""
    splits = {home: SPLIT_NAMES.get(home.name.lower(), "") for home in homes}
    if list(splits.values()) == [""]:
        return dict.fromkeys(homes, "train")
    side_by_side = len({home.parent for home in homes}) == 1
    if not (side_by_side and all(splits.values()) and "train" in splits.values()):
        names = sorted(f"{home}/" for home in homes)
        raise MisconfiguredError(f"{files.uri} has its data in {first_few(names)}. {_LAYOUT}")
    return splits
