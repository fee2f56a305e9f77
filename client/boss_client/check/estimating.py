"""From what a few trials took to what a whole study will, and from studies to a whole run."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from boss_client.check import playing
from boss_client.check.beginning import Begun
from boss_client.check.estimate import Estimate, Forecast
from boss_client.check.exporting import Exported
from boss_client.check.probing import Probed, side_by_side
from boss_client.check.stage import Stage
from boss_client.local import running
from boss_client.manifests import Manifest
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.spec import StudySpec
from boss_operator.ledger.records import Trial
from boss_trial.snapshots import Snapshots

_PASSES_SECONDS = 0.1  # the reconciler's, between two trials
_EMPTY_LEDGER_BYTES = 130_000
_RECORDS_BYTES = 5_000  # of a trial, in the ledger and in trials.json
_EPOCH_BYTES = 110  # in a trial's log, progress and result
_SWEEP_SECONDS = 10  # for so long, checkpoints that have left the pool may stay


def estimate(
    manifest: Manifest, stage: Stage, begun: Begun, probed: Probed, export: Exported
) -> Estimate:
    spec, figures = begun.spec, {"trials": begun.spec.planned_trials}
    if probed.cost:
        figures = _figures(stage, begun, probed, export)
    return Estimate(
        name=manifest.name,
        kind=manifest.kind.name,
        device=probed.device,
        parallel=side_by_side(spec),
        facts=[*probed.facts],
        notes=[*dict.fromkeys([*stage.notes, *_early_endings(spec)])],
        warnings=[*stage.warnings.values()],
        **figures,
    )


def forecast(
    manifests: Sequence[Manifest], estimates: Mapping[str, Estimate], slots: int, start_up: float
) -> Forecast:
    """Studies run side by side as far as they have slots, unless one waits for another."""
    by_key = {running.key_of(manifest): manifest for manifest in manifests}
    studies = [estimates[key] for key in by_key]
    if any(study.seconds is None for study in studies):
        return Forecast(studies=studies)

    def ends_at(key: str | None) -> float:
        if key is None or key not in by_key:
            return 0
        awaited = running.awaited_by(by_key[key]), running.continued_by(by_key[key])
        return max(map(ends_at, awaited)) + (estimates[key].seconds or 0)

    work = sum((study.seconds or 0) * min(1, study.parallel / slots) for study in studies)
    return Forecast(
        studies=studies,
        seconds=round(start_up + max(work, *map(ends_at, by_key)), 1),
        disk_bytes=_EMPTY_LEDGER_BYTES + sum(study.disk_bytes or 0 for study in studies),
        peak_disk_bytes=_EMPTY_LEDGER_BYTES + sum(study.peak_disk_bytes or 0 for study in studies),
    )


def _figures(stage: Stage, begun: Begun, probed: Probed, export: Exported) -> dict[str, Any]:
    spec, whole_trial, sample = begun.spec, probed.cost, probed.sample
    assert whole_trial
    assert sample
    assert sample.outcome
    timeout = spec.trials.timeout_seconds or math.inf

    def cost(work: Trial) -> float:
        return min(whole_trial(work), timeout) + _PASSES_SECONDS

    ignores_students = bool(sample.outcome.ignores_student)
    played = playing.play(stage.method, spec, cost, ignores_students=ignores_students)
    lengths = [*map(whole_trial, played.trials)]
    searching = min(played.seconds, _most_seconds(spec))
    trials = max(1, round(len(lengths) / played.share * searching / played.seconds))
    if min(lengths) > min(timeout, _most_seconds(spec)):
        stage.notes.append("No trial would end in the time that the spec allows it. Allow more.")
    elif max(lengths) > timeout:
        stage.notes.append("Some trials would be pruned at trials.timeoutSeconds.")

    epochs = sum(work.epochs for work in played.trials) / len(lengths)
    records = trials * (probed.other_bytes + _RECORDS_BYTES + round(epochs * _EPOCH_BYTES))
    pool = min(trials, spec.distillation.top_k) if isinstance(spec, BossStudySpec) else 0
    kept = begun.stored_bytes + records + pool * probed.checkpoint_bytes + export.stored_bytes
    unswept = min(
        trials - pool, math.ceil(trials * _SWEEP_SECONDS / searching) + side_by_side(spec)
    )
    passing = unswept * probed.checkpoint_bytes
    if max(lengths) > Snapshots.from_environment().period:
        passing += side_by_side(spec) * probed.snapshot_bytes
    return {
        "trials": trials,
        "seconds": round(begun.seconds + probed.once_seconds + searching + export.seconds, 1),
        "longest_trial_seconds": round(max(lengths), 1),
        "disk_bytes": kept,
        "peak_disk_bytes": kept + passing,
    }


def _most_seconds(spec: StudySpec) -> float:
    """For which the spec lets trials run."""
    hours = spec.budget.gpu_hours if isinstance(spec, BossStudySpec) and spec.budget else None
    return min(spec.active_deadline_seconds or math.inf, 3600 * (hours or math.inf))


def _early_endings(spec: StudySpec) -> Iterator[str]:
    limits = {
        "pruner": isinstance(spec, BossStudySpec) and spec.pruner,
        "trials.targetScore": spec.trials.target_score is not None,
        "trials.patience": spec.trials.patience,
    }
    if given := [field for field, value in limits.items() if value]:
        yield f"It may end sooner, as the estimate leaves out {' and '.join(given)}."
    if spec.suspend:
        yield "It will not start while spec.suspend is true."
