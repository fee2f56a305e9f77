"""Finds the parameters that had no effect, as the trials' code never read them."""

from collections.abc import Sequence

from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.status import StudyWarning
from boss_operator.ledger.indexes import ended, grouped, scored
from boss_operator.ledger.records import Trial


def of_trial(spec: BossStudySpec, work: Trial, trials: Sequence[Trial]) -> list[str]:
    """Return the unused parameters of an ended trial. One with no score goes by the others.

    A parameter that decides by `when` whether a used one applies has had an effect.
    """
    assert work.outcome
    values, unread = work.assignment.parameters, {*(work.outcome.unused_parameters or [])}
    if unread or work.score is None:
        unread |= {n for n in _of_all(trials) if n not in values or work.score is None}
    while steering := unread & {
        name for own, p in spec.parameters.items() if own not in unread for name in p.when or {}
    }:
        unread -= steering
    return [name for name in values if name in unread]


def warnings(spec: BossStudySpec, trials: Sequence[Trial]) -> list[StudyWarning]:
    if not (names := _of_all(trials)):
        return []
    reason, advice = spec.program.unused_parameter_advice(names[0])
    message = (
        f"No trial has read {', '.join(names)}. Such a parameter is not tuned, and is left out of "
        f"the results. {advice}, or remove it."
    )
    return [StudyWarning(reason=reason, message=message)]


def _of_all(trials: Sequence[Trial]) -> list[str]:
    """Return the parameters that no trial with a score has used, although some had them."""
    unread = grouped(ended(trials), _unread)
    used = grouped(scored(trials), lambda work: frozenset(work.used_parameters))
    return sorted(set[str]().union(*unread).difference(*used))


def _unread(work: Trial) -> frozenset[str]:
    return frozenset((work.outcome and work.outcome.unused_parameters) or [])
