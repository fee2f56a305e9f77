"""The best score so far, against trials or against what they cost."""

import itertools
from collections.abc import Sequence

from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from boss_cli.report.plotting import COLOURS, ScoreAxis, chart, clipped, plot_trials, to_svg
from boss_cli.report.study import Study
from boss_core.api.kind import TrialRow


def draw(
    study: Study,
    scores: ScoreAxis,
    rows: Sequence[TrialRow],
    positions: Sequence[float],
    *,
    startup: set[int],
    winner: TrialRow | None,
    label: str,
    name: str,
    size: tuple[float, float],
) -> Markup:
    """Draw the trials at their rising `positions`, with a band behind the `startup` ones."""
    by_trial = dict(zip((row.trial for row in rows), clipped(positions), strict=True))
    scored = {row.trial: row.score for row in rows if row.score is not None}
    better = max if study.spec.metric.maximised else min
    with chart(size) as axes:
        plot_trials(axes, scores, rows, by_trial, startup, winner)
        if best := list(itertools.accumulate(clipped(list(scored.values())), better)):
            steps = [*(by_trial[trial] for trial in scored), by_trial[rows[-1].trial]]
            axes.step(steps, [*best, best[-1]], where="post", color=COLOURS["ink"], lw=1.3)
        left, right = axes.get_xlim()
        if count := sum(1 for _ in itertools.takewhile(startup.__contains__, by_trial)):
            border = list(by_trial.values())[count - 1 : count + 1]
            end = min(sum(border) / 2, border[0] + (right - left) / 30)
            end = end if count < len(rows) else right
            axes.axvspan(left, end, color=COLOURS["band"], lw=0, zorder=0)
        axes.set(xlim=(left, right), xlabel=label)
        whole = all(isinstance(position, int) for position in positions)
        axes.xaxis.set_major_locator(
            MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1)
        )
        return to_svg(axes, name)
