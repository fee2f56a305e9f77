"""Builds the status and the trial rows, as far as all methods share them."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from boss_core.api import reasons
from boss_core.api.kind import BASELINE_STAGE, TrialRow, TrialState
from boss_core.api.spec import StudySpec
from boss_core.api.status import (
    MAX_EXAMPLE,
    MAX_EXAMPLES,
    MAX_WARNINGS,
    Phase,
    Status,
    StudyWarning,
    TrialCounts,
    conditions_for,
)
from boss_core.store import Store
from boss_operator.ledger.indexes import ended, grouped, succeeded, unfinished, where
from boss_operator.ledger.records import Fault, StudyRecord, Trial, Work
from boss_operator.reconcile import billing
from boss_operator.reconcile.artifacts import preparation
from boss_operator.reconcile.limits import Limit
from boss_operator.runners import Observation

PhaseReason = tuple[Phase, str, str]  # the phase, its reason and its message


@dataclass(frozen=True, kw_only=True)
class Facts:
    """What a pass of the reconciler has found, from which the status is built."""

    trials: Sequence[Trial] = ()
    record: StudyRecord[StudySpec] | None = None
    store: Store
    seen: Mapping[str, Observation] = field(default_factory=dict)
    gpus: int = 0
    holds_gpus: bool = False
    blocker: Fault | None
    limit: Limit | None = None
    warnings: Sequence[StudyWarning] = ()
    """Those of the reconciler's caller."""
    generation: int
    previous: Status | None
    now: datetime


def shared_fields(
    spec: StudySpec,
    facts: Facts,
    ending: PhaseReason | None,
    progress: str,
    warnings: Sequence[StudyWarning] = (),
    *,
    stage: str,
) -> dict[str, Any]:
    """Return the fields that every kind's status has.

    `ending` is how the study ended, if it has, and `progress` is the message until then.
    """
    phase_reason = _phase_reason(spec, facts, _with_limit(ending, facts.limit), progress)
    previous = facts.previous.conditions if facts.previous else []
    bill = facts.record.bill if facts.record else None
    return {
        "phase": phase_reason[0],
        "stage": "Preparation" if _is_preparing(spec, facts) else stage,
        "conditions": conditions_for(*phase_reason, previous, facts.now),
        "observed_generation": facts.generation,
        "trials": _counts(facts),
        "selected_on": spec.program.selected_on,
        "uri": facts.store.uri,
        "gpu_time": bill and billing.gpu_time(bill, facts.trials, facts.gpus),
        "warnings": _warnings(spec, facts, warnings) or None,
        "data_changed": _data_changed(facts.trials, facts.record.export if facts.record else None),
    }


def _counts(facts: Facts) -> TrialCounts:
    counts: Counter[str] = Counter(_state(work, facts.seen) for work in unfinished(facts.trials))
    by_state = grouped(ended(facts.trials), lambda work: _state(work, {}))
    counts.update({state: len(trials) for state, trials in by_state.items()})
    return TrialCounts(**{n: counts[n.capitalize()] for n in TrialCounts.model_fields})


def _is_preparing(spec: StudySpec, facts: Facts) -> bool:
    return preparation.is_due(spec, facts.record.preparation if facts.record else None)


def _warnings(
    spec: StudySpec, facts: Facts, of_the_method: Sequence[StudyWarning]
) -> list[StudyWarning]:
    """Return the first warning of each reason, so that each is announced once."""
    warned = where(facts.trials, lambda work: work.outcome and work.outcome.warnings)
    works: list[Work] = [alike[0] for alike in grouped(warned, _reasons_to_warn).values()]
    latest = facts.record.preparation if facts.record else None
    if latest and preparation.prepared(spec, latest):
        works.insert(0, latest)
    found = [each for work in works if work.outcome for each in work.outcome.warnings or []]
    if facts.record and facts.record.missing:
        found.insert(0, _missing_checkpoints(facts.record.missing))
    by_reason: dict[str, StudyWarning] = {}
    for warning in (*facts.warnings, *found, *of_the_method):
        by_reason.setdefault(warning.reason, warning)
    return [*by_reason.values()][:MAX_WARNINGS]


def _reasons_to_warn(work: Work) -> frozenset[str]:
    assert work.outcome
    return frozenset(warning.reason for warning in work.outcome.warnings or [])


def _missing_checkpoints(keys: Sequence[str]) -> StudyWarning:
    titles = sorted({key.partition("/")[0] for key in keys}, key=lambda title: (len(title), title))
    named = textwrap.shorten(", ".join(titles), 600)
    return StudyWarning(
        reason="CheckpointsMissing",
        message=(
            f"The store no longer has the checkpoints of {named}. If the database was restored, "
            "they have been cleaned up since its dump. The study continues without them. To "
            "use them "
            "again, put the files back and restart the operator."
        ),
        count=len(keys),
        examples=[key[:MAX_EXAMPLE] for key in keys[:MAX_EXAMPLES]],
    )


