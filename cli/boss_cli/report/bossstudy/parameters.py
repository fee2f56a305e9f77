"""Score against one parameter, on the scale on which it was sampled."""

import math
import random
from collections.abc import Callable, Mapping
from typing import Any

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from boss_cli.report.formatting import shortened
from boss_cli.report.plotting import THIRD_OF_PAGE, ScoreAxis, chart, clipped, plot_trials, to_svg
from boss_cli.report.study import Study
from boss_core.api.known_parameters import is_integer
from boss_core.api.parameters import Parameter
from boss_core.formatting import as_text

_MAX_TICKS = 5
_MAX_WORDS = 16
_LETTERS_ACROSS = 36
_SCALES: dict[str, Callable[[float], float]] = {
    "Linear": lambda x: float(clipped([x])[0]),
    "Log": math.log10,
    "ReverseLog": lambda x: -math.log10(1 - x),
}


def searched(study: Study, space: dict[str, Parameter]) -> dict[str, Parameter]:
    """Return the parameters that vary, and that some trial with a score had."""
    drawn = {name for row in study.ranking for name in row.parameters}
    return {n: p for n, p in space.items() if p.value is None and n in drawn}


def draw(
    study: Study, space: dict[str, Parameter], scores: ScoreAxis, name: str, startup: set[int]
) -> Markup:
    parameter = space[name]
    rows = [row for row in study.trials if name in row.parameters]
    with chart(THIRD_OF_PAGE) as axes:
        if parameter.categories:
            position = _choice_axis(axes, {c: _label(as_text(c)) for c in parameter.categories})
        elif parameter.values:
            position = _choice_axis(axes, {v: f"{v:.10g}" for v in sorted(parameter.values)})
        else:
            position = _range_axis(axes, parameter, is_integer(name, parameter))
        positions = {row.trial: position(row.parameters[name]) for row in rows}
        plot_trials(axes, scores, rows, positions, startup, study.winner)
        return to_svg(axes, f"parameter{list(space).index(name)}")


def _choice_axis(axes: Axes, labels: Mapping[Any, str]) -> Callable[[Any], float]:
    """Set up an axis of choices. Return a value's position, jittered so that ties show."""
    choices = list(labels)
    are_words = isinstance(choices[0], str)  # which a reader cannot fill in, as one can numbers
    ticks = range(
        0, len(choices), math.ceil(len(choices) / (_MAX_WORDS if are_words else _MAX_TICKS))
    )
    shown = [labels[choices[tick]] for tick in ticks]
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    is_crowded = are_words and len(shown) * max(map(len, shown)) > _LETTERS_ACROSS
    axes.set_xticks(ticks, shown, parse_math=False, **slant if is_crowded else {})
    axes.set_xlim(-0.6, len(choices) - 0.4)
    jitter = random.Random(0)
    return lambda value: choices.index(value) + jitter.uniform(-0.2, 0.2)


def _label(choice: str) -> str:
    """Return a tick label without quotes and brackets, which `to_svg` would misread."""
    return shortened("".join(c if c.isprintable() and c not in '"<>(' else " " for c in choice))


def _range_axis(axes: Axes, parameter: Parameter, whole: bool) -> Callable[[Any], float]:
    low, high = parameter.numbers()
    scale = _SCALES[parameter.scale or "Linear"]
    ticks = []
    if parameter.scale == "Log":
        ticks = _log_ticks(low, high)
    elif parameter.scale == "ReverseLog":
        ticks = [round(1 - gap, 12) for gap in reversed(_log_ticks(1 - high, 1 - low))]
    if len(ticks) < 2:
        locator = MaxNLocator(_MAX_TICKS - 1, steps=[1, 2, 2.5, 5, 10], integer=whole)
        ticks = [x for x in locator.tick_values(*clipped([low, high])) if low <= x <= high]
    axes.set_xticks([scale(tick) for tick in ticks], [f"{tick:.10g}" for tick in ticks])
    margin = 0.05 * (scale(high) - scale(low))
    axes.set_xlim(scale(low) - margin, scale(high) + margin)
    return lambda value: scale(min(max(value, low), high))


def _log_ticks(low: float, high: float) -> list[float]:
    locator = LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,), numticks=1000)
    slack = 1 + 1e-9  # 1 - 0.999 is a hair above 0.001
    ticks = [x for x in locator.tick_values(low, high) if low / slack <= x <= high * slack]
    return ticks[:: math.ceil(len(ticks) / _MAX_TICKS) or 1]
