"""Sorts trials into groups of peers, which differ only in their parameters.

A trial that is longer, or starts from a better student, scores higher whatever its parameters. So
a score says something of them only beside those of its peers.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from boss_core.api.kind import BASELINE_STAGE, TrialRow
from boss_core.api.metric import Metric

Array = NDArray[np.float64]
Peers = list[TrialRow]

_SAME_LENGTH = 1.1  # a budget in hours gives the trials of one rung slightly different lengths
_HOPELESS = 20  # times the usual gap


def groups_of_peers(rows: Sequence[TrialRow]) -> list[Peers]:
    """Group the ended trials by their start and their length. Leave out those with no peer."""
    tried = [r for r in rows if r.ended and r.stage != BASELINE_STAGE and not r.was_stopped]
    lengths, groups = _planned_lengths(tried), defaultdict(list)
    shortest = 0
    for row in sorted(tried, key=lambda row: lengths[row.trial]):
        if lengths[row.trial] > _SAME_LENGTH * shortest:
            shortest = lengths[row.trial]
        # Few trials share both parents, and a student counts for more than a teacher.
        is_fresh = row.student is None and row.continues is None
        teachers = tuple(row.teachers) if is_fresh else len(row.teachers)
        groups[row.student, row.continues, teachers, shortest].append(row)
    return [group for group in groups.values() if len(group) > 1]


def standings(groups: Sequence[Peers], metric: Metric) -> Array:
    """Return how each trial did among its peers, with a mean of 0 in each group.

    Half of it is the trial's rank, which no outlier moves. The other half is its gap to the best
    peer, which tells a near tie from a clear lead.
    """
    gaps = [_gaps(peers, metric) for peers in groups]
    kinds = [(peers[0].student is None, peers[0].epochs) for peers in groups]
    scales = {}
    for kind in set(kinds):
        alike = np.concatenate([own for own, k in zip(gaps, kinds, strict=True) if k == kind])
        alike = alike[np.isfinite(alike) & (alike > 0)]
        scales[kind] = np.median(alike) if alike.size else 1
    relative = (own / scales[kind] for own, kind in zip(gaps, kinds, strict=True))
    closeness = [-np.log1p(own.clip(max=_HOPELESS)) for own in relative]
    return (_standardized([*map(_normal_ranks, gaps)]) + _standardized(closeness)) / 2


def _gaps(peers: Peers, metric: Metric) -> Array:
    """Return how far each trial is behind the best. Without a score, that is infinitely far."""
    merits = [None if row.score is None else metric.merit(row.score) for row in peers]
    best = max((merit for merit in merits if merit is not None), default=0)
    return np.array([math.inf if merit is None else best - merit for merit in merits])


def _normal_ranks(gaps: Array) -> Array:
    ordered = np.sort(gaps)
    ranks = (ordered.searchsorted(gaps, "left") + ordered.searchsorted(gaps, "right")) / 2
    return np.array([-NormalDist().inv_cdf(rank / len(gaps)) for rank in ranks])


def _standardized(groups: Sequence[Array]) -> Array:
    centred = np.concatenate([own - own.mean() for own in groups])
    return np.asarray(centred / max(centred.std(), 1e-6))


def _planned_lengths(rows: Sequence[TrialRow]) -> dict[int, int]:
    """Return each trial's epochs. One that ended early was to be as long as the one before it."""
    lengths = {}
    usual = next((row.epochs or 0 for row in rows if row.state == "Succeeded"), 0)
    for row in rows:
        if row.state == "Succeeded":
            usual = row.epochs or 0
        lengths[row.trial] = max(usual, row.epochs or 0)
    return lengths
