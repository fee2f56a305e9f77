"""Chooses a trial's parameters: by the sampler, or as trials.first gives them."""

import random
from collections.abc import Sequence

from boss_core.api.bossstudy import BossStage, BossStudySpec
from boss_core.api.parameters import ParameterValues
from boss_operator.ledger.indexes import where
from boss_operator.ledger.records import Trial
from boss_operator.methods.shared import seeds
from boss_operator.methods.shared.parents import Parents
from boss_operator.samplers import sampling
from boss_operator.samplers.background import Background
from boss_operator.samplers.space import Axis, Space

_LONG_HISTORY = 100  # from here on, TPE would hold up the studies that share the process


def space_of(spec: BossStudySpec, parents: Parents) -> Space:
    has_alpha = parents.teacher or not spec.program.traits.takes_teacher
    return {name: p for name, p in spec.parameters.items() if name != "alpha" or has_alpha}


def history(spec: BossStudySpec, trials: Sequence[Trial], stage: BossStage) -> Sequence[Trial]:
    """Return the trials that the sampler learns from.

    What suits a fresh network says little about a trained one, so each stage learns alone.
    """
    learns = spec.sampler.options
    return where(trials, lambda work, stage: work.stage == stage, stage) if learns else []


def sampled(
    spec: BossStudySpec,
    trials: Sequence[Trial],
    stage: BossStage,
    space: Space,
    background: Background,
) -> ParameterValues:
    number, past = len(trials), history(spec, trials, stage)
    # The first trials of a stage form a Latin hypercube only if they share a seed.
    is_cube_sampler = spec.sampler.name in sampling.CUBE_SAMPLERS
    shared_seed = random.Random(f"{spec.seed} {stage}").getrandbits(31)
    seed = shared_seed if is_cube_sampler else seeds.for_sampling(spec, number)
    propose = sampling.proposal(spec.sampler, spec.metric, space, past, seed)
    if is_cube_sampler or len(past) >= _LONG_HISTORY:
        return background.result((number, stage), propose)
    return propose()


def given(spec: BossStudySpec, space: Space, index: int) -> ParameterValues:
    """Return that entry of trials.first, or no values if there is none."""
    [point] = (spec.trials.first or [])[index : index + 1] or [{}]
    return {name: Axis(name, space[name]).typed(value) for name, value in point.items()}
