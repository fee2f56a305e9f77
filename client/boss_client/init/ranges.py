"""Proposes ranges around a script's own values of the settings that are usually worth a search.

None of them changes the network's shape or the way in which it is scored.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from boss_client.init.options import Option, Options
from boss_core.api.known_parameters import LEARNING_RATE

Range = dict[str, object]

_BATCH_SIZE = r"(per_device_)?(train_)?batch(_?size)?|bs"
_MOMENTUM = "momentum"


@dataclass(frozen=True)
class Searched:
    option: Option
    first: float
    range: Range


def _rounded(number: float) -> float:
    return float(f"{number:.3g}")


def _rate(value: float) -> Range | None:
    top = min(value * 5, max(value, 1.0))
    return {"min": _rounded(value / 5), "max": max(value, _rounded(top)), "scale": "Log"}


def _penalty(value: float) -> Range:
    if not value:
        return {"values": [0.0, 0.0001, 0.001, 0.01]}
    return {"min": _rounded(value / 10), "max": _rounded(value * 10), "scale": "Log"}


def _dropout(value: float) -> Range | None:
    return {"min": 0.0, "max": _rounded(min(0.9, value + 0.2))} if value < 0.9 else None


def _momentum(value: float) -> Range | None:
    return {"min": 0.5, "max": 0.99, "scale": "ReverseLog"} if 0.5 <= value <= 0.99 else None


def _share(value: float) -> Range | None:
    return {"min": min(0.5, value), "max": 1.0} if 0 < value <= 1 else None


def _count(value: float) -> Range | None:
    whole = int(value)
    return {"values": [whole // 2, whole, whole * 2]} if whole == value >= 4 else None


_RANGES: dict[str, Callable[[float], Range | None]] = {
    LEARNING_RATE: lambda value: _rate(value) if value else None,
    r"weight_?decay|wd|l2(_reg)?|lambda_l2|reg_lambda": _penalty,
    r"drop(out)?(_?(rate|prob|p))?": _dropout,
    _MOMENTUM: _momentum,
    _BATCH_SIZE: _count,
    r"(num_)?leaves": _count,
    r"min_(data_in_leaf|child_samples|samples_leaf)": _count,
    r"feature_fraction|colsample_bytree": _share,
}


def find_ranges(options: Options, *, counts_steps: bool) -> Iterator[Searched]:
    optimizer = options.first("opt|optim|optimizer|solver")
    left_out = [_BATCH_SIZE] * counts_steps  # a larger batch would get more data for nothing
    left_out += [_MOMENTUM] * bool(optimizer and "adam" in str(optimizer.value).lower())
    for pattern, around in _RANGES.items():
        option = options.first(pattern)
        value = option.number if option and pattern not in left_out else None
        if option and value is not None and value >= 0 and (found := around(value)):
            yield Searched(option, int(value) if around is _count else value, found)
