"""A study's trials as plain values: nested for JSON, flat for a spreadsheet, brief for a table."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic.alias_generators import to_camel

from boss_core.api.kind import TrialRow

# So that the columns of earlier releases stay put.
_LAST_COLUMNS = {
    *("device", "node", "metrics", "epochs", "moreTeachers", "continues"),
    *("heldSeconds", "trainingSeconds"),
}
_NO_TRIAL = TrialRow(trial=0, stage="", state="Queued", parameters={}, attempts=0)


def nested(row: TrialRow) -> dict[str, Any]:
    fields = row.model_dump(mode="json")
    return {name: fields[name] for name in _in_order(fields)}


def flat(rows: Sequence[TrialRow]) -> tuple[list[str], list[list[Any]]]:
    """The columns, and the cells of each row."""
    fields = _in_order(map(to_camel, (type(rows[0]) if rows else TrialRow).model_fields))
    parameters = [*dict.fromkeys(name for row in rows for name in row.parameters)]
    columns = [*fields, *(f"parameters.{name}" for name in parameters)]
    return columns, [
        [*map(_as_one_cell, nested(row).values()), *map(row.parameters.get, parameters)]
        for row in rows
    ]


def brief(rows: Sequence[TrialRow]) -> Iterator[Sequence[object]]:
    """The headings, and then each row."""
    shown = [row.cells() for row in rows]
    columns = [*dict.fromkeys(name for cells in shown or [_NO_TRIAL.cells()] for name in cells)]
    yield [*columns, "device", "node", "heldSeconds", "trainingSeconds"]
    for row, cells in zip(rows, shown, strict=True):
        last = row.device, row.node, row.held_seconds, row.training_seconds
        yield [*map(cells.get, columns), *last]


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=_LAST_COLUMNS.__contains__)


def _as_one_cell(value: object) -> object:
    return json.dumps(value) if isinstance(value, dict | list) else value
