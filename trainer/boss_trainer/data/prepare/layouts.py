"""Chooses the reader for a data set, from its spec and its files."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext

from boss_core.programs.recipe.dataset import Dataset, ImageSize
from boss_trainer.data.builtin.published import PublishedFiles
from boss_trainer.data.builtin.readers import read_builtin
from boss_trainer.data.sources.archives import Archive, unpacked
from boss_trainer.data.sources.files import Files, Origin, is_image
from boss_trainer.data.sources.folders import read_folders
from boss_trainer.data.sources.image_files import Reader, check_file, note_lost_folders
from boss_trainer.data.sources.index import read_index
from boss_trainer.data.sources.labeling import CLASSES, Labeling
from boss_trainer.data.sources.npz import read_npz
from boss_trainer.data.sources.source import Block, Source
from boss_trial.errors import MisconfiguredError


def open_files(
    origin: Origin, dataset: Dataset, on_progress: Callable[[], None]
) -> AbstractContextManager[Files]:
    key = _archive_to_unpack(origin, dataset)
    return unpacked(origin, key, on_progress) if key else nullcontext(origin)


def _archive_to_unpack(origin: Origin, dataset: Dataset) -> str | None:
    name = origin.single_file
    if not origin.entries:
        raise MisconfiguredError(
            f"{origin.uri} does not exist, or is empty. Check dataset.uri. In a cluster, a path "
            "must be on a volume of the pod."
        )
    if name and name.lower().endswith((".csv", ".tsv")):
        raise MisconfiguredError(
            f"dataset.uri points at a table. Set it to {origin.store.uri}, and dataset.index.path "
            f"to {name}."
        )
    if dataset.name and not name:
        return PublishedFiles(origin, dataset.name).archive_to_unpack()
    return name


def read_source(
    files: Files, dataset: Dataset, size: ImageSize | None, labeling: Labeling = CLASSES
) -> Source:
    if dataset.name:
        return read_builtin(dataset.name, files, size)
    if isinstance(files, Archive) and files.uri.lower().endswith(".npz"):
        if dataset.index:
            raise MisconfiguredError(f"{files.uri} has its own labels. Leave out dataset.index.")
        return read_npz(files, size)
    if dataset.index:
        return read_index(files, dataset.index, size, labeling)
    return read_folders(files, size)


def read_unlabeled(
    origin: Origin, size: ImageSize, on_progress: Callable[[], None]
) -> Iterator[Block]:
    """Yield the images at any depth of a folder or an archive."""
    archive = origin.single_file
    with unpacked(origin, archive, on_progress) if archive else nullcontext(origin) as files:
        if not (keys := [key for key in files.sizes if is_image(key)]):
            raise MisconfiguredError(f"{origin.uri} has no images. Check dataset.unlabeledUri.")
        reader = Reader(files, size)
        note_lost_folders(files.lost_folders(), reader.problems)
        for key in keys:
            check_file(key, files.sizes[key], reader.problems)
        reader.problems.raise_if_any()
        yield from reader.read(keys)
        reader.problems.raise_if_any()
