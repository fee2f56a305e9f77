"""Parses a CSV, JSON or JSON Lines file, which may be half written, into rows."""

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Any

Row = dict[str, Any]

_DELIMITERS = ",;\t|"
_STARTS_AS_JSON = re.compile(r"\s*[{[]")
_NEXT_VALUE = re.compile(r"\S")
_NEXT_OBJECT = re.compile(r"\n(?=\{)")


class MalformedError(Exception):
    """The file cannot be read. The message is worded to follow the file's name."""


def rows_in(data: bytes, key: str, *, is_complete: bool) -> Iterator[Row]:
    """Yield the rows without their empty cells. `key` is the column that tells the layout."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    try:
        if _STARTS_AS_JSON.match(text):
            yield from (row for value in _json_values(text) for row in _rows_of(value, key))
        elif is_complete:
            yield from _csv_rows(text, key)
        else:  # the 0.9 at its end may be the start of 0.95
            yield from _csv_rows(text[: max(text.rfind("\n"), text.rfind("\r")) + 1], key)
    except (csv.Error, ValueError, RecursionError) as error:
        raise MalformedError(f"is not CSV, JSON or JSON Lines ({error}).") from error


def _csv_rows(text: str, key: str) -> Iterator[Row]:
    """Yield the rows under the nearest header. A script that resumes may write another."""
    heading = next((line for line in text.splitlines() if key in line), text[:1000])
    delimiter = max(_DELIMITERS, key=heading.count)
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    header: list[str] = []
    for line in lines:
        cells = [cell.strip() for cell in line]
        if key in cells or not any(header):
            header = cells
        elif key in header and any(cells[len(header) :]):
            raise MalformedError(
                f"has {len(cells)} values in line {lines.line_num}, under {len(header)} headings."
            )
        else:
            if delimiter == ";":  # as written where the comma is the decimal mark
                cells = [cell.replace(",", ".") for cell in cells]
            yield {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}


def _json_values(text: str) -> Iterator[Any]:
    """Yield each whole value, and pass over one that was cut short."""
    decoder, place = json.JSONDecoder(), 0
    while start := _NEXT_VALUE.search(text, place):
        try:
            value, place = decoder.raw_decode(text, start.start())
            yield value
        except json.JSONDecodeError as error:
            following = _NEXT_OBJECT.search(text, start.end())
            place = following.end() if following else len(text)
            if text[error.pos : place].rstrip().endswith(("}", "]")):
                raise MalformedError(f"is not valid JSON in line {error.lineno}.") from error


def _rows_of(value: Any, key: str) -> Iterator[Row]:
    """Yield an object, the objects in its lists or, if it has a list for each column, its rows."""
    if isinstance(value, dict) and value and all(map(str.isdigit, value)):  # by epoch
        value = [*value.values()]
    if isinstance(value, list):
        yield from (row for each in value for row in _rows_of(each, key))
    elif isinstance(value, dict):
        row = dict(_flattened(value))
        lists = {name: cell for name, cell in row.items() if isinstance(cell, list)}
        if key in lists:
            columns = {name: cells for name, cells in lists.items() if len(cells) == len(row[key])}
            for cells in zip(*columns.values(), strict=True):
                yield dict(_flattened(dict(zip(columns, cells, strict=True))))
        else:
            yield row
            yield from () if key in row else _rows_of([*lists.values()], key)


def _flattened(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, value
