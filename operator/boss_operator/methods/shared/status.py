"""Builds the status of a BossStudy."""

from collections.abc import Iterator, Sequence

from boss_core.api.bossstudy import Best, BossStudySpec, BossStudyStatus, ExportedModel, PoolMember
from boss_core.api.status import StudyWarning
from boss_operator.ledger.records import Trial
from boss_operator.methods.shared import parents, seeds, unused, warm_start
from boss_operator.methods.shared.base import PoolMethod, StudyState
from boss_operator.reconcile.attempts import warm_starts
from boss_operator.reconcile.status.summary import (
    Facts,
    PhaseReason,
    no_trial_succeeded,
    row,
    shared_fields,
)

_WARM_STARTS_FAILED = "WarmStartsFailed"


def build(
    method: PoolMethod, state: StudyState, facts: Facts, progress: str, planned: int | None
) -> BossStudyStatus:
    """Return the status. `progress` is its message until the study ends."""
    spec, trials, record, store = state.spec, state.trials, facts.record, facts.store
    pool = parents.pool(spec, trials)
    due, has_ended = method.export(state), method.has_ended(state)
    # If the study was extended, its last export may be of an earlier winner.
    latest = record.export if record else None
    current = latest if latest and latest.matches(due) else None

    leader = parents.winner(spec, trials)
    best = export = None
    ending: PhaseReason | None = None
    warnings = [*warm_start.warnings(spec), *_warnings(spec, trials, leader, has_ended)]
    if leader and leader.score is not None:
        best = Best(
            trial=leader.trial,
            score=leader.score,
            parameters=leader.used_parameters,
            checkpoint=store.uri_of(leader.weights_key) if leader.has_checkpoint else None,
        )
    if best and current and current.outcome and current.outcome.weights:
        best = best.replace(test_score=current.outcome.score)
        export = ExportedModel(
            uri=store.uri_of(current.weights_key),
            digest=current.outcome.weights,
            card_digest=current.outcome.card,
        )
        ending = _success(trials, planned, best, "Exported", current.outcome.message)
        warnings += current.outcome.warnings or []
    elif not due and has_ended:
        ending = _success(trials, planned, best, "Searched") if best else no_trial_succeeded(facts)

    distilling = trials and trials[-1].stage == "Distillation"
    stage = "Export" if due else "Distillation" if distilling else "Warmup"
    rows = (row(trials[member.trial], facts.seen) for member in pool)
    return BossStudyStatus(
        **shared_fields(spec, facts, ending, progress, warnings, stage=stage),
        planned_trials=planned,
        best=best,
        pool=[PoolMember.model_validate(member, from_attributes=True) for member in rows],
        export=export,
        policy=record.spec.policy if record else None,
    )


def _warnings(
    spec: BossStudySpec, trials: Sequence[Trial], leader: Trial | None, has_ended: bool
) -> Iterator[StudyWarning]:
    yield from unused.warnings(spec, trials)
    why = warm_starts.explanation(trials)
    if why and (warm_starts.are_given_up(trials) or has_ended):
        yield StudyWarning(reason=_WARM_STARTS_FAILED, message=why)
    if leader and seeds.is_mixed(spec, trials, leader.trial):
        message = (
            f"Trial {leader.trial} had a different {{seed}} from a trial that it descends "
            "from. If "
            "the script splits its data by that seed, the score is inflated: start a new study."
        )
        yield StudyWarning(reason="SeenInTraining", message=message)


def _success(
    trials: Sequence[Trial], planned: int | None, best: Best, reason: str, note: str | None = None
) -> PhaseReason:
    outcome = trials[best.trial].outcome
    assert outcome
    sentences = [f"Trial {best.trial} won, of {len(trials)}."]
    if outcome.state != "Succeeded":
        sentences.append(f"It was {outcome.state} after it had saved that checkpoint.")
    message = " ".join([*sentences, note or ""]).strip()
    if why := warm_starts.explanation(trials):
        return "Succeeded", _WARM_STARTS_FAILED, f"{message} {why}"
    if len(trials) < (planned or 0):
        used_up = "The search space is exhausted: every point in it has been tried."
        return "Succeeded", "SpaceExhausted", f"{used_up} {message}"
    return "Succeeded", reason, message
