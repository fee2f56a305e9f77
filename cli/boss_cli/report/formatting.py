"""Numbers and settings as the page shows them."""

import json
import math
from collections.abc import Iterator
from typing import Any

_NOTHING = "\N{EN DASH}"
_LONGEST_LABEL = 16
_LARGEST_WHOLE = 1e15
_MOST_DIGITS = 12  # further ones are the noise of floating point


def score(value: float | None, like: float | None = None) -> str:
    """A standard error or a difference is written `like` its score."""
    if value is None:
        return _NOTHING
    size = abs(like or value)
    return _not_whole(value, 4, "f") if size == 0 or 0.01 <= size < 10 else number(value)


def number(value: float | str | None) -> str:
    """A parameter may also be one of its `choices`."""
    if value is None or isinstance(value, str):
        return _NOTHING if value is None else value
    size = abs(value)
    if 1000 <= size < _LARGEST_WHOLE:
        return f"{value:,.0f}"
    # What counts in a momentum of 0.999985 is its distance from 1.
    nines = math.floor(-math.log10(1 - size)) if size < 1 else 0
    return _not_whole(value, min(max(4, nines + 3), _MOST_DIGITS), "g")


def _not_whole(value: float, precision: int, style: str) -> str:
    """Adds digits until no fraction reads as a whole number: 0.99996 is no perfect score."""
    texts = [f"{value:.{digits}{style}}" for digits in range(precision, _MOST_DIGITS + 1)]
    return next((text for text in texts if float(text) % 1), texts[0])


def probability(value: float) -> str:
    return "over 99.99%" if value > 0.9999 else f"{value:.2%}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def shortened(name: str) -> str:
    """For an axis. Keeps both ends, as long names often differ only in one."""
    return name if len(name) <= _LONGEST_LABEL else f"{name[:6]}…{name[7 - _LONGEST_LABEL :]}"


def fields(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """The leaves of a part of the spec, each with its dotted path."""
    if isinstance(value, dict) and value:
        for key, part in value.items():
            yield from fields(part, f"{path}.{key}" if path else key)
    elif isinstance(value, str):
        yield path, value
    else:
        yield path, json.dumps(_as_typed(value), ensure_ascii=False)


def _as_typed(value: Any) -> Any:
    """The spec holds a count as a float wherever a fraction is allowed too."""
    if isinstance(value, list):
        return [_as_typed(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_typed(item) for key, item in value.items()}
    is_count = isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_WHOLE
    return int(value) if is_count else value
