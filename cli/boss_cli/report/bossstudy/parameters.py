"""Scores against each parameter, on the scale on which it was sampled, and like with like."""

import math
import random
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from boss_cli.report.formatting import shortened
from boss_cli.report.plotting import (
    COLOURS,
    THIRD_OF_PAGE,
    ScoreAxis,
    chart,
    clipped,
    plot_trials,
    to_svg,
)
from boss_cli.report.study import Study
from boss_client.advice.peers import Peers, groups_of_peers
from boss_core.api.kind import TrialRow
from boss_core.api.known_parameters import is_integer
from boss_core.api.parameters import Parameter
from boss_core.formatting import as_text

_MAX_TICKS = 5
_MAX_WORDS = 16
_LETTERS_ACROSS = 36
_DIGITS_ACROSS = 26
_SCALES: dict[str, Callable[[float], float]] = {
    "Linear": lambda x: float(clipped([x])[0]),
    "Log": math.log10,
    "ReverseLog": lambda x: -math.log10(1 - x),
}


class Scatter(NamedTuple):
    charts: dict[str, Markup]
    is_relative: bool = False
    """Whether scores are given less the median of their peers, as not all trials are alike."""
    left_out: int = 0
    """The number of trials that have a score, and no peer."""
    is_cut: bool = False
    has_crosses: bool = False


def searched(study: Study) -> list[str]:
    """Return the parameters that vary, and that some trial with a score had."""
    drawn = {name for row in study.ranking for name in row.parameters}
    return [n for n, p in study.spec.parameters.items() if p.value is None and n in drawn]


def draw(study: Study, startup: set[int]) -> Scatter:
    groups = groups_of_peers(study.trials)
    left_out = len({row.trial for row in study.ranking} - {r.trial for g in groups for r in g})
    is_relative = len(groups) > 1 or left_out > 0
    rows = [row for peers in groups for row in _as_shown(peers, is_relative)]
    if not (shown := [row.score for row in rows if row.score is not None]):
        return Scatter({})
    scores = ScoreAxis.fit(shown, study.spec.metric)
    charts = {
        name: _chart(study, name, own, scores, startup)
        for name in searched(study)
        if (own := [row for row in rows if name in row.parameters])
    }
    return Scatter(charts, is_relative, left_out, scores.is_cut, len(shown) < len(rows))


def _as_shown(peers: Peers, is_relative: bool) -> list[TrialRow]:
    """Return the trials with the scores to plot. One that was cut short is like no other."""
    scores = {r.trial: r.score for r in peers if r.state == "Succeeded" and r.score is not None}
    usual = float(np.median(clipped([*scores.values()]))) if is_relative and scores else 0
    return [r.replace(score=scores[r.trial] - usual if r.trial in scores else None) for r in peers]


def _chart(
    study: Study, name: str, rows: list[TrialRow], scores: ScoreAxis, startup: set[int]
) -> Markup:
    space = study.spec.parameters
    parameter = space[name]
    with chart(THIRD_OF_PAGE) as axes:
        if parameter.categories:
            labels = shortened([_label(as_text(choice)) for choice in parameter.categories])
            position = _choice_axis(axes, dict(zip(parameter.categories, labels, strict=True)))
        elif parameter.values:
            position = _choice_axis(axes, {v: f"{v:.10g}" for v in sorted(parameter.values)})
        else:
            position = _range_axis(axes, parameter, is_integer(name, parameter))
        positions = {row.trial: position(row.parameters[name]) for row in rows}
        plot_trials(axes, scores, rows, positions, startup, winner=None)
        if study.winner and name in study.winner.parameters:
            place = position(study.winner.parameters[name])
            is_listed = parameter.categories or parameter.values  # and so jittered
            axes.axvline(round(place) if is_listed else place, color=COLOURS["winner"], lw=1.3)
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
    return "".join(c if c.isprintable() and c not in '"<>(' else " " for c in choice)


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
        found = locator.tick_values(*clipped([low, high]))
        noise = 1e-9 * (found[1] - found[0])  # or a tick at 0 may be 5.55e-17
        ticks = [x if abs(x) > noise else 0 for x in found if low - noise <= x <= high + noise]
    if sum(len(f"{tick:.10g}") for tick in ticks) > _DIGITS_ACROSS:
        ticks = ticks[::2]
    axes.set_xticks([scale(tick) for tick in ticks], [f"{tick:.10g}" for tick in ticks])
    margin = 0.05 * (scale(high) - scale(low))
    axes.set_xlim(scale(low) - margin, scale(high) + margin)
    return lambda value: scale(min(max(value, low), high))


def _log_ticks(low: float, high: float) -> list[float]:
    locator = LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,), numticks=1000)
    slack = 1 + 1e-9  # 1 - 0.999 is a hair above 0.001
    ticks = [x for x in locator.tick_values(low, high) if low / slack <= x <= high * slack]
    return ticks[:: math.ceil(len(ticks) / _MAX_TICKS) or 1]
