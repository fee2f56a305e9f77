"""Proposes BOSS's next trial: its stage, its parents and its parameters."""

from collections.abc import Iterator, Sequence

from boss_core.api.bossstudy import BossStage, BossStudySpec
from boss_core.api.parameters import ParameterValues
from boss_operator.ledger.indexes import grouped, unfinished, where
from boss_operator.ledger.records import Trial
from boss_operator.methods.shared import assignments, parameters, seeds, warm_start
from boss_operator.methods.shared.parameters import space_of
from boss_operator.methods.shared.parents import Parents, inherited, is_plain, pool_size, possible
from boss_operator.samplers import sampling, untried
from boss_operator.samplers.background import Background
from boss_operator.samplers.space import near

_STAGES: tuple[BossStage, ...] = "Warmup", "Distillation"


def next_trial(
    spec: BossStudySpec, trials: Sequence[Trial], background: Background
) -> Trial | None:
    """Return the trial to start now, or None if there are no more or parents are worth a wait."""
    seed = seeds.for_sampling(spec, len(trials))
    if (preferred := next_stage(spec, trials)) is None:
        return None
    if (opening := next(_openings(spec, trials, preferred, seed), None)) is None:
        return None
    stage, parents = opening
    values = _parameters(spec, trials, stage, parents, seed, background)
    work = assignments.new_trial(spec, len(trials), stage, values)
    work = assignments.with_parents(spec, trials, work, parents)
    return warm_start.with_inherited_student(spec, trials, work, len(trials))


def is_used_up(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    """Whether every point has been tried, from scratch and with all of the pool's pairs."""
    stage = next_stage(spec, trials)
    return bool(trials and stage and not any(_openings(spec, trials, stage, seed=0)))


def with_new_parents(spec: BossStudySpec, trials: Sequence[Trial], work: Trial) -> Trial:
    """Sample both parents again, from the checkpoints that fit the trial's parameters."""
    student, teacher = next(possible(spec, trials, seeds.for_sampling(spec, work.trial), work))
    if "alpha" not in work.assignment.parameters:
        teacher = None
    return assignments.with_parents(spec, trials, work, Parents(student, teacher))


def _parameters(
    spec: BossStudySpec,
    trials: Sequence[Trial],
    stage: BossStage,
    parents: Parents,
    seed: int,
    background: Background,
) -> ParameterValues:
    space, history = space_of(spec, parents), parameters.history(spec, trials, stage)
    # With alpha, even if this trial has no teacher: the parents may differ when the answer comes.
    whole = (
        spec.parameters
        if stage == "Distillation" and spec.distillation.teacher != "None"
        else space
    )
    drawn = parameters.sampled(spec, trials, stage, whole, background)

    stays_near = spec.distillation.startup == "NearStudent"
    if parents.student and stays_near and sampling.is_starting_up(spec.sampler, history):
        theirs = trials[parents.student.trial].assignment.parameters
        # A student from the warm-up has no alpha, so that is drawn from its whole range.
        untaught = space_of(spec, Parents())
        drawn = drawn | near(space, {n: v for n, v in theirs.items() if n in untaught}, seed)
    fixed = parameters.given(spec, space, len(trials)) or inherited(spec, trials, parents)
    return untried.nearest_untried(space, drawn, fixed, _tried(trials, parents))


def _openings(
    spec: BossStudySpec, trials: Sequence[Trial], preferred: BossStage, seed: int
) -> Iterator[tuple[BossStage, Parents]]:
    """Yield the stages and parents that have an untried point left, the preferred stage first."""
    for stage in sorted(_STAGES, key=lambda stage: stage != preferred):
        if stage == "Distillation" and not _can_distil(spec, trials):
            continue
        for parents in possible(spec, trials, seed) if stage == "Distillation" else [Parents()]:
            space = space_of(spec, parents)
            is_given = len(trials) < len(spec.trials.first or [])
            may_run_out = untried.may_run_out(space) or spec.program.traits.kept_parameters
            if not is_given and (stage != preferred or may_run_out):
                fixed = inherited(spec, trials, parents)
                if not untried.has_room(space, fixed, _tried(trials, parents)):
                    continue
            yield stage, parents


def _tried(trials: Sequence[Trial], parents: Parents) -> Sequence[Trial]:
    """Return the trials that had these parents. A stopped trial does not count."""
    counted = where(trials, lambda work: not work.stopped)
    return grouped(counted, lambda work: Parents.of(work).numbers).get(parents.numbers, [])


def _can_distil(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    wanted = spec.distillation
    if wanted.teacher == "Previous" and unfinished(trials):
        return False
    return not is_plain(spec, trials) and pool_size(spec, trials) >= wanted.parents


def next_stage(spec: BossStudySpec, trials: Sequence[Trial]) -> BossStage | None:
    total, warmup = spec.trials.total, spec.trials.warmup
    assert warmup is not None, "the spec is frozen"
    if len(trials) >= total:
        return None
    if is_plain(spec, trials) or len(trials) < max(warmup, len(spec.trials.first or [])):
        return "Warmup"
    if _can_distil(spec, trials):
        return "Distillation"
    to_come = len(unfinished(trials))
    if to_come and spec.distillation.teacher == "Previous":
        return None

    # Too few parents. More warm-up keeps the GPU busy, but may take only half of the second
    # stage's trials, unless the active trials cannot fill the pool.
    pool_may_fill = pool_size(spec, trials) + to_come >= spec.distillation.parents
    if pool_may_fill and len(trials) >= (warmup + total) // 2:
        return None
    return "Warmup"
