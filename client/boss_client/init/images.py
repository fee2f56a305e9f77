"""Drafts the manifest of a folder of images, which the trainer's own readers check."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from boss_client.errors import BadInputError
from boss_client.init.draft import Draft, scalar
from boss_core.programs.recipe.dataset import Dataset, ImageSize, Index
from boss_core.store import StoreError
from boss_trainer.data.problems import OtherTaskError
from boss_trainer.data.sources.files import MAX_FILE_BYTES, Files, Origin, is_image, is_visible
from boss_trainer.data.sources.folders import read_folders
from boss_trainer.data.sources.index import read_index
from boss_trainer.data.sources.index_flags import are_flags
from boss_trainer.data.sources.source import SPLIT_NAMES, Source
from boss_trainer.data.sources.table import Table
from boss_trainer.tasks.registry import definition_of
from boss_trial.errors import MisconfiguredError

_LABEL = re.compile(
    r"(?i)(label|class|category|target|diagnosis|species|finding|tag)(e?s|.?name)?|y"
)
_NO_LABEL = re.compile(r"(?i)patient|subject|group|slide|video|fold|split|(^|[\W_])id$")
_DECIMAL = re.compile(r"-?\d*[.,]\d+")  # measurements need not repeat
_SIZE = ImageSize(height=224, width=224)  # no image is decoded here, so any will do
_MAX_TABLES = 8
_ROWS_COMPARED = 20


def draft_images(folder: Path, out: Path) -> Draft:
    uri = Path(os.path.relpath(folder.resolve(), out.absolute().parent.resolve())).as_posix()
    dataset: dict[str, object] = {"uri": f"./{uri}" if uri.startswith("~") else uri}
    note = todo = ""
    try:
        files = Origin(str(folder.resolve()))
        source, index, columns, task = _read(files)
    except (MisconfiguredError, StoreError) as error:
        raise BadInputError(str(error)) from error
    if index:
        dataset["index"] = index
    if source:
        images = sum(len(part.labels) for part in source.parts.values())
        note = f"{images:,} images{'' if task else f' in {len(source.classes):,} classes'}."
    else:
        todo = f"Fill in the column that holds the labels: {' or '.join(columns[:12])}."
    draft = Draft(folder.resolve().name)
    if task:
        draft.add(f"task: {task}", "The labels do not look like classes.")
    draft.add(f"dataset: {scalar(dataset)}", note, todo)
    note = "Switch this on if a mirror image has the same label."
    draft.add("# training: {augmentation: {flip: true}}", note)
    note = "Within this time, the study chooses a pretrained network, downloads it and tunes it."
    draft.add("budget: {gpuHours: 0.5}", note)
    return draft


class _Found(NamedTuple):
    source: Source | None
    fields: dict[str, str] | None = None
    """Those of dataset.index."""
    columns: Sequence[str] = ()
    task: str | None = None


def _read(files: Files) -> _Found:
    """Return the images and their index, or else the columns that may hold the labels.

    An index comes before class folders, as it may say which images belong to one patient.
    """
    undecided = None
    for path, image, labels in _indexes(files):
        if not labels:
            return _read_index(files, {"path": path, "image": image})
        index = {"path": path, "image": image, "label": labels[0] if len(labels) == 1 else ""}
        if len(labels) == 1:
            return _read_index(files, index)
        undecided = undecided or _Found(None, index, labels)
    return undecided or _Found(read_folders(files, _SIZE))


def _read_index(files: Files, fields: dict[str, str]) -> _Found:
    index = Index.model_validate(fields)
    try:
        return _Found(read_index(files, index, _SIZE), fields)
    except OtherTaskError as error:
        labeling = definition_of(error.task).labeling(Dataset(index=index))
        return _Found(read_index(files, index, _SIZE, labeling), fields, task=error.task)


def _indexes(files: Files) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each table that lists images, its column of them, and the likely columns of labels.

    There are none if each label has a column of its own.
    """
    stems = {PurePosixPath(key).stem for key in files.sizes if is_image(key)}
    tables = [
        key
        for key, size in files.sizes.items()
        if key.lower().endswith((".csv", ".tsv")) and is_visible(key) and size <= MAX_FILE_BYTES
    ]
    for key in sorted(tables, key=files.sizes.__getitem__, reverse=True)[:_MAX_TABLES]:
        with suppress(MisconfiguredError):
            data = files.read(key)
            titles = Table.titles_in(data)
            cells = Table(key, data, titles[:1], lambda *_: True)
            columns = {t: cells.column(t) for t in [*titles[:1], *cells.candidates]}
            image = next((t for t, column in columns.items() if _lists(column, stems)), None)
            others = [
                title
                for title, column in columns.items()
                if title != image and len({*column}) > 1
                if len({*column}) < len(column) or all(map(_DECIMAL.fullmatch, column))
                if not (_NO_LABEL.search(title) or {c.lower() for c in column} <= {*SPLIT_NAMES})
            ]
            if image and others:
                are_labels = others[1:] and all(are_flags(columns[title]) for title in others)
                yield (
                    key,
                    image,
                    [*filter(_LABEL.fullmatch, others)] or ([] if are_labels else others),
                )


def _lists(column: list[str], stems: set[str]) -> bool:
    names = (cell.replace("\\", "/") for cell in column[:_ROWS_COMPARED])
    return any(is_image(name.lstrip("./")) and PurePosixPath(name).stem in stems for name in names)
