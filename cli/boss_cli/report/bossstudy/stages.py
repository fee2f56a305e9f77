"""What the second stage gained over the warm-up, or lost."""

from typing import NamedTuple

from boss_cli.report.difference import Difference
from boss_cli.report.results import Results
from boss_cli.report.study import Study
from boss_core.api.kind import TrialRow


class Stages(NamedTuple):
    warmup: TrialRow
    second: TrialRow
    difference: Difference


def leaders(study: Study, warmup: set[int]) -> tuple[TrialRow, TrialRow] | None:
    """Return each stage's best trial. The winner counts as best, even if a better was lost."""
    first = next((row for row in study.ranking if row.trial in warmup), None)
    later = (row for row in (study.winner, *study.ranking) if row and row.trial not in warmup)
    second = next(later, None)
    return (first, second) if first and second else None


def compare(study: Study, warmup: TrialRow, second: TrialRow, results: Results) -> Stages:
    assert warmup.score is not None
    assert second.score is not None
    found = (results.get(row.trial) for row in (warmup, second))
    errors = tuple(result.score_error if result else None for result in found)
    return Stages(
        warmup, second, Difference.of(study.spec.metric, second.score, warmup.score, errors)
    )
