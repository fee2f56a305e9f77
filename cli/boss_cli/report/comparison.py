"""The page that compares studies: their best scores against compute, and their settings."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from boss_cli.report import formatting
from boss_cli.report.plotting import COLOURS, HALF_PAGE, ScoreAxis, chart, clipped, to_svg
from boss_cli.report.study import Cost, Study
from boss_core.api.kind import TrialRow

# Okabe and Ito's hues. Each has a dash of its own, as CSS and as Matplotlib name it.
_HUES = COLOURS["guided"], COLOURS["winner"], "#009e73", "#cc79a7", "#e69f00", COLOURS["ink"]
_DASHES = "solid", "dashed", "dotted"
MAX_STUDIES = len(_HUES)
_NOTHING = "{}", "[{}]"


class Entry(NamedTuple):
    name: str
    study: Study
    colour: str
    dash: str

    @property
    def rows(self) -> list[TrialRow]:
        """The trials of the search that have ended."""
        return [row for row in self.study.trials if row.ended and row.stage != "Comparison"]


class Curve(NamedTuple):
    """The best score so far, after each trial from the first that gave one."""

    spent: list[float]
    best: list[float]

    def at(self, spent: float) -> float | None:
        count = bisect.bisect_right(self.spent, spent)
        return self.best[count - 1] if count else None


@dataclass(frozen=True)
class Race:
    """Studies of one metric, against one unit of compute."""

    unit: str
    svg: Markup
    curves: Mapping[str, Curve]

    @property
    def shared(self) -> float:
        """The compute that all of them have spent."""
        return min(curve.spent[-1] for curve in self.curves.values())


def context(studies: Mapping[str, Study]) -> dict[str, Any]:
    styles = zip(studies.items(), _HUES, itertools.cycle(_DASHES), strict=False)
    entries = [Entry(name, study, colour, dash) for (name, study), colour, dash in styles]
    by_metric = defaultdict(list)
    for entry in entries:
        if any(row.score is not None for row in entry.rows):
            by_metric[entry.study.score_title, entry.study.spec.metric.maximised].append(entry)
    unit = max((study.cost for study in studies.values()), key=lambda c: -c.convert(1)).unit
    datasets = [study.overview.spec.get("dataset") for study in studies.values()]
    return {
        "entries": entries,
        "metrics": [
            (alike, _races(alike, unit, f"metric{place}"))
            for place, alike in enumerate(by_metric.values())
        ],
        "mixes_devices": len({bool(study.cost.gpus) for study in studies.values()}) > 1,
        "mixes_data": any(dataset != datasets[0] for dataset in datasets),
        "differences": _differences([*studies.values()]),
    }


def _races(entries: Sequence[Entry], unit: str, name: str) -> list[Race]:
    """Return a chart for epochs, unless a script decides its own length, and one for time."""

    def time(study: Study, row: TrialRow) -> float:
        return Cost(study.cost.gpus, unit).of([row])

    labels = {Cost(entry.study.cost.gpus, unit).label for entry in entries}
    label = labels.pop() if len(labels) == 1 else f"GPU or trial {unit}"
    races = [_race(entries, label, time, f"{name}-time")]
    if all(row.epochs is not None for entry in entries for row in entry.rows):
        races.insert(0, _race(entries, "Epochs", lambda _, row: row.cost, f"{name}-epochs"))
    return races


def _race(
    entries: Sequence[Entry], unit: str, cost: Callable[[Study, TrialRow], float], name: str
) -> Race:
    curves = {entry.name: _curve(entry, cost) for entry in entries}
    with chart(HALF_PAGE) as axes:
        every = [score for curve in curves.values() for score in {*curve.best}]
        ends = [curve.best[-1] for curve in curves.values()]
        scores = ScoreAxis.fit(every, entries[0].study.spec.metric)
        shown = clipped([scores.best, scores.worst, *ends])  # no study is an outlier as a whole
        ScoreAxis(shown.max(), shown.min(), is_cut=False).apply(axes)
        for place, (entry, curve) in enumerate(zip(entries, curves.values(), strict=True)):
            x, y = clipped(curve.spent), clipped(curve.best)
            [line] = axes.step(x, y, where="post", gid=f"study-{place}")
            line.set(color=entry.colour, linestyle=entry.dash, lw=1.8)
            fill = "white" if entry.study.status.in_progress else entry.colour
            axes.plot(x[-1], y[-1], "o", ms=6, mec=entry.colour, mfc=fill, zorder=3)
        axes.set_xlim(left=0)
        axes.set_xlabel(f"{unit} spent")
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        return Race(unit, to_svg(axes, name), curves)


def _curve(entry: Entry, cost: Callable[[Study, TrialRow], float]) -> Curve:
    curve, spent = Curve([], []), 0.0
    for row in entry.rows:
        spent += cost(entry.study, row)
        if scores := curve.best[-1:] + ([] if row.score is None else [row.score]):
            curve.spent.append(spent)
            curve.best.append(max(scores, key=entry.study.spec.metric.merit))
    return curve


def _differences(studies: Sequence[Study]) -> dict[str, list[str | None]]:
    """Return each field that differs, with its value in each study that has it."""
    settings = []
    for study in studies:
        spec = study.spec.program.relevant_settings(study.overview.spec)
        spec = {"kind": study.overview.kind} | spec | {"continueFrom": study.spec.continues or {}}
        given = ((path, text) for path, text in formatting.fields(spec) if text not in _NOTHING)
        settings.append(dict(given))
    paths = sorted({path for own in settings for path in own})
    values = {path: [own.get(path) for own in settings] for path in paths}
    return {path: texts for path, texts in values.items() if len({*texts}) > 1}
