"""The importance of each parameter, by Optuna's PED-ANOVA, which needs only NumPy."""

import warnings
from collections.abc import Mapping, Sequence

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.storages import InMemoryStorage

from boss_client.advice.peers import Peers, standings
from boss_core.api.metric import Metric
from boss_core.api.parameters import Value
from boss_operator.samplers.space import Axis

_GOOD_SHARE = 0.5
_MAX_TRIALS = 1000  # Optuna's time grows with their number, and the answer hardly changes


def importance(
    axes: Mapping[str, Axis], groups: Sequence[Peers], metric: Metric
) -> dict[str, float]:
    """Return each parameter's share in setting good trials apart from their peers, largest first."""
    observed = []
    for peers in groups:
        # A value that all peers have, as one that they inherit, sets none of them apart.
        varied = [n for n in axes if len({row.parameters.get(n) for row in peers}) > 1]
        if (ranks := standings(peers, metric)).any():
            observed += [(row, rank, varied) for row, rank in zip(peers, ranks, strict=True)]
    distributions = {name: _distribution(axis) for name, axis in axes.items()}
    storage = InMemoryStorage()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(storage=storage, direction="maximize")
    for row, rank, varied in observed[:: -(-len(observed) // _MAX_TRIALS)]:
        point = {n: _position(axes[n], row.parameters[n]) for n in varied if n in row.parameters}
        own = {name: distributions[name] for name in point}
        study.add_trial(optuna.trial.create_trial(params=point, distributions=own, value=rank))
    with warnings.catch_warnings(action="ignore"):  # of a parameter that only one trial has
        evaluator = PedAnovaImportanceEvaluator(target_quantile=_GOOD_SHARE)
        shares = dict.fromkeys(axes, 0.0) | get_param_importances(study, evaluator=evaluator)
    return {name: round(float(shares[name]), 3) for name in sorted(axes, key=lambda n: -shares[n])}


def _distribution(axis: Axis) -> BaseDistribution:
    choices = axis.parameter.categories
    return CategoricalDistribution(choices) if choices else FloatDistribution(0, 1)


def _position(axis: Axis, value: Value) -> Value:
    return value if axis.parameter.categories else axis.to_unit(value)
