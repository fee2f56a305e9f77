"""Tells the effect of each parameter from those of the others, and from chance.

A sampler crowds its good trials into one spot, in parameters that do nothing as well. Looking at
one parameter at a time would take that spot for an optimum, so all are fitted together: Bayesian
linear regression of the trials' standings on one smooth curve for each parameter.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.polynomial.legendre import legvander

from boss_client.advice.peers import Array, Peers, standings
from boss_core.api.metric import Metric
from boss_core.api.parameters import ParameterValues, Value
from boss_operator.samplers.space import Axis

_TERMS = np.array([1, 1.4, 0.6, 0.4])  # the prior sizes of a curve's polynomials, by degree
_PRIOR_VARIANCE = 0.1
_PRIOR_WEIGHT = 0.5
_LEAST_NOISE = 0.002  # as a variance: standings are no sum of smooth curves, even of exact scores
_ROUNDS = 8


class Effects:
    def __init__(self, axes: Mapping[str, Axis], groups: Sequence[Peers], metric: Metric) -> None:
        self.axes = axes
        sizes = [len(axis.parameter.categories) or len(_TERMS) for axis in axes.values()]
        self._owners = np.repeat([*axes], sizes)
        x = self._design([row.parameters for peers in groups for row in peers])
        for block in np.split(x, np.cumsum([*map(len, groups)])[:-1]):
            block -= block.mean(0)  # what peers have in common explains nothing
        self._fit(x, standings(groups, metric), freedom=len(x) - len(groups))

    def predict(self, points: Sequence[ParameterValues]) -> Array:
        """Return the standing that each point would have, up to a constant."""
        return self._design(points) @ self._weights

    def evidence(self, name: str) -> float:
        """Return the log of the Bayes factor for the parameter's having any effect."""
        own = self._owners == name
        weights, covariance = self._weights[own], self._covariance[np.ix_(own, own)]
        shrinkage = np.linalg.slogdet(covariance)[1] - np.log(self._prior[own]).sum()
        return float(weights @ np.linalg.solve(covariance, weights) + shrinkage) / 2

    def lead(self, name: str, value: Value, other: Value) -> float:
        """Return by how many standard errors one value is better than the other."""
        own = self._owners == name
        difference = np.subtract(*self._features(name, [value, other]))
        variance = difference @ self._covariance[np.ix_(own, own)] @ difference
        return float(difference @ self._weights[own] / np.sqrt(variance))

    def _design(self, points: Sequence[ParameterValues]) -> Array:
        return np.hstack([self._features(n, [p.get(n) for p in points]) for n in self.axes])

    def _features(self, name: str, values: Sequence[Value | None]) -> Array:
        """Return a row for each value, which is zero where a trial lacks the parameter."""
        axis = self.axes[name]
        if choices := axis.parameter.categories:
            return np.array([[value == choice for choice in choices] for value in values], float)
        units = np.array([np.nan if value is None else axis.to_unit(value) for value in values])
        return np.asarray(np.nan_to_num(legvander(2 * units - 1, len(_TERMS))[:, 1:] * _TERMS))

    def _fit(self, x: Array, y: Array, freedom: int) -> None:
        """Estimate the noise and the size of each curve, by MacKay's updates."""
        gram, moments = x.T @ x, x.T @ y
        owner = np.unique(self._owners, return_inverse=True)[1]
        prior, noise = np.full(len(owner), _PRIOR_VARIANCE), 0.5
        for _ in range(_ROUNDS):
            self._prior = prior
            self._covariance = np.linalg.inv(gram / noise + np.diag(1 / prior))
            self._weights = self._covariance @ moments / noise
            used = 1 - self._covariance.diagonal() / prior
            squares = np.bincount(owner, self._weights**2) + _PRIOR_WEIGHT * _PRIOR_VARIANCE
            prior = (squares / (np.bincount(owner, used) + _PRIOR_WEIGHT))[owner]
            residuals = y - x @ self._weights
            noise = max(float(residuals @ residuals / max(freedom - used.sum(), 1)), _LEAST_NOISE)
