"""Reads a study's trial table and prints it."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence

from pydantic.alias_generators import to_camel
from rich.cells import cell_len

from boss_client import terminal
from boss_core.api.kind import TrialRow

_PLACE_COLUMNS = ["device", "node"]
# So that the columns of earlier releases stay put.
_LAST_COLUMNS = [*_PLACE_COLUMNS, "metrics", "epochs", "moreTeachers", "continues"]
_TIME_COLUMNS = ["heldSeconds", "trainingSeconds"]
_NO_TRIAL = TrialRow(trial=0, stage="", state="Queued", parameters={}, attempts=0)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\n")


def print_json(rows: Sequence[TrialRow]) -> None:
    print(json.dumps([_cells(row) for row in rows], indent=2))


def print_csv(rows: Sequence[TrialRow]) -> None:
    fields = (type(rows[0]) if rows else TrialRow).model_fields
    writer = csv.DictWriter(sys.stdout, _in_order(map(to_camel, fields)), lineterminator="\n")
    writer.writeheader()
    for row in rows:
        cells = _cells(row) | {"parameters": json.dumps(row.parameters)}
        cells["metrics"] = row.metrics and json.dumps(row.metrics)
        cells["moreTeachers"] = row.more_teachers and json.dumps(row.more_teachers)
        writer.writerow({name: _inert(cell) for name, cell in cells.items()})


def print_table(rows: Sequence[TrialRow]) -> None:
    shown = [row.cells() for row in rows]
    columns = [*dict.fromkeys(name for cells in shown or [_NO_TRIAL.cells()] for name in cells)]
    lines = [[*map(_cell, [*columns, *_PLACE_COLUMNS, *_TIME_COLUMNS])]]
    for row, cells in zip(rows, shown, strict=True):
        last = row.device, row.node, row.held_seconds, row.training_seconds
        lines.append([*map(_cell, [*map(cells.get, columns), *last])])
    # Like kubectl, overflow a narrow terminal rather than cut a number short.
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=True))
        print("  ".join(padded).rstrip())


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=[*_LAST_COLUMNS, *_TIME_COLUMNS].__contains__)


def _cells(row: TrialRow) -> dict[str, object]:
    cells = row.model_dump(mode="json")
    return {name: cells[name] for name in _in_order(cells)}


def _inert(cell: object) -> object:
    """A spreadsheet would run a text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    text = terminal.plain(cell)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if value < 1000 else f"{value:.0f}"
    return "-" if value is None else terminal.one_line(str(value))
