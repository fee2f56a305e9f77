"""Lays a kind's trials out in Optuna's studies, so that Optuna's own tools show them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic

from optuna.distributions import BaseDistribution
from optuna.study import StudyDirection
from optuna.trial import TrialState

from boss_core.api.kind import Kind
from boss_core.api.metric import Metric
from boss_core.api.parameters import ParameterValues
from boss_core.api.resources import SpecT
from boss_operator.ledger.records import Trial, TrialT

_STATES = {
    "Succeeded": TrialState.COMPLETE,
    "Pruned": TrialState.PRUNED,  # TPE learns to avoid these, but takes no notice of FAIL
    "Failed": TrialState.FAIL,
}


@dataclass(frozen=True)
class OptunaRow:
    """Where and how the ledger shows a trial to Optuna's own tools."""

    study: str
    params: ParameterValues
    distributions: dict[str, BaseDistribution]
    attributes: dict[str, int | str | None]


@dataclass(frozen=True, kw_only=True)
class Layout(Generic[SpecT, TrialT]):
    """How the ledger stores the studies of one kind."""

    kind: Kind
    trial_type: type[TrialT]
    home: str
    """The first of the Optuna studies. It also holds the `StudyRecord`."""
    studies: Callable[[SpecT], list[str]]
    row: Callable[[SpecT, TrialT], OptunaRow]


AnyLayout = Layout[Any, Any]


def direction(metric: Metric) -> StudyDirection:
    return StudyDirection.MAXIMIZE if metric.maximised else StudyDirection.MINIMIZE


def optuna_state(work: Trial) -> TrialState:
    if work.stopped:
        return TrialState.FAIL
    return _STATES[work.outcome.state] if work.outcome else TrialState.RUNNING
