"""Works out which of a study's parameters mattered, and which ranges are too narrow."""

from collections.abc import Sequence

from boss_client.advice.findings import Advice, Findings
from boss_client.storage.published import OpenStudy, read_overview, read_trials, spec_of
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.kind import BASELINE_STAGE, TrialRow
from boss_core.api.spec import StudySpec
from boss_core.published import TRIAL_TABLE_KEY

__all__ = ["Advice", "Findings", "findings_of", "read_findings"]


def read_findings(study: OpenStudy) -> Findings:
    if not (study.store.has(TRIAL_TABLE_KEY) and (overview := read_overview(study.store))):
        return Findings()
    return findings_of(study.name, spec_of(overview), read_trials(study.store))


def findings_of(name: str, spec: StudySpec, rows: Sequence[TrialRow]) -> Findings:
    """Return what the trials show. That is nothing before a score, or without a search."""
    has_searched = any(row.score is not None and row.stage != BASELINE_STAGE for row in rows)
    if not (isinstance(spec, BossStudySpec) and has_searched):
        return Findings()
    from boss_client.advice.analysis import analyse  # Optuna is slow to import

    return analyse(name, spec, rows)
