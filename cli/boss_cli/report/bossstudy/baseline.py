"""The baseline of a study: its probes, and what the later trials gained over the best of them."""

from typing import NamedTuple

from boss_cli.report.difference import Difference
from boss_cli.report.reading import read_optional
from boss_cli.report.study import Study
from boss_core.api.kind import BASELINE_STAGE, TrialRow
from boss_core.contract import RESULT_FILE
from boss_core.programs.recipe.probing import ProbeResult, Probes
from boss_core.store import Store


class Baseline(NamedTuple):
    row: TrialRow
    probes: Probes
    rival: TrialRow | None
    """The best of the later trials."""
    difference: Difference | None


def read(study: Study, store: Store) -> Baseline | None:
    row = next((row for row in study.trials[:1] if row.stage == BASELINE_STAGE), None)
    result = row and read_optional(store, f"{row.key}/{RESULT_FILE}", ProbeResult)
    if not (row and result and result.probes) or row.score is None:
        return None
    rival = next((other for other in study.ranking if other != row), None)
    if not rival or rival.score is None:
        return Baseline(row, result.probes, None, None)
    difference = Difference.of(study.spec.metric, rival.score, row.score, (result.probes.margin,))
    return Baseline(row, result.probes, rival, difference)
