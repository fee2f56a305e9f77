"""Gives a trial the best checkpoint that any of its attempts left.

A stopped attempt needs time to write one, and Optuna lets nothing change a finished trial. So the
outcome stays pending in the ledger until that attempt has exited.
"""

from boss_core.api.spec import StudySpec
from boss_core.store import Store
from boss_operator.ledger.records import Outcome, Trial
from boss_operator.reconcile.attempts import results

_OF_THE_CHECKPOINT = (
    "score",
    "weights",
    "attempt",
    "checkpoint",
    "metrics",
    "ignores_student",
    "position",
    "unused_parameters",
)


def collected(store: Store, spec: StudySpec, work: Trial) -> Trial:
    """Return the trial with the better of its partial result and that of its last attempt.

    No attempt starts before the one before it has exited, so each is looked at in its turn.
    """
    found = filter(None, (_valid(spec, work), results.read_partial_result(store, work)))
    best = max(found, key=lambda result: spec.metric.merit(result.score or 0), default=None)
    return work.replace(partial_result=best)


def concluded(spec: StudySpec, work: Trial) -> Trial:
    """Return the trial with its pending outcome as its outcome, if it has one."""
    if (outcome := work.pending_outcome) is None:
        return work
    if (kept := _valid(spec, work)) and _beats(spec, kept, outcome):
        messages = dict.fromkeys(filter(None, (outcome.message, kept.message)))
        outcome = outcome.replace(
            **{name: getattr(kept, name) for name in _OF_THE_CHECKPOINT},
            message=" ".join(messages) or None,
            warnings=outcome.warnings or kept.warnings,
            # It trained on between the report that it was judged by and its stop.
            epochs=outcome.epochs and max(outcome.epochs, kept.epochs or 0),
        )
    return work.replace(outcome=outcome, pending_outcome=None, partial_result=None)


def _beats(spec: StudySpec, kept: Outcome, outcome: Outcome) -> bool:
    """Whether the kept checkpoint is the better. Even a success may be worse, after a restart."""
    if outcome.score is None:
        return True
    is_better = spec.metric.merit(kept.score or 0) > spec.metric.merit(outcome.score)
    return is_better and spec.program.training.select_epoch != "Last"


def _valid(spec: StudySpec, work: Trial) -> Outcome | None:
    """Return the partial result, unless it is of other data, another script or other parents."""
    kept = work.partial_result
    alike = {each.key for each in work.attempts if each.assignment == work.attempt.assignment}
    is_current = kept and kept.attempt in alike and not spec.program.outdates(work.assignment)
    return kept if is_current else None
