"""Reads the results of a sample of trials, to keep the report legible and quick."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from boss_cli.report.reading import read_each
from boss_cli.report.study import Study
from boss_core.api.kind import TrialRow
from boss_core.contract import RESULT_FILE, Result
from boss_core.store import Store
from boss_operator.methods.budget.curves import jitter

MAX_RESULTS = 40
_LEAST_GAIN = 0.01  # of a score whose standard error is unknown
_PHASES = {
    "start_up": "Start-up",
    "data": "Data",
    "training": "Training",
    "evaluation": "Evaluation",
    "upload": "Upload",
}

Results = dict[int, Result | None]  # by trial


class Phase(NamedTuple):
    name: str
    seconds: float
    share: float


class Unconverged(NamedTuple):
    leaders: int
    still_improving: int


def read_sample(study: Study, store: Store, *wanted: TrialRow | None) -> Results:
    rows = _sample(study, wanted)
    results = read_each(store, [f"{row.key}/{RESULT_FILE}" for row in rows], Result)
    return {row.trial: result for row, result in zip(rows, results, strict=True)}


def phases(results: Results) -> list[Phase]:
    """Return how the mean trial spends its time."""
    timed = [result.timings for result in results.values() if result and result.timings]
    means = {
        name: sum(getattr(timings, field) / len(timed) for timings in timed)
        for field, name in _PHASES.items()
    }
    total = sum(means.values())
    return [Phase(name, seconds, seconds / total) for name, seconds in means.items() if total]


def unconverged(study: Study, results: Results) -> Unconverged | None:
    """Count the leaders that gained more than noise in their last fifth, if most did."""
    merit, improving = study.spec.metric.merit, []
    for row in study.ranking[: MAX_RESULTS // 4]:
        if (result := results.get(row.trial)) and len(result.epochs) >= 3:
            curve = [merit(epoch.score) for epoch in result.epochs]
            gain = curve[-1] - max(curve[: -math.ceil(len(curve) / 5)])
            least = result.score_error or _LEAST_GAIN * abs(curve[-1])
            improving.append(gain > max(least, 2 * jitter(curve[len(curve) // 2 :])))
    return (
        Unconverged(len(improving), sum(improving))
        if 2 * sum(improving) > len(improving)
        else None
    )


def _sample(study: Study, wanted: Sequence[TrialRow | None]) -> list[TrialRow]:
    """Choose the leaders, some trials that still run, and an even spread of the rest."""
    started = [row for row in study.trials if row.key]
    if len(started) <= MAX_RESULTS:
        return started
    leaders = [row for row in (*wanted, *study.ranking[: MAX_RESULTS // 4]) if row]
    running = [row for row in started if row.state == "Running"][: MAX_RESULTS // 4]
    chosen = {row.trial for row in leaders + running}
    rest = [row.trial for row in started if row.trial not in chosen]
    room = MAX_RESULTS - len(chosen)
    chosen.update(rest[index * len(rest) // room] for index in range(room))
    return [row for row in started if row.trial in chosen]
