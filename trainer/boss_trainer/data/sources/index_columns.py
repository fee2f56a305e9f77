"""Finds an index's columns of splits and of groups, where the manifest does not name them."""

import logging
import re
from collections.abc import Sequence
from typing import NamedTuple

from boss_core.programs.recipe.dataset import Index
from boss_trainer.data.problems import first_few
from boss_trainer.data.sources.class_names import words_of
from boss_trainer.data.sources.source import SPLIT_NAMES
from boss_trainer.data.sources.table import Table, is_missing
from boss_trial.errors import MisconfiguredError

_log = logging.getLogger(__name__)

_PEOPLE = (
    *("patient", "pat", "pt", "pid", "mrn", "subject", "subj", "participant", "volunteer"),
    *("donor", "person", "speaker", "writer"),
)
# From the whole to its parts: keeping a patient together keeps that patient's lesions together.
_UNITS = (
    *_PEOPLE,
    *("individual", "animal", "mouse", "case", "encounter", "study", "exam", "accession"),
    *("lesion", "specimen", "slide", "wsi", "series", "scan", "volume", "video", "sequence"),
    *("sourceimage", "originalimage", "parentimage", "group", "fold"),
)
_NUMBER = (
    "s|id|ids|idx|index|uid|uuid|instanceuid|no|nr|num|number|code|barcode|key|name|identifier"
    "|ref|hash"
)
# How an image was made or labelled, and not what it shows.
_CIRCUMSTANCES = {"annotator", "camera", "device", "labeler", "license", "rater", "scanner"}
_UNIT = re.compile(f"(?:anon|anonymous|unique|k|cv)?({'|'.join(_UNITS)})(?:{_NUMBER})?")
_FLAG = re.compile(f"is({'|'.join(SPLIT_NAMES)})(?:set|image|data)?")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MAX_SPLITS = 4
_MANY_GROUPS = 10  # fewer may well be kinds of thing, such as left and right


class Columns(NamedTuple):
    group: str | None
    split: str | None
    remark: str = ""
    """For an error: which columns were detected, and how to do without them."""


def read_columns(
    name: str, data: bytes, index: Index, *, has_classes: bool = True
) -> tuple[Table, Columns]:
    """Read an index, and detect the columns that it needs. Raise where one is ambiguous."""
    given = {"group": index.group, "split": index.split}
    named = {role: c for role, c in given.items() if c and c.lower() != "none"}
    table = Table(name, data, [index.image, index.label, *named.values()], may_matter)
    others, found = dict(table.candidates), {}
    if not index.split and (title := _split_column(name, others)):
        found["split"] = title
        del others[title]
    if not index.group:
        images, labels = table.column(index.image), table.column(index.label)
        if title := _group_column(name, others, images, labels, has_classes):
            found["group"] = title
    remark = " ".join(
        f"The column {first_few([title])} was used as dataset.index.{role}. To use no column, "
        f"set {role}: None."
        for role, title in found.items()
    )
    if remark:
        _log.info("%s", remark)
    return table, Columns((named | found).get("group"), (named | found).get("split"), remark)


def split_in(column: str, cell: str) -> str | None:
    """Return the split that a cell names, also as the true or false of a column like is_test."""
    if cell.lower() in _TRUTH and (flag := _FLAG.fullmatch(_joined(column))):
        split = SPLIT_NAMES[flag[1]]
        return split if _TRUTH[cell.lower()] else "test" if split == "train" else "train"
    return SPLIT_NAMES.get(cell.lower())


def may_matter(title: str, first_cell: str) -> bool:
    """Whether a column may hold splits, groups or identifiers."""
    return bool(
        split_in(title, first_cell)
        or _splits_mentioned(first_cell)
        or _joined(title) in SPLIT_NAMES
        or _is_named_split(title)
        or _unit_of(title)
        or _is_id(title)
    )


