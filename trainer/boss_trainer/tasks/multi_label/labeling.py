"""Reads an index's cells as lists of labels, however they are separated."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from boss_core.programs.recipe.model_card import OutputScale
from boss_trainer.data.arrays import Integers, Targets
from boss_trainer.data.problems import Problems, first_few
from boss_trainer.data.sources.index_labels import check_names, measurements, normal_label
from boss_trainer.data.sources.labeling import Encoded, Item, Labeling
from boss_trainer.data.sources.source import in_class_order
from boss_trainer.data.sources.table import is_missing
from boss_trial.errors import MisconfiguredError

_SEPARATORS = "\n|;"
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_BRACKETS = {"[]", "()", "{}"}
_NONE = {"", "-", "none", "set()"}
_ANSWERS = [{"1"}, {"0", "1"}, {"-1", "1"}, {"-1", "0", "1"}, {"false", "true"}, {"no", "yes"}]
_MAX_TARGETS = 2**28  # 1 GiB
_MIN_FOR_A_STRATUM = 5


class Tags(Labeling):
    """An image's label is the names of its tags, sorted, with one on each line."""

    are_classes = False
    may_be_empty = True

    def parse(self, column: str, cells: dict[int, str], problems: Problems) -> dict[int, str]:
        first_lines: dict[str, int] = {}
        for line, cell in cells.items():
            first_lines.setdefault(cell, line)
            if cell and is_missing(cell):
                advice = "Leave the cell empty if the image has no labels, or remove the row."
                problems.add(f"Rows whose {column} is unknown", f"line {line} ({cell})", advice)
            elif cell.count("[") != cell.count("]"):
                advice = "Close the bracket, and put quotes around the cell."
                problems.add("Lists that are cut off", f"line {line} ({cell})", advice)
        problems.raise_if_any()
        lists = _lists(first_lines)
        _check_are_labels(problems.where, column, lists, first_lines)
        names = {
            cell: sorted({normal_label(tag) for tag in tags if tag.lower() not in _NONE})
            for cell, tags in lists.items()
        }
        check_names([(line, tag) for line, cell in cells.items() for tag in names[cell]], problems)
        return {line: "\n".join(names[cell]) for line, cell in cells.items()}

    def merge(self, first: str, second: str) -> str:
        """Return all the labels, as an index may have a row for each."""
        return "\n".join(sorted({*first.splitlines(), *second.splitlines()}))

    def encode(self, items: Sequence[Item], where: str, problems: Problems) -> Encoded:
        problems.raise_if_any()
        names = in_class_order(tag for item in items for tag in item.label.splitlines())
        if len({item.label for item in items if item.split == "train"}) < 2:
            raise MisconfiguredError(
                f"{where} needs training images whose labels differ. Check dataset.index.label."
            )
        if len(items) * len(names) > _MAX_TARGETS:
            raise MisconfiguredError(
                f"{where} has {len(items):,} images and {len(names):,} labels, and their product "
                f"may be at most {_MAX_TARGETS:,}. Remove the rarest labels."
            )
        columns = {name: column for column, name in enumerate(names)}
        targets = np.zeros((len(items), len(names)), np.float32)
        for row, item in zip(targets, items, strict=True):
            row[[columns[tag] for tag in item.label.splitlines()]] = 1
        return Encoded(names, rarest_labels(targets), targets)

    def output_scale(self, train: Targets) -> OutputScale:
        """Return each label's log odds, so that a new head need not learn how rare it is.

        A rare label seldom reaches a probability of a half. Its threshold lies halfway, in log
        odds, between that and its share of the images.
        """
        present = train.sum(0, np.float64)
        odds = (present + 0.5) / (len(train) - present + 0.5)
        thresholds = 1 - 1 / (1 + np.sqrt(odds.clip(max=1)))
        return OutputScale(offset=np.log(odds).tolist(), thresholds=thresholds.tolist())

    def occurrences(self, targets: Targets) -> Integers:
        return targets.nonzero()[1]


