"""Reads an index that has no column of labels, but a column of 0 and 1 for each label."""

import json

from boss_core.programs.recipe.dataset import Index
from boss_trainer.data.problems import OtherTaskError, Problems, first_few
from boss_trainer.data.sources.index_columns import Columns, may_matter, read_columns, split_in
from boss_trainer.data.sources.labeling import Labeling
from boss_trainer.data.sources.table import MissingColumnsError, Table
from boss_trial.errors import MisconfiguredError

_YES = {"1", "1.0", "1,0", "true", "yes", "x"}
_NO = {"0", "0.0", "0,0", "false", "no"}
_FLAGS = _YES | _NO | {"", "-1", "-1.0"}  # -1 means "no" to some, and "uncertain" to others


def are_flags(cells: list[str]) -> bool:
    """Whether most cells are, so that a mistake in one cannot hide a label."""
    return 2 * sum(cell.lower() in _FLAGS for cell in cells) > len(cells)


def read_flags(
    name: str, data: bytes, index: Index, labeling: Labeling, error: MissingColumnsError
) -> tuple[Table, Columns, dict[int, str]]:
    """Return the table and each line's list of labels, or raise `error` if it has no flags."""
    if error.missing != [Index.model_fields["label"].default]:
        raise error
    some = Table(name, data, [index.image], lambda *_: True).candidates
    flags = [title for title, cells in some.items() if any(cells) and are_flags(cells)]
    if not flags[1:]:
        raise error
    if not labeling.may_be_empty:
        advice = f"If {first_few(flags)} each say whether an image has that label, set task: "
        raise OtherTaskError(f"{error} {advice}MultiLabel.", "MultiLabel")
    table, found = read_columns(name, data, index.replace(label=index.image), has_classes=False)
    titles = [
        t for t in error.others if t not in (found.group, found.split) and not split_in(t, "1")
    ]
    whole = Table(name, data, [index.image, *titles], lambda *_: False)
    labels: dict[int, list[str]] = {line: [] for line in whole.lines}
    problems = Problems(name)
    for title in titles:
        if are_flags(cells := whole.column(title)):
            _add(title, dict(zip(whole.lines, cells, strict=True)), labels, problems)
        elif not may_matter(title, cells[0]):  # it may be the real column of labels
            raise MisconfiguredError(
                f"{name} has no column label. If {first_few([title])} holds the labels, name it "
                f"in dataset.index.label. If {first_few(flags)} are the labels, remove every "
                "other column but those of the file, the split and the group."
            )
    problems.raise_if_any()
    return table, found, {line: json.dumps(own) for line, own in labels.items()}


def _add(
    title: str, cells: dict[int, str], labels: dict[int, list[str]], problems: Problems
) -> None:
    no = _NO & {*map(str.lower, cells.values())} or {""}  # beside zeros, a blank is an unknown
    for line, cell in cells.items():
        if cell.lower() in _YES:
            labels[line].append(title)
        elif cell.lower() not in no:
            case = f"line {line} ({title}: {cell or 'empty'})"
            problems.add("Labels that are neither 0 nor 1", case, "Fix them or remove their rows.")
