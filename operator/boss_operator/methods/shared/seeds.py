"""Keeps a warm start from being scored on rows that its parents trained on.

The user's program may split its data by the seed, so all of its trials get the same one. Seeds
still differ in a study that varies nothing else, and in one that an earlier release began. There,
each line of descent keeps its own.
"""

import random
import re
from collections.abc import Sequence

from boss_core.api.bossstudy import BossStudySpec
from boss_operator.ledger.records import Trial
from boss_operator.samplers.space import Space, axes_of

_NAME_OF_A_SPLIT = re.compile(r"(?i:seed|folds?|random[-_.]?state)(?![a-z])")


def for_draws(spec: BossStudySpec, number: int) -> int:
    """Return the seed with which that trial's parameters and parents are drawn."""
    return (random.Random(spec.seed).getrandbits(31) + number) % 2**31


def for_training(spec: BossStudySpec, number: int) -> int:
    """Return the seed in that trial's assignment. The built-in trainer splits by another."""
    if spec.inherited and spec.inherited.seed is not None:
        return spec.inherited.seed
    varies = any(axis.scale.value_count > 1 for axis in axes_of(_searched(spec)).values())
    return for_draws(spec, 0 if spec.runs_own_program and varies else number)


def _searched(spec: BossStudySpec) -> Space:
    """The parameters of a trial from scratch."""
    return {n: p for n, p in spec.parameters.items() if n != "alpha" or not spec.reads(n)}


def may_choose_the_split(spec: BossStudySpec, parameter: str) -> bool:
    """Whether it is a script's parameter with a name such as seed, split_seed or fold."""
    return bool(spec.script and _NAME_OF_A_SPLIT.search(parameter))


def of_the_line(spec: BossStudySpec, trials: Sequence[Trial], number: int) -> set[int]:
    """Return the seeds that the script was given in that trial and in all its ancestors."""
    if not (spec.script and "seed" in {*spec.script.placeholders} - spec.parameters.keys()):
        return set()
    line, unvisited = {number}, [number]
    while unvisited:
        parents = {parent.trial for parent in trials[unvisited.pop()].assignment.own_inputs}
        unvisited += parents - line
        line |= parents
    return {trials[member].assignment.seed for member in line}


def is_mixed(spec: BossStudySpec, trials: Sequence[Trial], number: int) -> bool:
    """Whether that trial's checkpoint may have been trained on the rows that scored it."""
    return len(of_the_line(spec, trials, number)) > 1


def as_its_parents(spec: BossStudySpec, trials: Sequence[Trial], work: Trial) -> Trial:
    parents = work.assignment.own_inputs
    if not (spec.runs_own_program and parents):
        return work
    seed = trials[parents[0].trial].assignment.seed
    return work.replace(assignment=work.assignment.replace(seed=seed))
