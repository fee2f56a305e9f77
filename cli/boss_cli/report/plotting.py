"""What all charts share: the style, the score axis and the conversion to inline SVG.

Names and legends are HTML, which escapes them and wraps on a phone. The only user's text in a
chart is that of a parameter's choices.
"""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from boss_core.api.kind import TrialRow
from boss_core.api.metric import Metric

# The hues are Okabe and Ito's, for colour-blind readers. Shapes repeat them, for print.
COLOURS = {
    "ink": "#1b2330",
    "startup": "#7d8898",
    "guided": "#0072b2",
    "winner": "#d55e00",
    "band": "#eef0f3",
    "faint": "#b4bcc8",
}
HALF_PAGE = (4.8, 3.0)  # inches
THIRD_OF_PAGE = (3.2, 2.3)

_STYLE = Path(__file__).with_name("report.mplstyle")
_MAX_VECTOR_POINTS = 600  # more become one bitmap, which is smaller
_MAX_VALUE = 1e30  # a trainer may report any finite number, but an axis overflows


@contextmanager
def chart(size: tuple[float, float], *, margins: bool = True) -> Iterator[Axes]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
        figure = Figure(figsize=size, layout="constrained" if margins else None)
        yield figure.add_subplot() if margins else figure.add_axes((0, 0, 1, 1))


def to_svg(axes: Axes, name: str) -> Markup:
    """Return the chart as SVG whose ids start with `name`, as a page's charts share them."""
    text = io.StringIO()
    figure = axes.figure
    assert isinstance(figure, Figure)
    with matplotlib.rc_context({"svg.hashsalt": name}):
        figure.savefig(text, format="svg")
    svg = text.getvalue()
    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{name}-", svg)
    return Markup(re.sub(r"\s+", " ", svg))


def clipped(values: Sequence[float]) -> np.ndarray:
    return np.array(values, dtype=float).clip(-_MAX_VALUE, _MAX_VALUE)


@dataclass(frozen=True)
class ScoreAxis:
    """The range of scores to show. It leaves out bad outliers, which would flatten the rest."""

    best: float
    worst: float
    is_cut: bool

    @classmethod
    def fit(cls, scores: Sequence[float], metric: Metric) -> "ScoreAxis":
        sign = metric.merit(1)
        merits = sign * clipped(scores)
        best, worst, low = merits.max(), merits.min(), np.quantile(merits, 0.25, method="lower")
        fence = low - 1.5 * (best - low) if low < best else worst
        return cls(sign * best, sign * max(worst, fence), is_cut=worst < fence)

    def apply(self, axes: Axes) -> None:
        low, high = sorted((self.best, self.worst))
        margin = 0.08 * (high - low) or 0.01 * abs(high) or 0.01
        axes.set_ylim(low - margin, high + margin)
        axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))

    def clamp(self, score: float) -> float:
        low, high = sorted((self.best, self.worst))
        return min(max(score, low), high)

    def hides(self, score: float) -> bool:
        return self.is_cut and self.clamp(score) != score


def plot_trials(
    axes: Axes,
    scores: ScoreAxis,
    rows: Sequence[TrialRow],
    positions: Mapping[int, float],
    startup: set[int],
    winner: TrialRow | None,
) -> None:
    """Mark each trial at its position on the x axis. `startup` has those of the first stage."""
    scores.apply(axes)
    beyond = "v" if scores.worst < scores.best else "^"
    series: dict[tuple[str, str], list[tuple[float, float]]] = {}
    for row in rows:
        colour, marker = ("startup", "s") if row.trial in startup else ("guided", "o")
        if row.score is not None:
            kind = colour, beyond if scores.hides(row.score) else marker
            series.setdefault(kind, []).append((positions[row.trial], scores.clamp(row.score)))
        elif row.state in ("Failed", "Pruned"):
            edge = axes.get_ylim()[0 if beyond == "v" or scores.worst == scores.best else 1]
            series.setdefault((colour, "x"), []).append((positions[row.trial], edge))
    size = float(np.interp(len(rows), [30, 300, 3000], [5.5, 3.8, 1.8]))
    for (colour, marker), points in series.items():
        axes.plot(
            *zip(*points, strict=True),
            marker,
            color=COLOURS[colour],
            markersize=size * (0.9 if marker == "s" else 1),
            markeredgewidth=size / 4 if marker == "x" else 0,
            alpha=0.8,
            clip_on=False,
            rasterized=len(rows) > _MAX_VECTOR_POINTS,
            zorder=3,
        )
    if winner and winner.score is not None and winner.trial in positions:
        where = positions[winner.trial], scores.clamp(winner.score)
        axes.plot(*where, "*", color=COLOURS["winner"], ms=15, mec="white", mew=0.8, zorder=5)
