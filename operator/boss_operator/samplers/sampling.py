"""Asks Optuna for parameters, on a throwaway copy of the history."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

import optuna
from optuna.distributions import (
    BaseDistribution,
    FloatDistribution,
)
from optuna.trial import FrozenTrial, TrialState

from boss_core.api.bossstudy import Sampler
from boss_core.api.metric import Metric
from boss_core.api.parameters import ParameterValues
from boss_operator.ledger.indexes import best_first, succeeded, unfinished, where
from boss_operator.ledger.layout import direction, optuna_state
from boss_operator.ledger.records import Trial
from boss_operator.samplers.space import Axis, Space, axes_of

Axes = Mapping[str, Axis]

CUBE_SAMPLERS = ("gp", "smac")
# TPE takes the best tenth for the good trials, and at most 25, which is so from 250 trials on.
TPE_HISTORY, _BEST, _LATEST = 250, 25, 100

# Optuna announces every study that is created, and here there is one for each proposal.
optuna.logging.set_verbosity(optuna.logging.WARNING)


@dataclass(frozen=True)
class Observed:
    params: ParameterValues
    state: TrialState
    score: float | None


class _Past(FrozenTrial):
    """A trial of a throwaway study.

    Optuna's `create_trial` and its deep copies would take most of a proposal's time.
    """

    def __init__(self, past: Observed, distributions: dict[str, BaseDistribution]) -> None:
        now = datetime.now(UTC)
        super().__init__(
            number=-1,
            trial_id=-1,
            state=past.state,
            value=past.score,
            datetime_start=now,
            datetime_complete=now if past.state.is_finished() else None,
            params=past.params,
            distributions={name: distributions[name] for name in past.params},
            user_attrs={},
            system_attrs={},
            intermediate_values={},
        )

    def __deepcopy__(self, _: object) -> FrozenTrial:
        return copy.copy(self)


def ask(
    sampler: optuna.samplers.BaseSampler,
    metric: Metric,
    distributions: dict[str, BaseDistribution],
    history: Iterable[Observed],
) -> ParameterValues:
    study = optuna.create_study(direction=direction(metric), sampler=sampler)
    study.add_trials(_Past(past, distributions) for past in history)
    return study.ask(distributions).params


def proposal(
    settings: Sampler, metric: Metric, space: Space, history: Sequence[Trial], seed: int
) -> Callable[[], ParameterValues]:
    """Return a call that samples every parameter, and is cheap to send to another process."""
    observed = [
        # The score of a trial that ended early is its checkpoint's, and not its parameters'.
        Observed(w.assignment.parameters, optuna_state(w), w.score if w.succeeded else None)
        for w in (history if settings.name in CUBE_SAMPLERS else _abridged(history, metric))
    ]
    return partial(_sample, settings, metric, space, observed, seed)


def _abridged(history: Sequence[Trial], metric: Metric) -> Sequence[Trial]:
    """Return the best trials, the latest, the unfinished, and an even spread of the others."""
    if len(history) <= TPE_HISTORY:
        return history
    results, spread = _with_results(history), TPE_HISTORY - _BEST - _LATEST
    older = len(results) - _LATEST
    chosen = [
        *best_first(succeeded(history), metric)[:_BEST],
        *results[-_LATEST:],
        *unfinished(history),
        *(results[step * older // spread] for step in range(spread if older > 0 else 0)),
    ]
    return sorted({work.trial: work for work in chosen}.values(), key=lambda work: work.trial)


def _with_results(history: Sequence[Trial]) -> Sequence[Trial]:
    return where(history, lambda w: optuna_state(w) in (TrialState.COMPLETE, TrialState.PRUNED))


def is_starting_up(settings: Sampler, history: Sequence[Trial]) -> bool:
    """Whether the sampler has too few results to learn from. The random one always has."""
    options = settings.options
    return options is None or len(_with_results(history)) < options.startup_trials


def _sample(
    settings: Sampler, metric: Metric, space: Space, observed: list[Observed], seed: int
) -> ParameterValues:
    sample = _ask_in_unit_cube if settings.name in CUBE_SAMPLERS else _ask_natively
    return sample(_sampler(settings, seed), metric, axes_of(space), observed)


def _sampler(settings: Sampler, seed: int) -> optuna.samplers.BaseSampler:
    if (options := settings.options) is None:
        return optuna.samplers.RandomSampler(seed=seed)
    if settings.name == "gp":
        from boss_operator.samplers.gp_sampler import GpMcmcSampler  # only workers pay for these

        return GpMcmcSampler(seed=seed, initial=options.startup_trials)
    if settings.name == "smac":
        from boss_operator.samplers.smac_sampler import SmacSampler

        return SmacSampler(seed=seed, initial=options.startup_trials)
    return optuna.samplers.TPESampler(
        seed=seed,
        multivariate=options.multivariate is not False,
        constant_liar=options.constant_liar is not False,
        n_startup_trials=options.startup_trials,
    )


def _ask_in_unit_cube(
    sampler: optuna.samplers.BaseSampler, metric: Metric, axes: Axes, history: Iterable[Observed]
) -> ParameterValues:
    """Sample in the unit cube. A parameter that a trial did not have counts as 0.5."""
    free = [name for name, axis in axes.items() if not axis.sampled.single()]

    def in_units(values: ParameterValues) -> ParameterValues:
        return {name: axes[name].to_unit(values[name]) if name in values else 0.5 for name in free}

    cube: dict[str, BaseDistribution] = dict.fromkeys(free, FloatDistribution(0, 1))
    drawn = ask(sampler, metric, cube, (replace(p, params=in_units(p.params)) for p in history))
    return {name: axis.from_unit(float(drawn.get(name, 0))) for name, axis in axes.items()}


def _ask_natively(
    sampler: optuna.samplers.BaseSampler, metric: Metric, axes: Axes, history: Iterable[Observed]
) -> ParameterValues:
    def as_sampled(values: ParameterValues) -> ParameterValues:
        return {name: axes[name].to_sampled(values[name]) for name in axes if name in values}

    distributions = {name: axis.sampled for name, axis in axes.items()}
    sampled = (replace(past, params=as_sampled(past.params)) for past in history)
    drawn = ask(sampler, metric, distributions, sampled)
    return {name: axis.from_sampled(drawn[name]) for name, axis in axes.items()}
