"""Keeps a warm start from being scored on rows that its parents trained on.

The user's program may split its data by the seed, so all of its trials get the same one. Where
seeds differ nonetheless, as in a study that varies nothing else, each lineage keeps its own.
"""

import random
from collections.abc import Sequence

from boss_core.api.bossstudy import BossStudySpec
from boss_operator.ledger.indexes import grouped
from boss_operator.ledger.records import Trial
from boss_operator.samplers.space import axes_of


def for_sampling(spec: BossStudySpec, number: int) -> int:
    """Return the seed with which that trial's parameters and parents are drawn."""
    return (random.Random(spec.seed).getrandbits(31) + number) % 2**31


def for_training(spec: BossStudySpec, number: int) -> int:
    """Return the seed in that trial's assignment. The built-in trainer splits by another."""
    if spec.inherited and spec.inherited.seed is not None:
        return spec.inherited.seed
    traits = spec.program.traits
    untaught = {
        n: p for n, p in spec.parameters.items() if n != "alpha" or not traits.takes_teacher
    }
    axes = axes_of(untaught).values()
    is_shared = traits.splits_by_seed and any(axis.scale.value_count > 1 for axis in axes)
    return for_sampling(spec, 0 if is_shared else number)


def of_lineage(spec: BossStudySpec, trials: Sequence[Trial], number: int) -> set[int]:
    """Return the seeds that the script was given in that trial and in all its ancestors."""
    if not spec.program.traits.is_told_seed:
        return set()
    if len(by_seed := grouped(trials, lambda work: work.assignment.seed)) == 1:
        return set(by_seed)
    line, unvisited = {number}, [number]
    while unvisited:
        parents = {parent.trial for parent in trials[unvisited.pop()].assignment.own_inputs}
        unvisited += parents - line
        line |= parents
    return {trials[member].assignment.seed for member in line}


def is_mixed(spec: BossStudySpec, trials: Sequence[Trial], number: int) -> bool:
    """Whether that trial's checkpoint may have been trained on the rows that scored it."""
    return len(of_lineage(spec, trials, number)) > 1