def _split_column(name: str, columns: dict[str, list[str]]) -> str | None:
    evident: list[str] = []
    doubtful: list[str] = []
    for title, cells in columns.items():
        values = {cell.lower() for cell in cells}
        splits = {split_in(title, value) for value in values} - {None}
        if "train" in splits and len(splits) > 1:
            # is_valid may just as well mark the rows that are fit for use.
            (doubtful if _joined(title) == "isvalid" else evident).append(title)
        elif len(values) > 1 and (
            _is_named_split(title, len(values)) or _hints_at_splits(title, {*cells})
        ):
            doubtful.append(title)
    if len(evident) == 1 or not (evident or doubtful):
        return next(iter(evident), None)
    title = (evident or doubtful)[0]
    raise MisconfiguredError(
        f"{name}: the column {first_few(evident or doubtful)} may say which split an image is in, "
        f"and holds {first_few(dict.fromkeys(columns[title]))}. If it does, set "
        f"dataset.index.split: {first_few([title])}, and make sure that it says train, val or "
        "test. To split at random, set dataset.index.split: None."
    )


def _hints_at_splits(title: str, values: set[str]) -> bool:
    """Whether the values are like Training and PublicTest, or the true and false of `test`."""
    if len(values) > _MAX_SPLITS:
        return False
    if _joined(title) in SPLIT_NAMES.keys() - {"valid"}:
        return all(value.lower() in _TRUTH for value in values)
    mentioned = [*map(_splits_mentioned, values)]
    return all(mentioned) and {"train"} < set().union(*mentioned)


def _splits_mentioned(cell: str) -> set[str]:
    return {SPLIT_NAMES[word] for word in words_of(cell) if word in SPLIT_NAMES}


def _group_column(
    name: str,
    columns: dict[str, list[str]],
    images: Sequence[str],
    labels: Sequence[str],
    has_classes: bool,
) -> str | None:
    doubtful = []
    for title in sorted(columns, key=lambda title: (*_UNITS, None).index(_unit_of(title))):
        unit, cells = _unit_of(title), columns[title]
        values = {cell for cell in cells if not is_missing(cell)}
        if len(values) < 2 or not (unit or _is_id(title)):
            continue
        if len(values) >= len({*images}):  # no two images share a value
            if unit in _PEOPLE:
                return None
            continue
        # A measurement, such as an age, may well differ for every group.
        follows_the_label = len({*zip(cells, labels, strict=True)}) == len({*labels})
        restates_the_label = cells == labels or (has_classes and follows_the_label)
        if restates_the_label and (unit != "patient" or cells == labels):
            continue
        if unit and not restates_the_label and _are_identifiers(unit, values):
            return title
        if unit or len(values) > 2:
            doubtful.append(title)
    if doubtful:
        title = first_few(doubtful[:1])
        raise MisconfiguredError(
            f"{name}: several images share each value of the column {first_few(doubtful)}. If "
            "they show the same patient or object, they must stay in one split, or the scores "
            f"are inflated: set dataset.index.group: {title}. If not, set dataset.index.group: "
            "None."
        )
    return None


def _are_identifiers(unit: str, values: set[str]) -> bool:
    are_numbered = len(values) > 2 and all(re.search(r"\d", value) for value in values)
    return len(values) >= _MANY_GROUPS or (are_numbered and unit in (*_PEOPLE, "case", "fold"))


def _is_named_split(title: str, values: int = 0) -> bool:
    """Whether a column is named like splits. A `set` with many values is something else."""
    word = _joined(title).removesuffix("id")
    return word.endswith(("split", "partition", "traintest")) or (
        word in ("set", "subset") and values <= 3
    )


def _unit_of(title: str) -> str | None:
    match = _UNIT.fullmatch(_joined(title))
    return match[1] if match else None


def _is_id(title: str) -> bool:
    words = words_of(title)
    return words[-1:] in (["id"], ["uid"], ["uuid"]) and _CIRCUMSTANCES.isdisjoint(words)


def _joined(title: str) -> str:
    return "".join(words_of(title))
