"""A Gaussian process over a trial's parameters and its length, which proposes the next parameters.

It has a few dozen trials to learn from, so its hyperparameters are fixed and it sees only ranks.
Half of its kernel is additive: one trial then says something about each parameter by itself.
"""

import re
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boss_core.api.known_parameters import LEARNING_RATE
from boss_core.api.parameters import ParameterValues, Value
from boss_operator.samplers.space import Axis, Space, axes_of, middle

Array = NDArray[np.float64]

_RATE_EXPONENT = 0.45  # the best learning rate falls with this power of the length
_LENGTH_SCALE = 0.3  # of a parameter, as a share of its range
_OTHER_CHOICE = 0.15  # the squared distance between two of a parameter's choices
_DRIFT, _GROWTH = 2.0, 1.5  # length scales in log epochs: of the best values, and of the score
_NOISE = 0.05
_LEAD = 1.5  # the bonus of the best trial, in standard deviations
_STEPS = 0.15, 0.075, 0.075  # of the search for the best point, as shares of a range
_STARTS, _CANDIDATES = 4, 48
_FEW_VALUES = 32


class Observation(NamedTuple):
    values: ParameterValues
    epochs: int
    merit: float | None
    """Minus infinity if the trial gave no score, and None while it runs."""


def propose(
    space: Space,
    observations: Sequence[Observation],
    epochs: int,
    *,
    prior: ParameterValues,
    fixed: ParameterValues,
    exploration: float,
    seed: int,
) -> ParameterValues:
    """Return the values with the highest upper confidence bound for a trial of that length.

    Where the observations say nothing, they stay near the `prior`, or the middle of their range.
    `exploration` is the bound's number of standard deviations.
    """
    cube, centre = _Cube(space), middle(space) | prior
    ended = [each for each in observations if each.merit is not None]
    if not (ended and cube.axes):
        return centre | fixed
    running = [each for each in observations if each.merit is None]
    points = np.array([cube.point(o.values, epochs / o.epochs) for o in ended + running])
    ages = np.log([each.epochs / epochs for each in ended + running])
    process = _Process(cube, cube.point(centre), points, ages, _normal_scores(ended))

    random = np.random.default_rng(seed)
    is_fixed, inherited = [name in fixed for name in cube.axes], cube.point(fixed)
    best = points[np.argsort(-process.scores, kind="stable")[:_STARTS]]
    for step in _STEPS:
        candidates = np.where(is_fixed, inherited, cube.around(best, step, random))
        mean, deviation = process.predict(candidates)
        best = candidates[np.argsort(-mean - exploration * deviation, kind="stable")[:_STARTS]]
    return centre | cube.values(best[0]) | fixed


def _normal_scores(ended: Sequence[Observation]) -> Array:
    """Return the normal quantile of each rank, and a bonus for a clear lead. No unit matters."""
    merits = np.array([each.merit for each in ended])
    ranks = (merits[:, None] > merits).sum(1) + (merits[:, None] == merits).sum(1) / 2
    finite = merits[np.isfinite(merits)]
    median, best = np.percentile(finite, [50, 100]) if finite.size else (0, 0)
    leads = np.maximum(merits - median, 0) / (best - median or 1)
    scores = np.vectorize(NormalDist().inv_cdf)(ranks / len(merits)) + _LEAD * leads
    return np.asarray(scores / (scores.std() or 1))


class _Cube:
    """The parameters that vary, each spread over the interval from 0 to 1."""

    def __init__(self, space: Space) -> None:
        self.axes = {name: a for name, a in axes_of(space).items() if not a.sampled.single()}
        self.is_choice = np.array([bool(a.parameter.categories) for a in self.axes.values()])
        self._grids = {
            column: np.unique([axis.to_unit(axis.from_unit(u)) for u in np.linspace(0, 1, 128)])
            for column, axis in enumerate(self.axes.values())
            if axis.scale.value_count <= _FEW_VALUES
        }

    def point(self, values: ParameterValues, longer: float = 1) -> Array:
        """Return the point that suits a trial that many times longer as the values suit theirs."""

        def unit(name: str, axis: Axis, value: Value) -> float:
            if axis.parameter.min is not None and re.fullmatch(LEARNING_RATE, name):
                low, high = axis.parameter.numbers()
                value = min(max(float(value) * longer**-_RATE_EXPONENT, low), high)
            return axis.to_unit(value)

        return np.array(
            [unit(n, a, values[n]) if n in values else 0.5 for n, a in self.axes.items()]
        )

    def values(self, point: Array) -> ParameterValues:
        pairs = zip(self.axes.items(), point.tolist(), strict=True)
        return {name: axis.from_unit(unit) for (name, axis), unit in pairs}

    def around(self, points: Array, step: float, random: np.random.Generator) -> Array:
        """Return the points, their mean, small steps from them, and jumps along an axis or two."""
        starts = points[random.integers(len(points), size=_CANDIDATES)]
        jumps = random.random(starts.shape) < 1.2 / len(self.axes)
        stepped = starts + random.normal(0, step, starts.shape)
        jumped = np.where(jumps, random.uniform(-0.05, 1.05, starts.shape), starts)
        found = np.vstack([points, points.mean(0), stepped, jumped]).clip(0, 1)
        for column, grid in self._grids.items():
            found[:, column] = grid[abs(found[:, [column]] - grid).argmin(1)]
        return found


class _Process:
    """The posterior at age 0. An age is the log of a trial's length over the next trial's.

    Points beyond the scores are running trials. They leave the mean as it is, and remove the doubt
    around them, so trials that start together differ.
    """

    def __init__(self, cube: _Cube, centre: Array, points: Array, ages: Array, scores: Array):
        self._cube, self._centre, self._points, self._ages = cube, centre, points, ages
        self.scores, ended = scores, len(scores)
        covariance = self._kernel(points, ages) + _NOISE * np.eye(len(points))
        residuals = scores - self._prior(points[:ended])
        self._weights = np.linalg.solve(covariance[:ended, :ended], residuals - residuals.mean())
        self._precision = np.linalg.inv(covariance)

    def predict(self, points: Array) -> tuple[Array, Array]:
        """Return the mean, up to a constant, and the standard deviation."""
        kernel = self._kernel(points, np.zeros(len(points)))
        mean = self._prior(points) + kernel[:, : len(self.scores)] @ self._weights
        explained = (kernel @ self._precision * kernel).sum(1)
        return mean, np.sqrt(np.maximum(2 - explained, 0))

    def _prior(self, points: Array) -> Array:
        return np.asarray(-(((points - self._centre) * ~self._cube.is_choice) ** 2).sum(1))

    def _kernel(self, points: Array, ages: Array) -> Array:
        squares = (points[:, None] - self._points) ** 2
        squares = np.where(self._cube.is_choice, _OTHER_CHOICE * (squares > 0), squares)
        squares /= -2 * _LENGTH_SCALE**2
        alike = (np.exp(squares).mean(2) + np.exp(1.5 * squares.mean(2))) / 2
        apart = (ages[:, None] - self._ages) ** 2 / -2
        return np.asarray(alike * np.exp(apart / _DRIFT**2) + np.exp(apart / _GROWTH**2))
