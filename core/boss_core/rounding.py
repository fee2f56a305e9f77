"""Numbers as people read them."""

import math

_DIGITS = 4


def few_digits(number: float) -> float:
    """Four significant digits, or as many more as keep 0.999985 from reading as 1."""
    if abs(number) >= 10 ** (_DIGITS - 1):
        return round(number, 0)
    for digits in range(_DIGITS, 12):
        rounded = float(f"{number:.{digits}g}")
        if not rounded.is_integer() or math.isclose(rounded, number):
            break
    return rounded