def _data_changed(trials: Sequence[Work], export: Work | None) -> str | None:
    """Return how the data has changed, according to the trainer that checked it last."""
    last = next(reversed(succeeded(trials)), None)
    if (
        export
        and export.succeeded
        and last
        and export.attempt.started_at >= last.attempt.started_at
    ):
        last = export
    return last.outcome.data_changed if last and last.outcome else None


def blocked(status: Status, fault: Fault, generation: int, now: datetime) -> Status:
    """Return the last status as blocked, unless the study had ended and has not been edited."""
    if status.finished and status.observed_generation == generation:
        return status
    status = status.transition("Blocked", fault.reason, fault.message, now)
    return status.replace(observed_generation=generation)


def no_trial_succeeded(facts: Facts) -> PhaseReason:
    if any(work.checkpoint_lost for work in facts.trials):
        advice = "Put the files back and restart the operator, or give the study more trials."
        return "Failed", "CheckpointsLost", f"Every checkpoint is missing or corrupt. {advice}"
    last = facts.trials[-1].outcome
    assert last
    return "Failed", "NoTrialSucceeded", f"No trial gave a score. The last one: {last.message}"


def _with_limit(ending: PhaseReason | None, limit: Limit | None) -> PhaseReason | None:
    if limit and limit.fails:
        return "Failed", limit.reason, limit.message
    if limit and ending:
        return ending[0], limit.reason, f"{limit.message} {ending[2]}"
    return ending


def _phase_reason(
    spec: StudySpec, facts: Facts, ending: PhaseReason | None, progress: str
) -> PhaseReason:
    blocker = facts.blocker
    # A study that has ended keeps its phase during an outage.
    over = ending if blocker is None or blocker.cause == "Infrastructure" else None
    if (over or spec.suspend) and not (facts.seen or facts.holds_gpus):
        return over or ("Suspended", "Suspended", f"{progress} Set suspend to false to resume.")
    if blocker:
        phase: Phase = "Pending" if blocker.reason in reasons.WAITING else "Blocked"
        return phase, blocker.reason, blocker.message
    if over or spec.suspend:
        return "Running", "Stopping", "Waiting for the last pods to terminate."
    faults = [seen.fault for seen in facts.seen.values() if seen.fault]
    if any(seen.state == "Running" for seen in facts.seen.values()):
        if facts.record and _is_preparing(spec, facts):
            return "Running", "Preparing", "Checking and decoding the data."
        queues = reasons.GPU_LIMIT, reasons.NOT_ADMITTED
        limits = [fault.message for fault in faults if fault.reason in queues]
        return "Running", "Training", " ".join([progress, *limits[:1]])
    has_started = bool(ended(facts.trials))
    waits = [fault.message for fault in faults]
    return "Running" if has_started else "Pending", "Queued", " ".join([progress, *waits[:1]])


def _state(work: Work, seen: Mapping[str, Observation]) -> TrialState:
    if work.outcome:
        return work.outcome.state
    if isinstance(work, Trial) and work.pending_outcome:
        return "Running"  # it is saving its checkpoint
    observation = seen.get(work.attempt.key)
    return "Running" if observation and observation.state == "Running" else "Queued"


def row(work: Trial, seen: Mapping[str, Observation]) -> TrialRow:
    assignment, outcome, student = work.assignment, work.outcome, work.assignment.student
    ending = outcome or next((a.fault for a in reversed(work.attempts) if a.fault), None)
    held = billing.held_seconds(work)
    return TrialRow(
        trial=work.trial,
        stage=BASELINE_STAGE if assignment.is_baseline else work.stage,
        state=_state(work, seen),
        score=work.score,
        parameters=work.used_parameters,
        student=student.trial if student and not student.is_inherited else None,
        continues=student.trial if student and student.is_inherited else None,
        teacher=assignment.teacher.trial if assignment.teacher else None,
        attempts=len(work.attempts),
        seconds=outcome.seconds if outcome else None,
        message=ending.message if ending else None,
        key=work.attempt.key,
        device=(outcome and outcome.device) or work.attempt.device,
        node=work.attempt.node,
        metrics=outcome.metrics if outcome else None,
        epochs=work.billed_epochs if assignment.has_a_length else None,
        more_teachers=[teacher.trial for teacher in assignment.teachers[1:]] or None,
        held_seconds=held,
        nodes=work.attempt.nodes,
        training_seconds=None if held is None else billing.training_seconds(work),
    )
