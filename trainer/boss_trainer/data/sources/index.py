"""A CSV index: a row for each image, with its label and perhaps its group and split."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from typing import NamedTuple

from boss_core.programs.recipe.dataset import ImageSize, Index
from boss_trainer.data.problems import Problems, first_few
from boss_trainer.data.sources.class_names import without_leading_zeros
from boss_trainer.data.sources.files import MAX_FILE_BYTES, Files, is_image, is_visible
from boss_trainer.data.sources.image_files import source_of, without_masks
from boss_trainer.data.sources.index_columns import Columns, read_columns, split_in
from boss_trainer.data.sources.index_flags import read_flags
from boss_trainer.data.sources.index_labels import normal_label
from boss_trainer.data.sources.labeling import CLASSES, Item, Labeling
from boss_trainer.data.sources.source import Source
from boss_trainer.data.sources.table import MissingColumnsError, Table, is_missing
from boss_trial.errors import MisconfiguredError


class _Row(NamedTuple):
    line: int
    item: Item


def read_index(
    files: Files, index: Index, size: ImageSize | None, labeling: Labeling = CLASSES
) -> Source:
    items, problems = _read_items(files, index, labeling)
    items, warnings = without_masks(items, files)
    return source_of(items, files, size, problems, warnings, labeling)


def _read_items(files: Files, index: Index, labeling: Labeling) -> tuple[list[Item], Problems]:
    """Return an item for each image that the index lists, and what is wrong with its rows."""
    keys = {_normal_path(key): key for key in files.sizes}
    top = _enclosing_folder(files)
    index_key = _find_index(files, keys, index.path, top)
    name, data = files.uri_of(index_key), files.read(index_key)
    try:
        table, columns = read_columns(name, data, index, has_classes=labeling.are_classes)
        labels = dict(zip(table.lines, table.column(index.label), strict=True))
    except MissingColumnsError as error:
        table, columns, labels = read_flags(name, data, index, labeling, error)
    if not table.lines:
        raise MisconfiguredError(f"{table.name} lists no images. Add its rows.")
    problems = Problems(table.name)
    rows = _complete_rows(files, table, index, columns, labels, labeling, problems)
    _check_groups(rows, problems)
    if columns.remark:
        problems.raise_if_any(columns.remark)
    labels = labeling.parse(index.label, {line: item.label for line, item in rows}, problems)
    rows = [_Row(line, item._replace(label=labels[line])) for line, item in rows]
    rows = _with_keys(rows, keys, ["", top, posixpath.dirname(index_key)], problems)
    return _without_repeats(rows, labeling, problems), problems


def _enclosing_folder(files: Files) -> str:
    tops = {key.partition("/")[0] for key in files.sizes if is_visible(key)}
    return tops.pop() if len(tops) == 1 else ""


def _find_index(files: Files, keys: dict[str, str], path: str, top: str) -> str:
    for folder in ("", top):
        if key := keys.get(_normal_path(posixpath.join(folder, _relative(path, files)))):
            if files.sizes[key] > MAX_FILE_BYTES:
                raise MisconfiguredError(
                    f"{files.uri_of(key)} is above {MAX_FILE_BYTES // 2**20} MiB. "
                    "Remove the columns that dataset.index does not name."
                )
            return key
    tables = [key for key in keys if key.lower().endswith((".csv", ".tsv")) and is_visible(key)]
    raise MisconfiguredError(
        f"{files.uri} has no {path}{f', but it has {first_few(tables)}' if tables else ''}. "
        "dataset.index.path must name a file under dataset.uri."
    )


def _complete_rows(
    files: Files,
    table: Table,
    index: Index,
    found: Columns,
    labels: dict[int, str],
    labeling: Labeling,
    problems: Problems,
) -> list[_Row]:
    named = {
        "image": index.image,
        "label": index.label,
        "group": found.group,
        "split": found.split,
    }
    columns = {role: column for role, column in named.items() if column}
    needed = [role for role in columns if not (role == "label" and labeling.may_be_empty)]
    rows = []
    plain = {role: table.column(title) for role, title in columns.items() if role != "label"}
    for line, *cells in zip(table.lines, *plain.values(), strict=True):
        cell = dict(zip(plain, cells, strict=True), label=labels.get(line, ""))
        if empty := next((role for role in needed if is_missing(cell[role])), None):
            case = f"line {line} ({cell[empty]})" if cell[empty] else f"line {line}"
            problems.add(f"Rows with no {columns[empty]}", case, "Fill them in or remove them.")
        elif (split := split_in(found.split or "", cell.get("split", "train"))) is None:
            problems.add(
                "Unknown splits", f"line {line} ({cell['split']})", "Use train, val or test."
            )
        else:
            group = _group_id(cell["group"]) if found.group else None
            path = _relative(cell["image"], files)
            rows.append(_Row(line, Item(path, cell["label"], split, group)))
    return rows


def _check_groups(rows: list[_Row], problems: Problems) -> None:
    sides: dict[str, dict[str, int]] = defaultdict(dict)
    for line, item in rows:
        if item.group:
            sides[item.group].setdefault(item.split, line)
    for group, lines in sides.items():
        if len(lines) > 1:
            places = " and ".join(f"{split} (line {line})" for split, line in lines.items())
            problems.add(
                "Groups in more than one split",
                f"{group} in {places}",
                "Keep each in one, or set dataset.index.split: None to split at random.",
            )


def _with_keys(
    rows: list[_Row], keys: dict[str, str], folders: list[str], problems: Problems
) -> list[_Row]:
    """Resolve all paths from one folder: the first of those from which most of them exist."""
    readings = (
        [_normal_path(posixpath.join(folder, row.item.key)) for row in rows]
        for folder in dict.fromkeys(folders)
    )
    paths = max(readings, key=lambda paths: sum(path in keys for path in paths))
    lookalikes = {_stem(key): key for key in keys if is_image(key)}
    found = []
    for (line, item), path in zip(rows, paths, strict=True):
        if path in keys:
            found.append(_Row(line, item._replace(key=keys[path])))
        elif re.match(r"/|\.\./|[A-Za-z]\w*:/", path):
            case = f"{item.key} (line {line})"
            problems.add("Paths outside dataset.uri", case, "Make them relative to it.")
        else:
            hint = f"; there is {lookalikes[_stem(path)]}" if _stem(path) in lookalikes else ""
            case = f"{item.key} (line {line}{hint})"
            problems.add("Missing files", case, "Add them, or fix or remove their rows.")
    return found


def _without_repeats(rows: list[_Row], labeling: Labeling, problems: Problems) -> list[Item]:
    firsts: dict[str, _Row] = {}
    for row in rows:
        first = firsts.setdefault(row.item.key, row)
        label = labeling.merge(first.item.label, row.item.label)
        if label is not None and first.item._replace(label=row.item.label) == row.item:
            firsts[row.item.key] = _Row(first.line, row.item._replace(label=label))
        else:
            case = f"{row.item.key} (lines {first.line} and {row.line})"
            problems.add("Images whose rows disagree", case, "Keep one row for each.")
    return [row.item for row in firsts.values()]


def _relative(path: str, files: Files) -> str:
    return path.replace("\\", "/").removeprefix(f"{files.uri}/")


def _normal_path(path: str) -> str:
    """Normalise a path and its accents, which macOS stores apart from their letters."""
    return unicodedata.normalize("NFC", posixpath.normpath(path))


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0].casefold()


def _group_id(value: str) -> str:
    """Return one id for all spellings: spreadsheets drop leading zeros, and people mix cases."""
    return without_leading_zeros(normal_label(value).upper())
