"""Clusters the images that are exact or near duplicates of each other.

faiss finds each image's neighbours, and the nearest are aligned and compared. A fixed threshold,
as perceptual hashes use, would join digits or X-rays into one huge group. So two images must also
be far closer to each other than to their further neighbours.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import linalg
from scipy.sparse import coo_array, csgraph

from boss_trainer.data.arrays import Integers, Mask
from boss_trainer.data.audit import alignment
from boss_trainer.data.audit.alignment import Shades
from boss_trainer.data.audit.fingerprints import Fingerprints, Floats

# benchmarks/near_copies.py measures these. Unrelated images are about 1.4 apart.
_MAX_DISTANCE = 0.2
_MAX_OF_NEIGHBOURS = 1 / 3  # of the distance to the last of the neighbours
_MAX_OF_DETAIL = 0.5  # of what the data's main patterns leave unexplained
_NEIGHBOURS = 32
_MAIN_PATTERNS = 8
_ROUNDING = 0.004  # the distance that a sketch's 8 bits alone can cause

_ALWAYS_COMPARED = 3  # of the neighbours
_DIMENSIONS = 48
_SAMPLE = 2048
_MAX_FOR_AN_EXACT_SEARCH = 20_000
_CHUNK = 256


def cluster_duplicates(
    fingerprints: Fingerprints,
    labels: Integers | None = None,
    on_progress: Callable[[], None] = lambda: None,
    *,
    near: bool = True,
) -> Integers:
    """Return a number for each image, shared only by its duplicates. A negative label is none."""
    _, firsts, exact = np.unique(fingerprints["digest"], return_index=True, return_inverse=True)
    if not near:
        return exact
    first, second = _near_pairs(fingerprints[firsts], on_progress)
    links = coo_array((np.ones(len(first), np.bool_), (first, second)), (len(firsts),) * 2)
    groups = csgraph.connected_components(links, directed=False)[1].astype(np.int64)
    if labels is not None:
        are_alike = np.isin(groups, _most_of_a_class(groups, labels[firsts]))
        groups[are_alike] = len(groups) + np.flatnonzero(are_alike)
    return groups[exact]


def _most_of_a_class(groups: Integers, labels: Integers) -> Integers:
    """Return the groups that only show what a class looks like, as in synthetic data."""
    groups, labels = groups[labels >= 0], labels[labels >= 0]
    classes = labels.max(initial=0) + 1
    keys, sizes = np.unique_counts(groups * classes + labels)
    are_most: Mask = (sizes > 3) & (2 * sizes > np.bincount(labels)[keys % classes])
    found: Integers = keys[are_most] // classes
    return found


def _near_pairs(fingerprints: Fingerprints, on_progress: Callable[[], None]) -> Integers:
    """Return a (2, pairs) array of indices."""
    patterned = np.flatnonzero(fingerprints["shades"].any((1, 2)))
    if len(patterned) < 3:
        return np.empty((2, 0), np.int64)
    shades = fingerprints["shades"][patterned]

    def distances(first: Integers, second: Integers) -> Floats:
        found = np.empty(len(first), np.float32)
        for chunk in _chunks(len(first), on_progress):
            found[chunk] = alignment.distances(shades[first[chunk]], shades[second[chunk]])
        return found

    points, detail = _embedded(shades, on_progress)
    pairs, furthest = _neighbours(points, on_progress)
    apart = distances(*pairs) + _ROUNDING
    are_close = apart < np.minimum(_MAX_DISTANCE, _MAX_OF_DETAIL * detail[pairs].mean(0))
    pairs, apart = pairs[:, are_close], apart[are_close]

    involved, usual = np.unique(pairs), np.zeros(len(shades))
    usual[involved] = np.median([distances(involved, own) for own in furthest[involved].T], 0)
    pairs = patterned[pairs[:, apart < _MAX_OF_NEIGHBOURS * usual[pairs].mean(0)]]
    return pairs[:, _have_like_colours(*fingerprints["tints"][pairs].astype(np.float32))]


def _embedded(shades: Shades, on_progress: Callable[[], None]) -> tuple[Floats, Floats]:
    """Return each image as a point that a crop hardly moves, and how much detail it has."""

    def flat(some: Shades, crops: Floats | None = None) -> Floats:
        return alignment.views(some, crops).reshape(len(some), -1)

    random = np.random.RandomState(0)
    sample = shades[random.permutation(len(shades))[np.arange(_SAMPLE) % len(shades)]]
    views = flat(sample)
    by_image = np.cov(views.T)
    by_crop = np.cov((flat(sample, random.uniform(0, 0.08, (_SAMPLE, 4)).astype("f4")) - views).T)
    by_crop += (0.6 * by_crop.diagonal().mean() + 1e-6) * np.eye(len(by_crop))
    axes = linalg.eigh(by_image, by_crop)[1][:, -_DIMENSIONS:].astype(np.float32)
    main = linalg.eigh(by_image)[1][:, ::-1][:, : min(_MAIN_PATTERNS, len(shades) // 8)]

    points, detail = np.empty((len(shades), _DIMENSIONS), "f4"), np.empty(len(shades), "f4")
    for chunk in _chunks(len(shades), on_progress):
        centred = flat(shades[chunk]) - views.mean(0)
        points[chunk], detail[chunk] = centred @ axes, (centred - centred @ main @ main.T).std(1)
    return points, detail


def _neighbours(points: Floats, on_progress: Callable[[], None]) -> tuple[Integers, Integers]:
    """Return the pairs that are worth comparing, and each point's last three neighbours."""
    import faiss  # slow to import

    count = len(points)
    index: Any = faiss.IndexFlatL2(_DIMENSIONS)
    if count > _MAX_FOR_AN_EXACT_SEARCH:
        index = faiss.index_factory(_DIMENSIONS, f"IVF{2 * math.isqrt(count)},Flat")
        index.cp.max_points_per_centroid, index.nprobe = 64, 12
        index.train(points)
    index.add(points)
    wanted = min(_NEIGHBOURS, max(4, count // 4), count - 1)
    keys, furthest = [], []
    for chunk in _chunks(count, on_progress):
        squares, found = index.search(points[chunk], wanted + 1)  # and the point itself
        own = np.arange(count)[chunk, None]
        found = np.where(found < 0, own, found)
        is_near = (squares < squares[:, -1:] / 4) | (np.arange(wanted + 1) <= _ALWAYS_COMPARED)
        keys.append((np.minimum(own, found) * count + np.maximum(own, found))[is_near])
        furthest.append(found[:, 1:][:, -3:].copy())
    pairs = np.stack(np.divmod(np.unique_counts(np.concatenate(keys)).values, count))
    return pairs[:, pairs[0] != pairs[1]], np.concatenate(furthest)


def _have_like_colours(first: Floats, second: Floats) -> Mask:
    """Whether the tints of each pair agree. A grey image agrees with any."""
    sizes = np.linalg.norm([first, second], axis=2)
    are_like: Mask = np.linalg.norm(first - second, axis=1) < 0.5 * sizes.max(0) + 0.1
    are_like |= sizes.min(0) == 0
    return are_like


def _chunks(count: int, on_progress: Callable[[], None]) -> Iterator[slice]:
    for start in range(0, count, _CHUNK):
        yield slice(start, start + _CHUNK)
        on_progress()
