"""Prints rows for a terminal, a spreadsheet or a program. Users' text stays text in each."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from rich.cells import cell_len

from boss_client import terminal
from boss_core.formatting import as_text, few_digits, told_apart

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\n")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_csv(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows(map(_escape_formula, row) for row in chain([columns], rows))


def print_table(lines: Iterable[Iterable[object]]) -> None:
    """Print a table whose first line has the headings."""
    print(*aligned(lines), sep="\n")


def aligned(lines: Iterable[Iterable[object]]) -> list[str]:
    """Return lines of aligned cells. Like kubectl's, they overflow rather than cut a number."""
    columns = [_cells(column) for column in zip(*lines, strict=True)]
    widths = [max(map(cell_len, column)) for column in columns]
    return [
        "  ".join(
            text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in zip(*columns, strict=True)
    ]


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{few_digits(value):.15g}"
    return "-" if value is None else terminal.one_line(as_text(value))


def _cells(column: Sequence[object]) -> list[str]:
    longer: dict[Any, float] = told_apart(column)
    return [
        f"{longer[v]:.15g}" if isinstance(v, float) and v in longer else cell(v) for v in column
    ]


def _escape_formula(value: object) -> object:
    """Return a cell that a spreadsheet will not run as a formula."""
    if not isinstance(value, str):
        return value
    text = terminal.plain(value)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
