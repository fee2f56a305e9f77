"""Measures how much two sketches differ once a crop, an exposure and a blur are allowed for."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from boss_trainer.data.audit.fingerprints import SIDE, Floats

Shades = NDArray[np.uint8]

_MAX_CROP = 0.2  # of the width or height, at one edge

_POINTS = 12  # along each axis of a view
_BLUR = 0.7  # in pixels of a sketch; with less, interpolation would make copies differ
_STEPS = 4
# Clear of the edges, where the blur would take in what one of two images has lost to a crop.
_PLACES = np.linspace(0.09, 0.91, _POINTS, dtype=np.float32)
_PIXELS = np.arange(SIDE, dtype=np.float32) + 0.5


def views(shades: Shades, crops: Floats | None = None) -> Floats:
    """Resample each sketch, less its top, bottom, left and right `crops`, to unit variance."""
    crops = np.zeros((1, 4), np.float32) if crops is None else crops
    rows, columns = _sampling(crops[:, 0], crops[:, 1]), _sampling(crops[:, 2], crops[:, 3])
    view = rows @ shades.astype(np.float32) @ columns.swapaxes(1, 2)
    view -= view.mean((1, 2), keepdims=True)
    view /= view.std((1, 2), keepdims=True) + 1e-3
    return view


def distances(first: Shades, second: Shades) -> Floats:
    """Return the root mean square difference of each pair, aligned as by Lucas and Kanade."""
    # A positive crop is cut from the first image, and a negative one from the second.
    crops = np.zeros((len(first), 4), np.float32)
    least = np.full(len(first), np.inf, np.float32)
    for step in range(_STEPS + 1):
        one, other = views(first, crops.clip(min=0)), views(second, (-crops).clip(min=0))
        difference, mean = other - one, (one + other) / 2
        tones = [np.ones_like(mean), mean, mean * mean]
        if step in (0, _STEPS):  # the first too, as the steps may lead astray
            blurred = ndimage.uniform_filter(mean, 3, axes=(1, 2))
            least = np.minimum(least, _fit(difference, [*tones, mean * tones[2], blurred])[1])
        if step < _STEPS:
            down, right = np.gradient(mean, float(_PLACES[1] - _PLACES[0]), axis=(1, 2))
            y, x = _PLACES[:, None], _PLACES
            edges = [down * (1 - y), -down * y, right * (1 - x), -right * x]
            moves = _fit(difference, [*edges, *tones])[0][:, :4]
            crops = (crops + moves).clip(-_MAX_CROP, _MAX_CROP)
    return least


def _sampling(before: Floats, after: Floats) -> Floats:
    length = (1 - before - after)[:, None, None]
    centres = SIDE * (before[:, None, None] + length * _PLACES[:, None])
    exponents = -0.5 * ((_PIXELS - centres) / (_BLUR * length)) ** 2
    weights: Floats = np.exp(exponents.clip(min=-30))  # smaller numbers are slow to compute with
    weights /= weights.sum(2, keepdims=True)
    return weights


def _fit(targets: Floats, terms: list[Floats]) -> tuple[Floats, Floats]:
    """Return the least-squares weights of the terms for each target, and the error left."""
    basis = np.stack(terms, 1).reshape(len(targets), len(terms), -1)
    wanted = targets.reshape(len(targets), -1, 1)
    ridge = 0.1 * np.eye(len(terms), dtype=np.float32)
    weights = np.linalg.solve(basis @ basis.swapaxes(1, 2) + ridge, basis @ wanted)
    errors = wanted - basis.swapaxes(1, 2) @ weights
    return weights[..., 0].astype(np.float32), np.sqrt((errors**2).mean((1, 2)))