def rarest_labels(targets: Targets) -> Integers:
    """Return a stratum for each image: its rarest label, of those that splits can share."""
    strata, sizes = np.zeros(len(targets), np.int64), targets.sum(0)
    for stratum, column in enumerate(np.argsort(-sizes, kind="stable"), 1):
        if sizes[column] >= _MIN_FOR_A_STRATUM:
            strata[targets[:, column] > 0] = stratum
    return strata


def _lists(cells: Collection[str]) -> dict[str, list[str]]:
    """Return the labels in each cell.

    A name may hold a comma or a space. So a comma beside a plainer separator, or a space in a
    column that has no other, divides names only if their parts also occur apart.
    """
    quoted = {cell: tags for cell in cells if (tags := _quoted_list(cell)) is not None}
    texts = {cell: _unbracketed(cell) for cell in cells if cell not in quoted}
    found = {*"".join(texts.values())} & {*_SEPARATORS, ","}

    def split_at(separators: str) -> dict[str, list[str]]:
        return {
            cell: [part.strip() for part in re.split(f"[{separators}]", text)]
            for cell, text in texts.items()
        }

    doubtful = "," if found else " "
    whole, divided = split_at(_SEPARATORS), split_at(_SEPARATORS + doubtful)
    names = {tag for tags in [*whole.values(), *quoted.values()] for tag in tags} - {""}
    parts = {tag for tags in [*divided.values(), *quoted.values()] for tag in tags} - {""}
    recombine = len(parts) < len(names) or any(
        names.issuperset(map(str.strip, name.split(doubtful))) for name in names - parts
    )
    are_numbers = all(normal_label(part).isdecimal() for part in parts)
    lists = divided if found == {","} or recombine or are_numbers else whole
    return lists | quoted


def _quoted_list(cell: str) -> list[str] | None:
    """Return the names in a list as JSON, Python or NumPy write it, or None if it is not one."""
    if (inside := _unbracketed(cell)) == cell:
        return None
    with suppress(ValueError, RecursionError):
        if isinstance(tags := json.loads(cell), list) and all(isinstance(t, str) for t in tags):
            return [tag.strip() for tag in tags]
    if _QUOTED.sub("", inside).strip(", \n"):
        return None
    return [(single or double).strip() for single, double in _QUOTED.findall(inside)]


def _unbracketed(cell: str) -> str:
    is_list = cell[:1] + cell[-1:] in _BRACKETS and cell[0] not in cell[1:]
    return cell[1:-1].strip() if is_list else cell


def _check_are_labels(
    where: str, column: str, lists: dict[str, list[str]], lines: dict[str, int]
) -> None:
    """Raise for flags and for measurements, whose numbers would pass for the names of labels."""
    flags = [cell for cell, tags in lists.items() if {*map(normal_label, tags)} <= {"0", "1"}]
    if len(flags) == len(lists) and any(len({*tags}) < len(tags) for tags in lists.values()):
        found, kind, advice = flags, "a 0 or 1 for each label", "List their names, as in cat|dog"
    elif {*map(normal_label, map(str.lower, lists))} - {""} in _ANSWERS:
        found, kind = [*filter(None, lists)], "yes or no for one label"
        advice = (
            "If each label has such a column, leave out dataset.index.label, and call none of "
            "them label. If it is the only one, set task: Classification"
        )
    elif not any(tags[1:] for tags in lists.values()):
        found = [c for c in measurements([*lists], column) if not normal_label(c).isdecimal()]
        kind, advice = "measurements", "To predict a number, set task: Regression"
    else:
        return
    if found:
        cases = first_few([f"line {lines[cell]} ({cell})" for cell in found])
        raise MisconfiguredError(
            f"{where}: the column {first_few([column])} seems to hold {kind}: {cases}. {advice}."
        )
