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


def standings(peers: Peers, metric: Metric) -> Array:
    """Return each trial's rank as a normal quantile. Those without a score share the last rank."""
    merits = np.array([-math.inf if r.score is None else metric.merit(r.score) for r in peers])
    ordered = np.sort(merits)
    ranks = ordered.searchsorted(merits, "left") + ordered.searchsorted(merits, "right")
    return np.array([NormalDist().inv_cdf(rank / 2 / len(peers)) for rank in ranks])


def _planned_lengths(rows: Sequence[TrialRow]) -> dict[int, int]:
    """Return each trial's epochs. One that ended early was to be as long as the one before it."""
    lengths = {}
    usual = next((row.epochs or 0 for row in rows if row.state == "Succeeded"), 0)
    for row in rows:
        if row.state == "Succeeded":
            usual = row.epochs or 0
        lengths[row.trial] = max(usual, row.epochs or 0)
    return lengths
