"""Whether an AugSearch paid off: its policy against none and against TrivialAugment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from boss_cli.report.difference import Difference
from boss_cli.report.plotting import COLOURS, HALF_PAGE, chart, clipped, to_svg
from boss_cli.report.reading import read_each
from boss_core.api.augsearch import AugTrialRow
from boss_core.api.metric import Metric
from boss_core.api.policy import Policy, PolicySource
from boss_core.contract import ASSIGNMENT_FILE
from boss_core.programs.recipe.assignments import Train
from boss_core.store import Store

SEARCHED = "Searched policy"
_CONTENDERS = {"Searched": SEARCHED, "NoPolicy": "No policy", "TrivialAugment": "TrivialAugment"}
# Student's t at 95% for two means of 2 to 10 seeds each. A light install has no SciPy to ask.
CRITICAL_T = dict(enumerate((4.30, 2.78, 2.45, 2.31, 2.23, 2.18, 2.14, 2.12, 2.10), start=2))


@dataclass(frozen=True)
class Mean:
    """The scores of one recipe on several seeds."""

    scores: list[float]
    unscored: int
    """Networks that ended with no score. Leaving them out flatters the mean."""

    @classmethod
    def of(cls, rows: Sequence[AugTrialRow], *, on_test: bool) -> "Mean":
        found = (row.test_score if on_test else row.score for row in rows)
        unscored = sum(row.state in ("Failed", "Pruned") for row in rows)
        return cls([score for score in found if score is not None], unscored)

    @property
    def value(self) -> float | None:
        return float(clipped(self.scores).mean()) if self.scores else None

    @property
    def standard_error(self) -> float | None:
        if len(self.scores) < 2:
            return None
        return float(np.std(clipped(self.scores), ddof=1)) / math.sqrt(len(self.scores))


class Verdict(NamedTuple):
    """How the searched policy compares with one baseline."""

    baseline: Mean
    difference: Difference
    is_clear: bool
    """Whether the difference is more than the seeds would explain."""


@dataclass(frozen=True)
class Comparison:
    on_test: bool
    means: dict[str, Mean]
    verdicts: dict[str, Verdict]
    """The verdict against each baseline, where both it and the searched policy have a score."""
    svg: Markup

    @property
    def searched(self) -> Mean | None:
        return self.means.get(SEARCHED)


def compare(
    store: Store, rows: Sequence[AugTrialRow], pooled: Policy | None, metric: Metric
) -> Comparison | None:
    rows = [row for row in rows if row.stage == "Comparison"]
    outdated = _outdated(store, [row for row in rows if row.policy == "Searched"], pooled)
    rows = [row for row in rows if row.trial not in outdated]
    if not (scored := [row for row in rows if row.score is not None]):
        return None
    on_test = all(row.test_score is not None for row in scored)
    means = {
        name: Mean.of(own, on_test=on_test)
        for contender, name in _CONTENDERS.items()
        if (own := [row for row in rows if row.policy == contender])
    }
    searched = means.get(SEARCHED)
    verdicts = {
        name: verdict
        for name, mean in means.items()
        if searched and name != SEARCHED and (verdict := judge(searched, mean, metric))
    }
    return Comparison(on_test, means, verdicts, _draw(means))


def judge(searched: Mean, baseline: Mean, metric: Metric) -> Verdict | None:
    if searched.value is None or baseline.value is None:
        return None
    errors = searched.standard_error, baseline.standard_error
    difference = Difference.of(metric, searched.value, baseline.value, errors)
    if difference.error is None:
        return Verdict(baseline, difference, is_clear=False)
    seeds = min(len(searched.scores), len(baseline.scores), max(CRITICAL_T))
    is_clear = abs(difference.gain) > CRITICAL_T[seeds] * difference.error
    return Verdict(baseline, difference, is_clear)


def _outdated(store: Store, rows: Sequence[AugTrialRow], pooled: Policy | None) -> set[int]:
    """Return the trials of a pooled policy that an edit of the search has since replaced."""
    if pooled is None:
        return {row.trial for row in rows}
    current = PolicySource(sub_policies=pooled.sub_policies)
    assignments = read_each(store, [f"{row.key}/{ASSIGNMENT_FILE}" for row in rows], Train)
    return {
        row.trial
        for row, assignment in zip(rows, assignments, strict=True)
        if assignment and assignment.training.augmentation.policy != current
    }


def _draw(means: dict[str, Mean]) -> Markup:
    with chart((HALF_PAGE[0], 1.9)) as axes:
        for index, (name, mean) in enumerate(means.items()):
            if mean.value is None:
                continue
            colour = COLOURS["winner" if name == SEARCHED else "ink"]
            seeds = clipped(mean.scores), [index] * len(mean.scores)
            axes.plot(*seeds, "|", color=COLOURS["startup"], markersize=13, markeredgewidth=1.2)
            axes.errorbar(mean.value, index, xerr=mean.standard_error, fmt="o", color=colour, lw=2)
        axes.set_yticks(range(len(means)), list(means))
        axes.set_ylim(len(means) - 0.5, -0.5)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        return to_svg(axes, "comparison")
