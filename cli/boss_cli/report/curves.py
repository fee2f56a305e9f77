"""Learning curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from boss_cli.report.plotting import COLOURS, HALF_PAGE, ScoreAxis, chart, clipped, to_svg
from boss_cli.report.reading import read_each
from boss_cli.report.results import Results
from boss_cli.report.study import Study
from boss_core.api.kind import TrialRow
from boss_core.contract import PROGRESS_FILE, Progress
from boss_core.store import Store

_MAX_POINTS = 200

Series = Mapping[int, Sequence[float]]  # a value for each epoch, by trial


@dataclass(frozen=True)
class Curves:
    count: int
    scores: Markup
    losses: Markup | None


def draw(
    study: Study, store: Store, results: Results, startup: set[int], winner: TrialRow | None
) -> Curves | None:
    scores, losses = _read(study, store, results)
    if not scores:
        return None
    with chart(HALF_PAGE) as axes:
        # Later epochs set the scale: all networks that start from scratch start badly.
        # Each curve counts the same, however long it is.
        late = [extreme(c[len(c) // 4 :]) for c in scores.values() for extreme in (min, max)]
        ScoreAxis.fit(late, study.spec.metric).apply(axes)
        _plot(axes, study, scores, startup, winner)
        score_chart = to_svg(axes, "scores")
    if not losses:
        return Curves(len(scores), score_chart, None)
    with chart(HALF_PAGE) as axes:
        every = clipped([loss for curve in losses.values() for loss in curve])
        if 0 < 100 * every.min() < every.max():
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
            axes.yaxis.set_minor_locator(NullLocator())
        _plot(axes, study, losses, startup, winner)
        return Curves(len(scores), score_chart, to_svg(axes, "losses"))


def _read(study: Study, store: Store, results: Results) -> tuple[Series, Series]:
    """Return the scores and the losses. A trial that has no result reports only scores."""
    epochs = {trial: r.epochs for trial, r in results.items() if r and r.epochs}
    rest = [study.by_number[trial] for trial in results if trial not in epochs]
    reports = read_each(store, [f"{row.key}/{PROGRESS_FILE}" for row in rest], Progress)
    scores = {trial: [epoch.score for epoch in curve] for trial, curve in epochs.items()}
    scores |= {row.trial: r.scores for row, r in zip(rest, reports, strict=True) if r and r.scores}
    losses = {t: [e.loss for e in curve if e.loss is not None] for t, curve in epochs.items()}
    return scores, {trial: own for trial, own in losses.items() if len(own) == len(epochs[trial])}


def _plot(
    axes: Axes, study: Study, series: Series, startup: set[int], winner: TrialRow | None
) -> None:
    for trial, curve in series.items():
        kept = np.unique(np.linspace(0, len(curve) - 1, _MAX_POINTS).round().astype(int))
        [line] = axes.plot(kept + 1, clipped(curve)[kept], gid=f"trial-{trial}")
        line.set(color=COLOURS["startup" if trial in startup else "guided"], lw=0.9, alpha=0.55)
        if winner and trial == winner.trial:
            line.set(color=COLOURS["winner"], lw=2.4, alpha=1, zorder=4)
            axes.plot(*line.get_data(), color="white", lw=5, zorder=3)  # sets it off in grey too
        if study.by_number[trial].state != "Succeeded":
            line.set(linestyle=(0, (3, 2)), alpha=0.9)
        if len(curve) == 1:
            line.set(marker="o", markersize=4)
    axes.set_xlabel("Epoch")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
