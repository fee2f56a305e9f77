"""A study's trials as plain values: nested for JSON, flat for a spreadsheet, brief for a table."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic.alias_generators import to_camel

from boss_core.api.kind import TrialRow

_NO_TRIAL = TrialRow(trial=0, stage="", state="Queued", parameters={}, attempts=0)


def nested(row: TrialRow) -> dict[str, Any]:
    fields = row.model_dump(mode="json")
    return {name: fields[name] for name in _columns(type(row))}


def flat(rows: Sequence[TrialRow]) -> tuple[list[str], list[list[Any]]]:
    """Return the columns of a spreadsheet, and the cells of each row."""
    fields = _columns(type(rows[0]) if rows else TrialRow)
    parameters = [*dict.fromkeys(name for row in rows for name in row.parameters)]
    end = fields.index("trainingSeconds") + 1  # newer fields come last, so that no column moves

    def line(own: list[Any], of_parameters: Iterable[Any]) -> list[Any]:
        return [*own[:end], *of_parameters, *own[end:]]

    return line(fields, (f"parameters.{name}" for name in parameters)), [
        line([*map(_as_one_cell, nested(row).values())], map(row.parameters.get, parameters))
        for row in rows
    ]


def brief(rows: Sequence[TrialRow]) -> Iterator[Sequence[object]]:
    """Yield the headings of a table, and then each row."""
    shown = [row.cells() for row in rows]
    columns = [*dict.fromkeys(name for cells in shown or [_NO_TRIAL.cells()] for name in cells)]
    yield [*columns, "device", "node", "heldSeconds", "trainingSeconds"]
    for row, cells in zip(rows, shown, strict=True):
        last = row.device, row.node, row.held_seconds, row.training_seconds
        yield [*map(cells.get, columns), *last]


def _columns(row: type[TrialRow]) -> list[str]:
    """Return the names of a row's fields. Those of its own kind come after the trial's key."""
    shared = [*TrialRow.model_fields]
    own = [name for name in row.model_fields if name not in shared]
    end = shared.index("key") + 1
    return [*map(to_camel, [*shared[:end], *own, *shared[end:]])]


def _as_one_cell(value: object) -> object:
    return json.dumps(value) if isinstance(value, dict | list) else value
