"""BO-Aug's optimiser: the highest expected improvement under a Gaussian process."""

import math
from collections.abc import Callable

import cmaes
import numpy as np
from scipy import special

from boss_operator.samplers import gp
from boss_operator.samplers.cube_sampler import CubeSampler
from boss_operator.samplers.gp import Array

_RANDOM_CANDIDATES = 128
_POPULATION = 20
_GENERATIONS = 25
_STEP_SIZE = 0.15


class GpMcmcSampler(CubeSampler):
    def propose(
        self, points: Array, losses: Array, pending: Array, rng: np.random.Generator
    ) -> Array:
        """Return the point of highest expected improvement, away from running trials."""
        posterior = gp.Posterior(
            points, losses, gp.sample_hyperparameters(points, losses, rng), pending
        )
        # The lowest loss seen is partly luck: aiming below it would undervalue its neighbours.
        fitted, _ = posterior.predict(posterior.points)
        lowest = fitted.min(axis=1, keepdims=True)

        def acquisition(queries: Array) -> Array:
            average: Array = expected_improvement(*posterior.predict(queries), lowest).mean(axis=0)
            return average

        # One search refines the best point so far, and one looks elsewhere.
        candidates = rng.random((_RANDOM_CANDIDATES, points.shape[1]))
        starts = (
            posterior.points[fitted.mean(axis=0).argmin()],
            candidates[acquisition(candidates).argmax()],
        )
        peaks = np.array([_maximise(acquisition, start, rng) for start in starts])
        highest: Array = peaks[acquisition(peaks).argmax()]
        return highest


def expected_improvement(mean: Array, deviation: Array, lowest: Array) -> Array:
    """Return how far a normal variable is expected to fall below `lowest`. A rise counts as 0."""
    z = (lowest - mean) / deviation
    density = np.exp(-0.5 * z**2) / math.sqrt(2 * math.pi)
    improvement: Array = deviation * (z * special.ndtr(z) + density)
    return improvement


def _maximise(function: Callable[[Array], Array], start: Array, rng: np.random.Generator) -> Array:
    """Return the highest point that CMA-ES finds of a non-negative function on the unit cube."""
    strategy = cmaes.CMA(
        start, _STEP_SIZE, seed=int(rng.integers(2**32)), population_size=_POPULATION
    )
    best, highest = start, function(start[None])[0]
    for _ in range(_GENERATIONS):
        # The library's own bounds redraw until a point is inside, which near a corner is rare.
        drawn = np.array([strategy.ask() for _ in range(_POPULATION)])
        inside = drawn.clip(0, 1)
        heights = function(inside)
        penalised = heights / (1 + ((drawn - inside) ** 2).sum(axis=1))
        strategy.tell(list(zip(drawn, -penalised, strict=True)))  # CMA-ES minimises
        if heights.max() > highest:
            best, highest = inside[heights.argmax()], heights.max()
    return best
