"""Numbers and settings as the page shows them."""

import json
from collections.abc import Iterator
from typing import Any

from boss_core.formatting import as_text, format_number, format_score

_NOTHING = "\N{EN DASH}"
_MAX_LABEL_LENGTH = 16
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


def shortened(name: str) -> str:
    """Shorten a name for an axis, keeping both ends, as names often differ only in one."""
    return (
        name if len(name) <= _MAX_LABEL_LENGTH else f"{name[:6]}…{name[7 - _MAX_LABEL_LENGTH :]}"
    )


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
    """Turn whole floats into integers, as the spec holds some counts as floats."""
    if isinstance(value, list):
        return [_as_typed(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_typed(item) for key, item in value.items()}
    is_count = isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_WHOLE
    return int(value) if is_count else value
