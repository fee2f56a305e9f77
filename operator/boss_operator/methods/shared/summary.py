"""Sums a BossStudy up: its status, and what `boss run` says of it."""

from collections.abc import Iterator, Sequence

from boss_core.api.bossstudy import Best, BossStudySpec, BossStudyStatus, ExportedModel, PoolMember
from boss_core.api.budget import Spending
from boss_core.api.kind import TrialRow
from boss_core.api.status import StudyWarning
from boss_core.rounding import format_score
from boss_operator.ledger.records import Trial
from boss_operator.methods.boss import suggest as search
from boss_operator.methods.budget.spending import spending
from boss_operator.methods.shared import parents, seeds, unused
from boss_operator.methods.shared import warm_start as beginning
from boss_operator.reconcile.attempts import warm_starts
from boss_operator.reconcile.status.summary import (
    Facts,
    Verdict,
    no_trial_succeeded,
    row,
    shared_fields,
)

_WARM_STARTS_FAILED = "WarmStartsFailed"


def status(spec: BossStudySpec, facts: Facts[Trial]) -> BossStudyStatus:
    record, store, trials = facts.record, facts.store, facts.trials
    pool = parents.pool(spec, trials)
    due = search.export(spec, trials)
    # If the study was extended, its last export may be of an earlier winner.
    latest = record.export if record else None
    current = latest if latest and latest.does(due) else None

    leader = parents.winner(spec, trials)
    best = export = None
    ending: Verdict | None = None
    warnings = [*beginning.warnings(spec), *_warnings(spec, trials, leader)]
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
        ending = _success(spec, trials, best, "Exported", current.outcome.message)
        warnings += current.outcome.warnings or []
    elif not due and search.all_ended(spec, trials):
        ending = _success(spec, trials, best, "Searched") if best else no_trial_succeeded(facts)

    distilling = trials and trials[-1].stage == "Distillation"
    rows = (row(trials[member.trial], facts.seen) for member in pool)
    spent = spending(spec.budget, trials, facts.now) if spec.budget else None
    return BossStudyStatus(
        **shared_fields(spec, facts, ending, _progress(spec, trials, len(pool), spent), warnings),
        planned_trials=spec.planned_trials,
        budget=spent,
        stage="Export" if due else "Distillation" if distilling else "Warmup",
        best=best,
        pool=[PoolMember.model_validate(member, from_attributes=True) for member in rows],
        export=export,
        policy=record.spec.policy if record else None,
    )


def _warnings(
    spec: BossStudySpec, trials: Sequence[Trial], leader: Trial | None
) -> Iterator[StudyWarning]:
    yield from unused.warnings(spec, trials)
    why = warm_starts.explanation(trials)
    if why and (warm_starts.are_given_up(trials) or search.all_ended(spec, trials)):
        yield StudyWarning(reason=_WARM_STARTS_FAILED, message=why)
    if leader and seeds.is_mixed(spec, trials, leader.trial):
        message = (
            f"Trial {leader.trial} had another {{seed}} than a trial that it descends from. If "
            "the script splits its data by that seed, the score is too good: start a new study."
        )
        yield StudyWarning(reason="SeenInTraining", message=message)


def _success(
    spec: BossStudySpec, trials: Sequence[Trial], best: Best, reason: str, note: str | None = None
) -> Verdict:
    outcome = trials[best.trial].outcome
    assert outcome
    sentences = [f"Trial {best.trial} won, of {len(trials)}."]
    if outcome.state != "Succeeded":
        sentences.append(f"It was {outcome.state} after it had saved that checkpoint.")
    message = " ".join([*sentences, note or ""]).strip()
    if why := warm_starts.explanation(trials):
        return "Succeeded", _WARM_STARTS_FAILED, f"{message} {why}"
    if len(trials) < (spec.planned_trials or 0):
        used_up = "The search space is used up: every point of it has been tried."
        return "Succeeded", "SpaceExhausted", f"{used_up} {message}"
    return "Succeeded", reason, message


def _progress(
    spec: BossStudySpec, trials: Sequence[Trial], usable: int, spent: Spending | None
) -> str:
    ended = sum(work.outcome is not None for work in trials)
    if spent:
        return f"{ended} trials have ended: {spent}."
    message = f"{ended} of {spec.trials.total} trials have ended."
    needed = spec.distillation.parents if spec.distillation.enabled else 0
    if usable < needed and len(trials) >= (spec.trials.warmup or 0):
        message += f" The pool has {usable} of the {needed} checkpoints that distillation needs."
    return message


def origin(row: TrialRow) -> str:
    if row.continues is not None:
        return f"from trial {row.continues} of the earlier study"
    roles = {"student": row.student, "teacher": "+".join(map(str, row.teachers)) or None}
    named = (f"{role} {trial}" for role, trial in roles.items() if trial is not None)
    return ", ".join(named) or ("warm-up" if row.stage == "Warmup" else "from scratch")


def closing_lines(status: BossStudyStatus) -> Iterator[str]:
    best, export, verdict = status.best, status.export, status.condition("Finished")
    assert best
    if verdict.reason not in ("Exported", "Searched"):
        yield f"{verdict.reason}. {verdict.message}"
    scores = {"validation": best.score, "test": best.test_score}
    if status.selected_on == "Test":
        scores = {"test (which also selected it)": best.score}
    listed = ", ".join(f"{format_score(s)} on {on}" for on, s in scores.items() if s is not None)
    if status.budget:
        yield str(status.budget)
    yield f"Succeeded. Trial {best.trial} won: {listed}"
    if export:
        yield f"the model is {export.uri}"
    else:
        yield "its parameters are " + ", ".join(f"{n}={v}" for n, v in best.parameters.items())
