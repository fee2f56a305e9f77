"""What model-based samplers share: a Latin hypercube, then proposals in the unit cube."""

import math
import random
from abc import abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from boss_operator.samplers.gp import Array

Space = Mapping[str, BaseDistribution]


class CubeSampler(optuna.samplers.BaseSampler):
    """Bayesian optimisation of one objective over linear, continuous parameters.

    The sampler keeps no state: a proposal depends only on the seed, the trial's number and the
    study's other trials. Give every sampler of one study the same seed, or its first `initial`
    trials will not form a Latin hypercube.

    A pruned trial counts as the worst value seen, and a failed one is ignored.
    """

    def __init__(self, *, seed: int, initial: int = 10) -> None:
        if initial < 1:
            raise ValueError(f"initial must be at least 1, not {initial}")
        self._seed = seed
        self._initial = initial

    @abstractmethod
    def propose(
        self, points: Array, losses: Array, pending: Array, rng: np.random.Generator
    ) -> Array:
        """Return the next point, given those that have ended and those that are running."""

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        self._raise_error_if_multi_objective(study)
        if trial.number < self._initial:
            return {}
        shared = optuna.search_space.intersection_search_space(study.get_trials(deepcopy=False))
        return {name: shared[name] for name in sorted(shared) if not shared[name].single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, float]:
        if not search_space:
            return {}
        others = [
            other
            for other in study.get_trials(deepcopy=False)
            if other.number != trial.number and search_space.items() <= other.distributions.items()
        ]
        ended = [t for t in others if t.state in (TrialState.COMPLETE, TrialState.PRUNED)]
        running = [t for t in others if t.state == TrialState.RUNNING]
        if (losses := _standardised_losses(ended, study.direction)) is None:
            return {}

        rng = np.random.default_rng(self._random("proposal", trial.number).getrandbits(64))
        points, pending = _points(ended, search_space), _points(running, search_space)
        point = self.propose(points, losses, pending, rng)
        return {
            name: _from_unit(name, search_space[name], float(unit))
            for name, unit in zip(search_space, point, strict=True)
        }

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> float:
        """Return one coordinate of a Latin hypercube. More cubes follow until a trial scores."""
        # A column depends on no other, because Optuna reveals the parameters one at a time.
        cube, row = divmod(trial.number, self._initial)
        column = self._random("hypercube", cube, param_name)
        strata = [(i + column.random()) / self._initial for i in range(self._initial)]
        column.shuffle(strata)
        return _from_unit(param_name, param_distribution, strata[row])

    def _random(self, *purpose: object) -> random.Random:
        return random.Random(" ".join(map(str, (self._seed, *purpose))))


def _standardised_losses(trials: Sequence[FrozenTrial], direction: StudyDirection) -> Array | None:
    """Return standardised values of which lower is better, or None if none is finite."""
    sign = -1 if direction == StudyDirection.MAXIMIZE else 1
    losses = np.array(
        [sign * t.values[0] if t.state == TrialState.COMPLETE else math.inf for t in trials]
    )
    finite = losses[np.isfinite(losses)]
    if not finite.size:
        return None
    losses = losses.clip(finite.min(), finite.max()) - finite.min()
    standardised: Array = (losses - losses.mean()) / (losses.std() or 1)
    return standardised


def _points(trials: Sequence[FrozenTrial], space: Space) -> Array:
    low, high = np.array([_bounds(name, space[name]) for name in space]).T
    values = np.array([[trial.params[name] for name in space] for trial in trials])
    points: Array = (values.reshape(-1, len(space)) - low) / (high - low)
    return points


def _from_unit(name: str, distribution: BaseDistribution, unit: float) -> float:
    low, high = _bounds(name, distribution)
    return min(low + unit * (high - low), high)  # the sum can round to just outside


def _bounds(name: str, distribution: BaseDistribution) -> tuple[float, float]:
    if not isinstance(distribution, FloatDistribution) or distribution.log or distribution.step:
        raise ValueError(
            f"The sampler takes only linear floats without a step, but {name} is {distribution}"
        )
    return distribution.low, distribution.high
