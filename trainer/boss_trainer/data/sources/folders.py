"""Class folders: CLASS/image, or train/CLASS/image with optional val/ and test/ beside it.

CLASS may be a path, as in Fruit/Apple/Golden, whose innermost folder is the class.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from boss_core.api.status import StudyWarning
from boss_core.programs.recipe.dataset import ImageSize
from boss_core.tasks import TASKS
from boss_trainer.data.problems import NOT_UTF_8, Problems, first_few, warning_of
from boss_trainer.data.sources import folder_names
from boss_trainer.data.sources.class_names import check_spellings, class_name
from boss_trainer.data.sources.files import (
    ARCHIVE_SUFFIXES,
    Files,
    is_document,
    is_image,
    is_visible,
)
from boss_trainer.data.sources.image_files import note_lost_folders, source_of, without_masks
from boss_trainer.data.sources.labeling import Item
from boss_trainer.data.sources.nested_folders import class_names
from boss_trainer.data.sources.source import SPLIT_NAMES, Source
from boss_trial.errors import MisconfiguredError

_LAYOUT = "Images go in CLASS/, or else in train/CLASS/, val/CLASS/ and test/CLASS/."
_FILES_OF_A_CLASS = 5
# A zip that names no encoding is read as Western European. Other scripts then look like this.
_NOT_WESTERN = re.compile("[^ -~À-ÿµ°]|[^ -~]{3}|^[^A-Za-z]*[^ -~][^A-Za-z]*$")


def read_folders(files: Files, size: ImageSize | None) -> Source:
    problems = Problems(files.uri)
    items, unlabelled = _sort_images(files, problems)
    # A link below the class folders would have led to no image of a class.
    depth = max((item.key.count("/") for item in items), default=None)
    lost = [key for key in files.lost_folders() if depth is None or key.count("/") < depth]
    note_lost_folders(lost, problems)
    if not (items or problems):
        raise MisconfiguredError(f"{files.uri} has no images. {_advice(files) or _LAYOUT}")
    if not lost and len({item.label for item in items}) < 2 and (advice := _advice(files)):
        raise MisconfiguredError(f"{files.uri} has no class folders. {advice}")
    # What has a folder in a held-out split too is a class, whatever its name.
    confirmed = {item.label for item in items if item.split != "train"}
    classes = sorted({item.label for item in items if item.split == "train"})
    _check_are_classes(files, classes, confirmed)
    _check_for_unread_classes(files, items, problems)
    items, of_masks = without_masks(items, files)
    check_spellings({item.label: posixpath.dirname(item.key) for item in items}.items(), problems)
    problems.raise_if_any()
    return source_of(
        items, files, size, problems, [*_warnings(files, items, unlabelled), *of_masks]
    )


def _sort_images(files: Files, problems: Problems) -> tuple[list[Item], list[str]]:
    """Return the images in class folders, and those of a test folder that has no classes."""
    folders = _without_enclosing_folders(
        {key: key.split("/")[:-1] for key in files.sizes if is_image(key)}
    )
    tops = {path[0] for path in folders.values() if path}
    nested = {path[0] for path in folders.values() if len(path) > 1}
    has_training_classes = any(_split_of(top) == "train" for top in nested)
    has_splits = has_training_classes or all(map(_split_of, tops))
    left_out = {*filter(folder_names.is_for_unlabelled_images, tops - nested)}
    flat = tops - nested
    placed: dict[str, tuple[str, tuple[str, ...]]] = {}
    unlabelled = []
    for key, path in folders.items():
        match path if has_splits else ["train", *path]:
            case ["train", top, label] if (
                not has_splits and (split := _split_of(top)) and label in flat
            ):
                placed[key] = split, (class_name(label),)
            case [top, *parents, label] if (split := _split_of(top)) and not any(
                map(_split_of, parents)
            ):
                placed[key] = split, tuple(map(class_name, [*parents, label]))
            case [top] if has_training_classes and top in left_out:
                unlabelled.append(key)
            case _:
                problems.add("Images out of place", key, _LAYOUT)
    names = class_names({place: key for key, place in reversed(placed.items())}, problems)
    items = [
        Item(key, names[path], split) for key, (split, path) in placed.items() if path in names
    ]
    return items, unlabelled


def _split_of(folder: str) -> str | None:
    return SPLIT_NAMES.get(class_name(folder).lower())


def _check_are_classes(files: Files, classes: list[str], confirmed: set[str]) -> None:
    if names := folder_names.images_and_masks(classes):
        tasks = " or ".join(task.name for task in TASKS if task.reads_masks)
        raise MisconfiguredError(
            f"{files.uri}: {first_few(names)} are folders of images and their masks, not "
            f"classes. Set task: {tasks}, or rename them if they are classes."
        )
    if names := [n for n in folder_names.parts_of_the_data(classes) if n not in confirmed]:
        raise MisconfiguredError(
            f"{files.uri} has folders named like splits or folds, which would become classes: "
            f"{first_few(names)}. {_advice(files) or _LAYOUT} Move unlabelled images out of "
            "dataset.uri. If such a folder is a class, rename it or use an index."
        )


def _check_for_unread_classes(files: Files, items: list[Item], problems: Problems) -> None:
    """Note folders beside the classes with only unknown files, but for a stray one or two."""
    class_sizes = Counter(posixpath.dirname(item.key) for item in items)
    homes = {posixpath.dirname(folder) for folder in class_sizes}
    unread = defaultdict(list)
    for key in files.sizes:
        folder = posixpath.dirname(key)
        is_beside = posixpath.dirname(folder) in homes and not (
            folder in homes or folder in class_sizes
        )
        if folder and is_beside and is_visible(key) and not (is_image(key) or is_document(key)):
            unread[folder].append(key)
    for keys in unread.values():
        if len(keys) >= min(_FILES_OF_A_CLASS, *class_sizes.values()):
            problems.add(
                "Folders beside the classes whose files do not have the extension of an image",
                keys[0],
                "If they are classes, save their images as PNG. Otherwise move them away.",
            )


def _warnings(files: Files, items: list[Item], unlabelled: list[str]) -> Iterator[StudyWarning]:
    if count := len(unlabelled):
        yield warning_of(
            "ImagesLeftOut",
            f"Images that are in no class folder have no labels, and are left out: {count:,}.",
            "To score on them, put them in test/CLASS/. Otherwise dataset.test takes a test "
            "split from the training images.",
            count,
            unlabelled,
        )
    garbled = [
        class_name(name)
        for name in dict.fromkeys(item.key.split("/")[-2] for item in items)
        if NOT_UTF_8.search(name) or (name in files.guessed_names and _NOT_WESTERN.search(name))
    ]
    if garbled:
        yield warning_of(
            "GarbledClassNames",
            f"Class names that are not stored as UTF-8 may be garbled: {len(garbled):,}.",
            "The scores are not affected. To fix the names, rename the folders or repack the "
            "archive with UTF-8 names.",
            len(garbled),
            garbled,
        )


def _without_enclosing_folders(folders: dict[str, list[str]]) -> dict[str, list[str]]:
    """Drop the top folders that hold everything, such as the one in an archive of a folder."""
    while folders and all(len(path) > 1 for path in folders.values()):
        top, *others = {path[0] for path in folders.values()}
        if others or _split_of(top):
            break
        folders = {key: path[1:] for key, path in folders.items()}
    return folders


def advice_on_archives(files: Files) -> str:
    packed = _ending_in(files, ARCHIVE_SUFFIXES)
    return f"To read {packed}, point dataset.uri at the file itself." if packed else ""


def _advice(files: Files) -> str:
    tables = _ending_in(files, (".csv", ".tsv"))
    on_tables = f"To take the labels from {tables}, set dataset.index." if tables else ""
    return advice_on_archives(files) or on_tables


def _ending_in(files: Files, suffixes: tuple[str, ...]) -> str:
    return first_few([k for k in files.sizes if is_visible(k) and k.lower().endswith(suffixes)])
