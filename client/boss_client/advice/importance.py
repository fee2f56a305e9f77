"""The importance of each parameter, by Optuna's PED-ANOVA, which needs only NumPy.

It looks at one parameter at a time, and so would mistake the sampler's habits for effects. It is
therefore given the fitted effects at points that cover the space evenly, in place of the trials.
"""

import warnings
from collections.abc import Mapping

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.trial import create_trial

from boss_client.advice.effects import Effects
from boss_core.api.parameters import Value
from boss_operator.samplers.space import Axis

_GOOD_SHARE = 0.3
_POINTS, _POINTS_PER_CHOICE = 500, 50  # with fewer, a long list of choices would seem to matter

optuna.logging.set_verbosity(optuna.logging.WARNING)


def importance(axes: Mapping[str, Axis], effects: Effects) -> dict[str, float]:
    """Return the share of each of these parameters in reaching a good score."""
    # It imports scikit-learn, if that is installed, which takes a second or two.
    from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances

    random = np.random.default_rng(0)
    count = _POINTS + _POINTS_PER_CHOICE * max(len(a.parameter.categories) for a in axes.values())
    columns = [map(a.from_unit, (random.permutation(count) + 0.5) / count) for a in axes.values()]
    drawn = (dict(zip(axes, values, strict=True)) for values in zip(*columns, strict=True))
    points = [{n: x for n, x in point.items() if _applies(axes[n], point)} for point in drawn]

    distributions = {name: _distribution(axis) for name, axis in axes.items()}
    study = optuna.create_study(direction="maximize")
    for point, merit in zip(points, effects.predict(points), strict=True):
        params = {name: _position(axes[name], value) for name, value in point.items()}
        own = {name: distributions[name] for name in point}
        study.add_trial(create_trial(params=params, distributions=own, value=merit))
    evaluator = PedAnovaImportanceEvaluator(target_quantile=_GOOD_SHARE)
    with warnings.catch_warnings(action="ignore"):  # of a condition that is seldom met
        shares = get_param_importances(study, evaluator=evaluator)
    return {name: round(float(share), 3) for name, share in shares.items()}


def _applies(axis: Axis, point: dict[str, Value]) -> bool:
    """Whether the point has the parameter. A condition on one that is left out holds."""
    conditions = (axis.parameter.when or {}).items()
    return all(point[name] in wanted for name, wanted in conditions if name in point)


def _distribution(axis: Axis) -> BaseDistribution:
    choices = axis.parameter.categories
    return CategoricalDistribution(choices) if choices else FloatDistribution(0, 1)


def _position(axis: Axis, value: Value) -> Value:
    return value if axis.parameter.categories else axis.to_unit(value)
