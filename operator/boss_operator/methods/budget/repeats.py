"""Trains again what was lost when the pruner stopped a trial that saves only at its end."""

from collections.abc import Sequence

from boss_core.api.metric import Metric
from boss_operator.ledger.indexes import best_first, grouped, ranked, where
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget import curves
from boss_operator.methods.budget.search import Search
from boss_operator.methods.shared import assignments, parents


def up_to_its_peak(search: Search) -> Trial | None:
    """Return a repeat of a trial whose unsaved best epoch was clearly better than any score."""
    metric, trials, account = search.metric, search.all_trials, search.account
    for lost in ranked(where(trials, _is_unsaved), _minus_peak, metric):
        height = max(curves.merits(lost, metric)) - curves.noise(lost, metric)
        if any(metric.merit(w.score or 0) >= height for w in best_first(trials, metric)[:1]):
            return None
        if any(_repeats(work, lost) for work in _with_the_parameters_of(lost, trials)):
            continue
        stored = {member.trial for member in parents.pool(search.spec, trials)}
        affordable = account.epochs_for(account.left, len(lost.assignment.teachers))
        if affordable and all(parent.trial in stored for parent in lost.assignment.own_inputs):
            work = Trial(stage=lost.stage, assignment=lost.assignment.replace(trial=len(trials)))
            return assignments.lasting(work, max(1, min(curves.peak(lost, metric), affordable)))
    return None


def is_a_repeat(work: Trial, trials: Sequence[Trial]) -> bool:
    alike = _with_the_parameters_of(work, trials)
    return any(_is_unsaved(lost) and _repeats(work, lost) for lost in alike)


def _is_unsaved(work: Trial) -> bool:
    outcome = work.outcome
    return bool(outcome and outcome.reason == "Unpromising" and outcome.score is None)


def _minus_peak(work: Trial, metric: Metric) -> float:
    return -max(curves.merits(work, metric))


def _repeats(work: Trial, lost: Trial) -> bool:
    return work.trial > lost.trial and work.epochs <= lost.epochs


def _with_the_parameters_of(work: Trial, trials: Sequence[Trial]) -> Sequence[Trial]:
    return grouped(trials, _point).get(_point(work), [])


def _point(work: Trial) -> frozenset[object]:
    return frozenset(work.assignment.parameters.items())
