"""Numbers and settings as the page shows them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from os.path import commonprefix
from typing import Any

from markupsafe import Markup

from boss_core.api.kind import TrialRow
from boss_core.formatting import as_text, format_number, format_score, told_apart, without_noise

_NOTHING = "\N{EN DASH}"
_MAX_LABEL_LENGTH = 20
_MIN_PIECE = 5
_LARGEST_WHOLE = 1e15


def score(value: float | None, like: float | None = None) -> str:
    """Format a score. A standard error or a difference gets the digits of the score `like`."""
    return _NOTHING if value is None else format_score(value, like)


def number(value: float | str | None) -> str:
    """Format a number, or a parameter's value, which may be one of its `choices`."""
    if value is None or isinstance(value, bool | str):
        return _NOTHING if value is None else as_text(value)
    return format_number(value)


def probability(value: float) -> str:
    return "over 99.99%" if value > 0.9999 else f"{value:.2%}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def breakable(label: str) -> Markup:
    """Let a name such as meanAveragePrecision wrap between its words."""
    return Markup("<wbr>").join(re.split(r"(?<=[a-z])(?=[A-Z])|(?<=[_/])", label))


def columns(
    rows: Sequence[TrialRow], headings: Iterable[str], parameters: Iterable[str]
) -> list[tuple[str, list[str]]]:
    """Return the heading and the cells of each column of a table. Empty ones are left out."""
    own = {
        "Score": _cells([row.score for row in rows], score),
        "Epochs": [number(row.epochs) for row in rows],
        "Seconds": [number(row.seconds) for row in rows],
        "Nodes": [number(row.nodes) for row in rows],
        "Student": [_NOTHING if row.student is None else str(row.student) for row in rows],
        "Teachers": [", ".join(map(str, row.teachers)) or _NOTHING for row in rows],
    }
    found = [(heading, own[heading]) for heading in headings]
    found += [
        (name, _cells([r.parameters.get(name) for r in rows], number)) for name in parameters
    ]
    return [(heading, cells) for heading, cells in found if {*cells} != {_NOTHING}]


def _cells(values: Sequence[Any], write: Callable[[Any], str]) -> list[str]:
    """Format the values of a column, so that those which differ do not look equal."""
    longer = told_apart(values)
    return [f"{longer[value]:,.15g}" if value in longer else write(value) for value in values]


def shortened(names: Sequence[str], length: int = _MAX_LABEL_LENGTH) -> list[str]:
    """Shorten names for an axis. Each keeps its start, and the words that tell it from others."""

    def cut(name: str) -> str:
        forks = {len(commonprefix([name, other])) for other in names if other != name}  # noqa: RUF071
        # From the start of the word, if that is near.
        starts = {fork: re.sub(r"[^\W_]{,5}\Z", "", name[:fork]) for fork in {0, *forks}}
        for width in range(length, _MIN_PIECE - 1, -1):
            pieces = (range(len(s), max(len(s) + width, fork + 1)) for fork, s in starts.items())
            kept = set().union(*pieces)
            label = re.sub("…+", "…", "".join(c if n in kept else "…" for n, c in enumerate(name)))
            if len(label) <= length:
                break
        return label

    return [name if len(name) <= length else cut(name) for name in names]


def fields(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Yield the leaves of a part of the spec, each with its dotted path."""
    if isinstance(value, dict) and value:
        for key, part in value.items():
            yield from fields(part, f"{path}.{key}" if path else key)
    elif isinstance(value, str):
        yield path, value
    else:
        yield path, json.dumps(_as_typed(value), ensure_ascii=False)


def _as_typed(value: Any) -> Any:
    """Turn whole floats into integers, as the spec holds some counts as floats, and drop noise."""
    if isinstance(value, list):
        return [_as_typed(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_typed(item) for key, item in value.items()}
    if not isinstance(value, float):
        return value
    return (
        int(value) if value.is_integer() and abs(value) < _LARGEST_WHOLE else without_noise(value)
    )
