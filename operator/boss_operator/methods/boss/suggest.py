"""Chooses a BossStudy's next trial, and at last its winner."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from boss_core.api.bossstudy import BossStage, BossStudySpec, SamplerOptions
from boss_core.api.parameters import ParameterValues
from boss_core.api.recipe import ExportSettings
from boss_core.contract import Export, ExportScript
from boss_operator.ledger.layout import OptunaRow
from boss_operator.ledger.records import Exporting, Trial
from boss_operator.methods.budget import spending
from boss_operator.methods.budget import suggest as budgeted
from boss_operator.methods.shared import assignments as assigning
from boss_operator.methods.shared import parameters as drawing
from boss_operator.methods.shared import seeds
from boss_operator.methods.shared import warm_start as beginning
from boss_operator.methods.shared.parameters import space_of
from boss_operator.methods.shared.parents import (
    Parents,
    checkpoint_of,
    inherited,
    is_plain,
    pool,
    possible,
    shape_of,
    winner,
)
from boss_operator.reconcile import limits
from boss_operator.samplers import sampling, untried
from boss_operator.samplers.background import Background
from boss_operator.samplers.space import Axis, near

_STAGES: tuple[BossStage, ...] = "Warmup", "Distillation"


def with_defaults(spec: BossStudySpec) -> BossStudySpec:
    options = spec.sampler.options or (None if spec.sampler.name == "random" else SamplerOptions())
    distillation = spec.distillation
    if spec.script and not (
        spec.script.checkpoint or {"student", "teacher"} & {*spec.script.placeholders}
    ):
        distillation = distillation.replace(enabled=False)
    if not spec.alpha_needs_a_teacher:
        distillation = distillation.replace(teacher="None")
    warmup = None if spec.budget else spec.trials.warmup or max(2, spec.trials.total // 4)
    return spec.replace(
        training=spec.training.unless_given(select_epoch="Auto") if spec.script else spec.training,
        parameters=spec.space(),
        sampler=spec.sampler.replace(options=options),
        trials=spec.trials.replace(warmup=warmup),
        distillation=distillation,
    )


def with_defaults_of(spec: BossStudySpec, first: BossStudySpec) -> BossStudySpec:
    warmup = first.trials.warmup and min(first.trials.warmup, spec.trials.total)
    trials = spec.trials.replace(warmup=warmup, first=first.trials.first)
    edited = with_defaults(spec)
    # A script that is mended before its first success may gain or lose its teacher.
    parameters = first.parameters if spec.script == first.script else edited.parameters
    kept = {"sampler": first.sampler, "continue_from": first.continue_from}
    return edited.replace(parameters=parameters, trials=trials, **kept)


def next_trial(
    spec: BossStudySpec, trials: Sequence[Trial], background: Background | None = None
) -> Trial | None:
    """The trial to start now; None if there are to be no more, or parents are worth a wait."""
    work = (budgeted.next_trial if spec.budget else _next_trial)(spec, trials, background)
    return work and seeds.as_its_parents(spec, trials, work)


def _next_trial(
    spec: BossStudySpec, trials: Sequence[Trial], background: Background | None
) -> Trial | None:
    seed = seeds.for_draws(spec, len(trials))
    if (preferred := _next_stage(spec, trials)) is None:
        return None
    if (opening := next(_openings(spec, trials, preferred, seed), None)) is None:
        return None
    stage, parents = opening
    parameters = _parameters(spec, trials, stage, parents, seed, background)
    work = assigning.new_trial(spec, len(trials), stage, parameters)
    work = assigning.with_parents(spec, work, parents)
    return beginning.with_inherited_student(spec, trials, work, len(trials))


def all_begun(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    if spec.budget:
        return budgeted.all_begun(spec, trials)
    return len(trials) >= spec.trials.total or is_used_up(spec, trials)


def needs_every_result(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    """A ladder builds on its leader, and the second stage opens with the whole warm-up's best."""
    if spec.budget:
        return budgeted.builds_on_the_leader(spec, trials)
    return bool(trials) and _next_stage(spec, trials) != trials[-1].stage


def billed(
    spec: BossStudySpec, trials: Sequence[Trial], held_seconds: float, now: datetime
) -> BossStudySpec:
    if not (spec.budget and spec.budget.gpu_hours):
        return spec
    return spec.replace(budget=spending.billed(spec.budget, trials, held_seconds, now))


