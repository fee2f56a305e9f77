"""Formats values for display."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

_DIGITS = 4
_LARGEST_WHOLE = 1e15
_SINGLE_DIGITS = 7  # what a 32-bit float holds
_MAX_LISTED = 12
_MAX_DIGITS = 12  # further ones are the noise of floating point


def few_digits(number: float) -> float:
    """Round to four significant digits, or as many more as keep 0.999985 from reading as 1."""
    for digits in range(_DIGITS, _MAX_DIGITS):
        rounded = _rounded(number, digits)
        if not rounded.is_integer() or math.isclose(rounded, number):
            break
    return rounded


def without_noise(number: float) -> float:
    """Turn 0.029999999999999995 into 0.03."""
    return _rounded(number, _MAX_DIGITS)


def told_apart(values: Iterable[object]) -> dict[float, float]:
    """Round those floats of a column that `few_digits` would confuse, to as many as they need."""
    exact = {value for value in values if isinstance(value, float)}
    found: dict[float, float] = {}
    for digits in range(_DIGITS, _SINGLE_DIGITS):
        alike = defaultdict(set)
        for value in exact:
            shown = found.get(value, few_digits(value))
            alike[shown].add(value)
        for group in alike.values():
            if len({_rounded(value, _SINGLE_DIGITS) for value in group}) > 1:
                found |= {value: _rounded(value, digits + 1) for value in group}
    return found


def format_score(value: float, like: float | None = None) -> str:
    """Write four decimals or, of a very small or large score, four significant digits.

    A standard error or a difference is written `like` its score.
    """
    size = abs(like or value)
    if size == 0 or 0.01 <= size < 10:
        text = _not_whole(value, 4, "f")
        if float(text) or not value:
            return text
    return format_number(value)


def format_number(value: float) -> str:
    """Write about four significant digits, or a large number in full."""
    size = abs(value)
    if 1000 <= size < _LARGEST_WHOLE:
        return f"{few_digits(value):,.15g}"
    # What counts in a momentum of 0.999985 is its distance from 1.
    nines = math.floor(-math.log10(1 - size)) if size < 1 else 0
    return _not_whole(value, min(max(4, nines + 3), _MAX_DIGITS), "g")


def format_trials(numbers: Sequence[int]) -> str:
    """Name trials, as in "trials 1, 2 and 5"."""
    *first, last = map(str, numbers)
    if len(numbers) > _MAX_LISTED:
        first, last = first[:_MAX_LISTED], f"{len(numbers) - _MAX_LISTED:,} more"
    return f"trials {', '.join(first)} and {last}" if first else f"trial {last}"


def format_size(size: float) -> str:
    """Write a number of bytes in MiB or GiB."""
    return f"{size / 2**30:,.1f} GiB" if size >= 2**30 else f"{size / 2**20:,.1f} MiB"


def _rounded(number: float, digits: int) -> float:
    """Round to significant digits, but never the whole part of a number that is written out."""
    if 10 ** (digits - 1) <= abs(number) < _LARGEST_WHOLE:
        return float(round(number))
    return float(f"{number:.{digits}g}")


def _not_whole(value: float, precision: int, style: str) -> str:
    """Add digits until no fraction reads as a whole number: 0.99996 is no perfect score."""
    texts = [f"{value:.{digits}{style}}" for digits in range(precision, _MAX_DIGITS + 1)]
    return next((text for text in texts if float(text) % 1), texts[0])


def as_text(value: object) -> str:
    """Write a parameter's value as a manifest has it, with true and false in lower case."""
    return str(value).lower() if isinstance(value, bool) else str(value)
