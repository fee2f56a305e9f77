"""The estimates that `boss check` reports, and how they are computed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from boss_client.check import simulation
from boss_client.check.attempts import size_of
from boss_client.check.driver import Driver
from boss_client.check.rehearsal import Rehearsal, side_by_side
from boss_client.check.timers import with_baseline
from boss_client.local import plan
from boss_client.manifests import Manifest
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.spec import StudySpec
from boss_core.api.status import StudyWarning
from boss_core.documents import Document
from boss_trial.snapshots import Snapshots

_PASSES_SECONDS = 0.1  # the reconciler's, between two trials
_EMPTY_LEDGER_BYTES = 130_000
_RECORDS_BYTES = 5_000  # of a trial, in the ledger and in trials.json
_EPOCH_BYTES = 110  # in a trial's log, progress and result


class Estimate(Document):
    """What one study would take with this machine to itself. Unknown figures are left out."""

    name: str
    kind: str
    device: str | None = None
    parallel: int
    trials: int | None = None
    seconds: float | None = None
    longest_trial_seconds: float | None = None
    disk_bytes: int | None = None
    """What it leaves in the run folder."""
    peak_disk_bytes: int | None = None
    facts: list[str]
    """What has been seen to work."""
    notes: list[str]
    """What has not, and what makes the figures unsure."""
    warnings: list[StudyWarning]


class Forecast(Document):
    """What one `boss run` of all the studies would take."""

    studies: list[Estimate]
    seconds: float | None = None
    disk_bytes: int | None = None
    peak_disk_bytes: int | None = None


def estimate(manifest: Manifest, spec: StudySpec, rehearsal: Rehearsal, whole: Driver) -> Estimate:
    """Estimate a study from its rehearsal, by simulating it with the driver `whole`."""
    whole.reconcile()
    found = Estimate(
        name=manifest.name,
        kind=manifest.kind.name,
        device=rehearsal.device,
        parallel=side_by_side(spec),
        trials=whole.spec.planned_trials,
        facts=rehearsal.facts,
        notes=rehearsal.notes,
        warnings=rehearsal.driver.status.warnings or [],
    )
    if rehearsal.timer.rounds or (rehearsal.baseline and not rehearsal.trials):
        found = _with_figures(found, rehearsal, whole)
    elif (allowed := _allowed_seconds(spec)) < math.inf:
        found.notes.append(f"The spec lets trials run for at most {allowed / 3600:.3g} hours.")
    return found.replace(notes=[*dict.fromkeys([*found.notes, *_unmodelled(spec)])])


def forecast(
    manifests: Sequence[Manifest], estimates: Mapping[str, Estimate], slots: int, start_up: float
) -> Forecast:
    """Add up studies, which overlap as far as they have slots and do not wait for each other."""
    by_key = {plan.key_of(manifest): manifest for manifest in manifests}
    studies = [estimates[key] for key in by_key]
    if any(study.seconds is None for study in studies):
        return Forecast(studies=studies)

    def ends_at(key: str | None) -> float:
        if key is None or key not in by_key:
            return 0
        awaited = plan.awaited_by(by_key[key]), plan.continued_by(by_key[key])
        return max(map(ends_at, awaited)) + (estimates[key].seconds or 0)

    work = sum((study.seconds or 0) * min(1, study.parallel / slots) for study in studies)
    return Forecast(
        studies=studies,
        seconds=round(start_up + max(work, *map(ends_at, by_key)), 1),
        disk_bytes=_EMPTY_LEDGER_BYTES + sum(study.disk_bytes or 0 for study in studies),
        peak_disk_bytes=_EMPTY_LEDGER_BYTES + sum(study.peak_disk_bytes or 0 for study in studies),
    )


def _with_figures(found: Estimate, rehearsal: Rehearsal, whole: Driver) -> Estimate:
    rounds, baseline = rehearsal.timer.rounds, rehearsal.baseline
    timing = with_baseline(rehearsal.timer.timing() if rounds else None, baseline)
    sample = rounds[0][0] if rounds else baseline
    assert sample
    timeout = whole.spec.trials.timeout_seconds or math.inf
    played = simulation.simulate(
        whole,
        lambda trial: min(timing.trial_seconds(trial), timeout) + _PASSES_SECONDS,
        sample,
        rehearsal.preparation,
        baseline,
    )
    lengths, allowed = [*map(timing.trial_seconds, played.trials)], _allowed_seconds(whole.spec)
    notes = [*found.notes, *timing.notes]
    if min(lengths) > min(timeout, allowed):
        notes.append("No trial would end in the time that the spec allows it. Allow more.")
    elif max(lengths) > timeout:
        notes.append("Some trials would be pruned at trials.timeoutSeconds.")
    if played.share < 1:
        notes.append(f"The estimate is scaled up from the first {len(lengths):,} trials.")

    # A slot waits for its proposal, and a study computes one at a time.
    proposal, start_up = simulation.sampler_seconds(rehearsal.driver, whole)
    waiting = proposal * len(played.trials) / played.share
    searching = max(played.seconds + waiting / found.parallel, waiting) + start_up
    trials = max(1, round(len(played.trials) / played.share * min(1, allowed / searching)))
    seconds = timing.first_seconds + min(searching, allowed)
    seconds += rehearsal.preparation.seconds if rehearsal.preparation else 0

    # The decoded data, pretrained or inherited weights, and the export.
    kept = size_of(rehearsal.driver.folder) - sum(size_of(run.folder) for run in rehearsal.trials)
    if export := rehearsal.export:
        seconds += max(export.seconds, 0 if export.work.outcome else timing.export_seconds)
        kept += 0 if export.work.outcome else sample.checkpoint_bytes
    checkpoint = sample.checkpoint_bytes
    each = size_of(sample.folder) - size_of(rehearsal.driver.folder / sample.work.weights_key)
    each += _RECORDS_BYTES + round(fmean(t.epochs for t in played.trials) * _EPOCH_BYTES)
    kept += trials * each + played.kept_checkpoints * checkpoint
    passing = (played.peak_checkpoints - played.kept_checkpoints) * checkpoint
    if max(lengths) > Snapshots.from_environment().period:
        passing += found.parallel * timing.snapshot_bytes
    return found.replace(
        trials=trials,
        seconds=round(seconds, 1),
        longest_trial_seconds=round(max(lengths), 1),
        disk_bytes=kept,
        peak_disk_bytes=kept + max(0, passing - (size_of(export.folder) if export else 0)),
        facts=timing.facts,
        notes=notes,
    )


def _allowed_seconds(spec: StudySpec) -> float:
    """Return for how long the spec lets trials run."""
    hours = spec.budget.gpu_hours if isinstance(spec, BossStudySpec) and spec.budget else None
    return min(spec.active_deadline_seconds or math.inf, 3600 * (hours or math.inf))


def _unmodelled(spec: StudySpec) -> Iterator[str]:
    limits = {
        "pruner": isinstance(spec, BossStudySpec) and spec.pruner,
        "trials.targetScore": spec.trials.target_score is not None,
        "trials.patience": spec.trials.patience,
    }
    if given := [field for field, value in limits.items() if value]:
        yield f"It may end sooner, as the estimate leaves out {' and '.join(given)}."
    if spec.suspend:
        yield "It will not start while spec.suspend is true."
