"""Widens a parameter at one end, within the values that it can be expected to take.

What a script accepts is unknown. So an end only approaches the limits that parameters tend to
have: zero, one for a share, and two for a count.
"""

import math
import re
from itertools import pairwise
from typing import Literal

from pydantic import ValidationError

from boss_core.api.known_parameters import KNOWN_PARAMETERS, LEARNING_RATE, is_integer
from boss_core.api.parameters import Parameter
from boss_operator.samplers.space import Axis

End = Literal["min", "max"]

_GROWTH = 0.5  # of the range, on its scale
_LEAST_GROWTH = 0.05
_GREATEST_FACTOR = 100
_APPROACH = 0.75  # of the way to a limit


def widened(name: str, parameter: Parameter, end: End) -> Parameter | None:
    """Return the parameter with all its values and more, or None if that end is at its limit."""
    numbers = sorted({*parameter.numbers()}, reverse=end == "min")
    edge, is_whole = numbers[-1], is_integer(name, parameter)
    if Axis(name, parameter).scale.value_count < 3:  # it may stand for off and on
        return None
    wanted = _next_value(numbers) if parameter.values else _further(parameter, numbers[0], edge)
    new = sorted([edge, wanted, _furthest(name, parameter, edge, end)])[1]
    if parameter.step:
        steps = parameter.steps_to(new)
        new = parameter.after_steps(math.ceil(steps) if end == "min" else math.floor(steps))
    elif is_whole:
        new = math.floor(new) if end == "min" else math.ceil(new)
    else:
        new = _rounded(new, within=abs(new - edge) / 10)
    if parameter.values:
        wider = parameter.replace(values=sorted({*numbers, new}))
        grows = new != edge
    else:
        wider = parameter.replace(**{end: new})
        before, after = (
            _warped(parameter, x) - _warped(parameter, numbers[0]) for x in (edge, new)
        )
        grows = after / before > 1 + _LEAST_GROWTH
    return wider if grows and _is_legal(name, parameter, wider) else None


def _next_value(numbers: list[float]) -> float:
    """Return the number that continues a list, by its last difference or its last ratio."""
    *_, before, last = numbers
    is_even = all(math.isclose(b - a, last - before) for a, b in pairwise(numbers))
    return 2 * last - before if is_even or before * last <= 0 else last * last / before


def _further(parameter: Parameter, start: float, edge: float) -> float:
    growth = _GROWTH * (_warped(parameter, edge) - _warped(parameter, start))
    if parameter.scale in (None, "Linear"):
        return edge + growth
    factor = math.exp(math.copysign(min(abs(growth), math.log(_GREATEST_FACTOR)), growth))
    return edge * factor if parameter.scale == "Log" else 1 - (1 - edge) * factor


def _warped(parameter: Parameter, value: float) -> float:
    if parameter.scale == "ReverseLog":
        return math.log(1 - value)
    return math.log(value) if parameter.scale == "Log" else value


def _furthest(name: str, parameter: Parameter, edge: float, end: End) -> float:
    """Return how far an end may move."""
    is_whole = is_integer(name, parameter)
    if is_whole and end == "min" and edge >= 0:
        return min(edge, max(2, math.ceil((1 - _APPROACH) * edge)))
    limits = [0] if is_whole or re.fullmatch(LEARNING_RATE, name) else [0, 1]
    sign = 1 if end == "max" else -1
    ahead = [limit for limit in limits if sign * (limit - edge) >= 0]
    is_logarithmic = (parameter.scale, end) in (("Log", "min"), ("ReverseLog", "max"))
    if is_logarithmic or not ahead:  # its scale never reaches the limit
        return sign * math.inf
    distance = _APPROACH * min(abs(limit - edge) for limit in ahead)
    return edge + sign * (math.floor(distance) if is_whole else distance)


def _rounded(number: float, within: float) -> float:
    """Return the number with as few digits as keep it that close, and on its side of 0 and 1."""
    within = min(within, abs(number) / 4, abs(1 - number) / 4)
    shortened = (float(f"{number:.{digits}g}") for digits in range(1, 18))
    return next(short for short in shortened if abs(short - number) <= within)


def _is_legal(name: str, old: Parameter, new: Parameter) -> bool:
    """Whether a manifest may have it. A script may give a reserved name another meaning."""
    try:
        Parameter.admit(new.to_dict())
    except ValidationError:
        return False
    known = KNOWN_PARAMETERS.get(name)
    is_reserved = known and all(map(known.allows, old.numbers()))
    return not (known and is_reserved) or all(map(known.allows, new.numbers()))
