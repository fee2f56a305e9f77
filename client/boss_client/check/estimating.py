"""From what a few trials took to what a whole study will, and from studies to a whole run."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from boss_client.check import playing, proposing
from boss_client.check.beginning import Begun
from boss_client.check.estimate import Estimate, Forecast
from boss_client.check.exporting import Exported
from boss_client.check.playing import Cost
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


class _Search(NamedTuple):
    """All the trials of a study."""

    trials: int
    seconds: float
    longest: float
    mean_epochs: float


def estimate(
    manifest: Manifest, stage: Stage, begun: Begun, probed: Probed, export: Exported
) -> Estimate:
    spec, search = begun.spec, None
    if probed.cost and probed.sample:
        search = _search(stage, spec, probed.cost, probed.sample)
    elif (most := _most_seconds(spec)) < math.inf:
        stage.notes.append(f"The spec lets trials run for at most {most / 3600:.3g} hours.")
    found = Estimate(
        name=manifest.name,
        kind=manifest.kind.name,
        device=probed.device,
        parallel=side_by_side(spec),
        trials=spec.planned_trials,
        facts=[*probed.facts],
        notes=[*dict.fromkeys([*stage.notes, *_early_endings(spec)])],
        warnings=[*stage.warnings.values()],
    )
    if not search:
        return found
    kept, passing = _disk(begun, probed, search)
    return found.replace(
        trials=search.trials,
        seconds=round(begun.seconds + probed.once_seconds + search.seconds + export.seconds, 1),
        longest_trial_seconds=round(search.longest, 1),
        disk_bytes=kept + export.stored_bytes,
        peak_disk_bytes=kept + max(passing, export.stored_bytes),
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


def _search(stage: Stage, spec: StudySpec, cost: Cost, sample: Trial) -> _Search:
    timeout, most = spec.trials.timeout_seconds or math.inf, _most_seconds(spec)
    played = playing.play(
        stage.method,
        spec,
        lambda work: min(cost(work), timeout) + _PASSES_SECONDS,
        ignores_students=bool(sample.outcome and sample.outcome.ignores_student),
    )
    lengths, trials = [*map(cost, played.trials)], len(played.trials) / played.share
    if min(lengths) > min(timeout, most):
        stage.notes.append("No trial would end in the time that the spec allows it. Allow more.")
    elif max(lengths) > timeout:
        stage.notes.append("Some trials would be pruned at trials.timeoutSeconds.")

    # A slot waits for its proposal, and a study has one under way at a time.
    sampler = proposing.probe(stage.method, spec, played.trials)
    waiting = trials * sampler.seconds
    seconds = max(played.seconds + waiting / side_by_side(spec), waiting) + sampler.once_seconds
    return _Search(
        trials=max(1, round(trials * min(1, most / seconds))),
        seconds=min(seconds, most),
        longest=max(lengths),
        mean_epochs=fmean(work.epochs for work in played.trials),
    )


def _disk(begun: Begun, probed: Probed, search: _Search) -> tuple[int, int]:
    """What stays, and what comes on top while trials run."""
    spec, parallel = begun.spec, side_by_side(begun.spec)
    each = probed.other_bytes + _RECORDS_BYTES + round(search.mean_epochs * _EPOCH_BYTES)
    pool = min(search.trials, spec.distillation.top_k) if isinstance(spec, BossStudySpec) else 0
    unswept = math.ceil(search.trials * _SWEEP_SECONDS / search.seconds) + parallel
    passing = min(search.trials - pool, unswept) * probed.checkpoint_bytes
    if search.longest > Snapshots.from_environment().period:
        passing += parallel * probed.snapshot_bytes
    return begun.stored_bytes + search.trials * each + pool * probed.checkpoint_bytes, passing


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