def is_used_up(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    """Whether every point has been tried, from scratch and with all of the pool's pairs."""
    stage = _next_stage(spec, trials)
    return bool(trials and stage and not any(_openings(spec, trials, stage, seed=0)))


def retry(spec: BossStudySpec, work: Trial, trials: Sequence[Trial]) -> Trial:
    """A trial that has lost a parent draws both again, among those that fit its parameters."""
    work = budgeted.within_the_time_left(spec, work, trials) if spec.budget else work
    if not any(trials[c.trial].checkpoint_lost for c in work.assignment.own_inputs):
        return work
    work = (budgeted.with_new_parents if spec.budget else _with_new_parents)(spec, work, trials)
    return seeds.as_its_parents(spec, trials, work)


def _with_new_parents(spec: BossStudySpec, work: Trial, trials: Sequence[Trial]) -> Trial:
    shape = shape_of(spec, trials, work)
    student, teacher = next(possible(spec, trials, seeds.for_draws(spec, work.trial), shape))
    if "alpha" not in work.assignment.parameters:
        teacher = None
    return assigning.with_parents(spec, work, Parents(student, teacher))


def goal(spec: BossStudySpec, trials: Sequence[Trial], now: datetime) -> limits.Limit | None:
    plain = is_plain(spec, trials)
    reached = limits.goal(spec, trials, lambda work: plain or work.stage == "Distillation")
    return reached or (spending.overrun(spec.budget, trials, now) if spec.budget else None)


def cut_short(spec: BossStudySpec, trials: Sequence[Trial]) -> BossStudySpec:
    return spec.replace(trials=spec.trials.replace(total=len(trials)))


def export(spec: BossStudySpec, trials: Sequence[Trial]) -> Exporting | None:
    """The export of the winner, once there is one."""
    best = winner(spec, trials) if all_ended(spec, trials) else None
    if not (best and best.has_checkpoint):
        return None
    settings = None if spec.export == ExportSettings() else spec.export
    tagged = ExportScript if spec.script else Export
    trained = best.assignment.replace(parameters=best.used_parameters)
    return Exporting(assignment=tagged.of(trained, checkpoint_of(spec, best), settings))


def optuna_row(spec: BossStudySpec, work: Trial) -> OptunaRow:
    values = work.assignment.parameters
    parents = Parents.of(work)._asdict()
    return OptunaRow(
        work.stage.lower(),
        values,
        {name: Axis(name, spec.parameters[name]).shown for name in values},
        {role: parent.trial if parent else None for role, parent in parents.items()},
    )


def all_ended(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    return all(work.outcome for work in reversed(trials)) and all_begun(spec, trials)


def _parameters(
    spec: BossStudySpec,
    trials: Sequence[Trial],
    stage: BossStage,
    parents: Parents,
    seed: int,
    background: Background | None,
) -> ParameterValues:
    space, history = space_of(spec, parents), drawing.history(spec, trials, stage)
    # With alpha, even if this trial has no teacher: the parents may differ when the answer comes.
    whole = (
        spec.parameters
        if stage == "Distillation" and spec.distillation.teacher != "None"
        else space
    )
    drawn = drawing.sampled(spec, trials, stage, whole, background)

    stays_near = spec.distillation.startup == "NearStudent"
    if parents.student and stays_near and sampling.is_starting_up(spec.sampler, history):
        theirs = trials[parents.student.trial].assignment.parameters
        # A student from the warm-up has no alpha, so that is drawn from its whole range.
        untaught = space_of(spec, Parents())
        drawn = drawn | near(space, {n: v for n, v in theirs.items() if n in untaught}, seed)
    fixed = drawing.given(spec, space, len(trials)) or inherited(spec, trials, parents)
    return untried.nearest_untried(space, drawn, fixed, _tried(trials)[parents.numbers])


def _openings(
    spec: BossStudySpec, trials: Sequence[Trial], preferred: BossStage, seed: int
) -> Iterator[tuple[BossStage, Parents]]:
    """The stages and parents that have an untried point left, the preferred stage first."""
    tried = None
    for stage in sorted(_STAGES, key=lambda stage: stage != preferred):
        if stage == "Distillation" and not _can_distil(spec, trials):
            continue
        for parents in possible(spec, trials, seed) if stage == "Distillation" else [Parents()]:
            space = space_of(spec, parents)
            is_given = len(trials) < len(spec.trials.first or [])
            if not is_given and (stage != preferred or untried.may_run_out(space)):
                tried = tried or _tried(trials)
                fixed = inherited(spec, trials, parents)
                if not untried.has_room(space, fixed, tried[parents.numbers]):
                    continue
            yield stage, parents


def _tried(trials: Sequence[Trial]) -> defaultdict[object, list[ParameterValues]]:
    """The points, by their parents. A trial that a limit stopped has not tried its own."""
    tried: defaultdict[object, list[ParameterValues]] = defaultdict(list)
    for work in trials:
        if not work.stopped:
            tried[Parents.of(work).numbers].append(work.assignment.parameters)
    return tried


def _can_distil(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    wanted = spec.distillation
    if wanted.teacher == "Previous" and any(work.outcome is None for work in trials):
        return False
    return not is_plain(spec, trials) and len(pool(spec, trials)) >= wanted.parents


def _next_stage(spec: BossStudySpec, trials: Sequence[Trial]) -> BossStage | None:
    total, warmup = spec.trials.total, spec.trials.warmup
    assert warmup is not None, "the spec is frozen"
    if len(trials) >= total:
        return None
    if is_plain(spec, trials) or len(trials) < max(warmup, len(spec.trials.first or [])):
        return "Warmup"
    if _can_distil(spec, trials):
        return "Distillation"
    unfinished = sum(work.outcome is None for work in trials)
    if unfinished and spec.distillation.teacher == "Previous":
        return None

    # Too few parents. More warm-up keeps the GPU busy, but may take only half of the second
    # stage's trials, unless the trials under way cannot fill the pool.
    pool_may_fill = len(pool(spec, trials)) + unfinished >= spec.distillation.parents
    if pool_may_fill and len(trials) >= (warmup + total) // 2:
        return None
    return "Warmup"
