"""A Gaussian process on the unit cube, with its hyperparameters integrated out by MCMC.

The kernel is Matern-5/2 with a length scale for each dimension. A row of hyperparameters holds
the logs of the length scales, then of the signal variance, then of the noise variance. The priors
expect values that are standardised.
"""

import math

import emcee
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

Array = NDArray[np.float64]

# A search crowds its points where values are good, so their average flatters the rest of the
# cube. The process therefore has an unknown constant mean, with this prior variance.
MEAN_VARIANCE = 1.0
JITTER = 1e-6  # keeps the covariance of duplicate points invertible

_WALKERS = 8
_MOVED_PER_STEP = 2


class Posterior:
    """One process for each row of hyperparameters, all conditioned on the same observations.

    Each also takes the `pending` points to have turned out exactly as it expects. That leaves its
    mean as it is and removes its doubt around them.
    """

    def __init__(
        self, points: Array, values: Array, hyperparameters: Array, pending: Array | None = None
    ) -> None:
        self.points = points if pending is None else np.vstack([points, pending])
        self._precisions, self._signal, noise = _unpack(hyperparameters)

        observed = len(points)
        noisy = np.arange(len(self.points)) < observed
        diagonal = np.diag(noisy) * noise[:, None] + JITTER * np.eye(len(self.points))
        self._whitener = np.linalg.inv(np.linalg.cholesky(self._kernel(self.points) + diagonal))
        # A value that equals its prediction is zero once whitened.
        self._whitened = (self._whitener[:, :, :observed] @ values) * noisy

    def predict(self, queries: Array) -> tuple[Array, Array]:
        """Return the noise-free mean and standard deviation, each as (process, query)."""
        whitened = self._whitener @ self._kernel(queries)
        mean = np.einsum("pn,pnq->pq", self._whitened, whitened)
        explained = np.einsum("pnq,pnq->pq", whitened, whitened)
        variance = self._signal + MEAN_VARIANCE - explained
        return mean, np.sqrt(np.maximum(variance, JITTER**2))

    def _kernel(self, queries: Array) -> Array:
        differences = (self.points[:, None] - queries).reshape(-1, queries.shape[1])
        covariance = _covariance(self._precisions @ (differences**2).T, self._signal)
        return covariance.reshape(-1, len(self.points), len(queries))


class LogLikelihood:
    """The log marginal likelihood of fixed observations, for each row of hyperparameters."""

    def __init__(self, points: Array, values: Array) -> None:
        # A chain calls this thousands of times, so it works on one triangle, prepared once.
        rows, columns = np.triu_indices(len(points))
        self._triangle = rows * len(points) + columns
        self._diagonal = np.flatnonzero(rows == columns)
        self._squared_differences = np.ascontiguousarray((points[rows] - points[columns]).T ** 2)
        self._values = values

    def __call__(self, hyperparameters: Array) -> Array:
        precisions, signal, noise = _unpack(hyperparameters)
        size = len(self._values)
        triangles = _covariance(precisions @ self._squared_differences, signal)
        triangles[:, self._diagonal] += noise + JITTER
        whitened, pivots = np.empty((2, len(triangles), size))
        flat = np.zeros(size * size)
        matrix = flat.reshape(size, size).T  # in Fortran order, which LAPACK factorises in place
        for row, triangle in enumerate(triangles):
            flat[self._triangle] = triangle
            factor, failed = lapack.dpotrf(matrix, lower=1, clean=0, overwrite_a=1)
            whitened[row] = np.inf if failed else blas.dtrsv(factor, self._values, lower=1)
            pivots[row] = 1 if failed else factor.diagonal()
        terms = -0.5 * whitened**2 - np.log(math.sqrt(2 * math.pi) * pivots)
        likelihoods: Array = terms.sum(axis=1)
        return likelihoods


def prior(dimensions: int) -> tuple[Array, Array]:
    """Return the means and standard deviations of the normal prior on a row of hyperparameters."""
    # Distances in the cube grow as the root of its dimension. Length scales that did not would
    # make every point look unrelated to every other.
    medians = [0.3 * math.sqrt(dimensions)] * dimensions + [1.0, 0.02]
    return np.log(medians), np.array([1.0] * dimensions + [1.0, 2.0])


def sample_hyperparameters(points: Array, values: Array, rng: np.random.Generator) -> Array:
    """Draw from the posterior: the ends of independent chains that start from the prior."""
    centre, spread = prior(points.shape[1])
    likelihood = LogLikelihood(points, values)

    def log_density(scores: Array) -> Array:
        density: Array = likelihood(centre + spread * scores) - 0.5 * (scores**2).sum(axis=1)
        return density

    # The chains move in standard scores, in which the prior is a unit normal.
    start = emcee.State(
        rng.standard_normal((_WALKERS, len(centre))),
        random_state=np.random.RandomState(rng.integers(2**32)).get_state(),
    )
    moves = [(emcee.moves.MHMove(_move_some), 0.9), (emcee.moves.MHMove(_move_along_ridge), 0.1)]
    sampler = emcee.EnsembleSampler(
        _WALKERS, len(centre), log_density, moves=moves, vectorize=True
    )
    # The more observations, the further the posterior lies from where the chains start.
    steps = max(len(centre), 15) * min(2 + len(points) // 8, 20)
    # The check is for moves that build a walker's step from the other walkers.
    end = sampler.run_mcmc(start, steps, store=False, skip_initial_state_check=True)
    samples: Array = centre + spread * end.coords
    return samples


def _move_some(scores: Array, random: np.random.RandomState) -> tuple[Array, Array]:
    """Turn some coordinates towards a fresh draw from the prior (a Crank-Nicolson step).

    Small turns suit what the data pin down, and large ones let a dimension jump between relevant
    and irrelevant. emcee's stretch move needs far longer chains in this many dimensions.
    """
    walkers, size = scores.shape
    moved = random.rand(walkers, size).argsort(axis=1) < _MOVED_PER_STEP
    angle = moved * random.uniform(0.1, math.pi / 2, (walkers, 1))
    proposed = np.cos(angle) * scores + np.sin(angle) * random.randn(walkers, size)
    return proposed, 0.5 * (proposed**2 - scores**2).sum(axis=1)


def _move_along_ridge(scores: Array, random: np.random.RandomState) -> tuple[Array, Array]:
    """Stretch all length scales and the signal together, which the data hardly notice."""
    walkers, size = scores.shape
    ridge = np.array([1] * (size - 2) + [3, 0])
    return scores + random.normal(0, 0.25, (walkers, 1)) * ridge, np.zeros(walkers)


def _unpack(hyperparameters: Array) -> tuple[Array, Array, Array]:
    """Return the inverse squared length scales, and the signal and noise variances as columns."""
    variances = np.exp(hyperparameters[:, -2:])
    return np.exp(-2 * hyperparameters[:, :-2]), variances[:, :1], variances[:, 1:]


def _covariance(squared_distances: Array, signal: Array) -> Array:
    """Return signal * (1 + r + r^2/3) * exp(-r) + MEAN_VARIANCE, for r = sqrt(5) * distance."""
    # In place, because allocating arrays of this size costs more than the arithmetic.
    minus_r = np.sqrt(squared_distances)
    minus_r *= -math.sqrt(5)
    covariance = squared_distances * (5 / 3)
    covariance -= minus_r
    covariance += 1
    covariance *= np.exp(minus_r, out=minus_r)
    covariance *= signal
    covariance += MEAN_VARIANCE
    return covariance
