"""Proposes the next trial of a budget: its length, its parents and its parameters."""

from collections import Counter
from collections.abc import Sequence

from boss_core.api.bossstudy import BossStage, BossStudySpec
from boss_core.api.parameters import ParameterValues
from boss_core.contract import Checkpoint
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget import distillation, rungs
from boss_operator.methods.budget.spending import Account, account
from boss_operator.methods.shared import assignments, parameters, parents, seeds, warm_start
from boss_operator.methods.shared.base import StudyState
from boss_operator.methods.shared.parents import Parents
from boss_operator.samplers import untried
from boss_operator.samplers.background import Background
from boss_operator.samplers.space import Space, halfway, middle, near

_HOPELESS = 20  # trials that give no score, before any has given one


def is_hopeless(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    """Whether so many trials have given no score that the rest of the budget would be wasted."""
    return sum(work.went_wrong for work in trials) >= _HOPELESS and not _leader(spec, trials)


def next_trial(state: StudyState, background: Background) -> Trial | None:
    """Return the trial to start now, or None if it needs a result that is yet to come."""
    spec, trials = state.spec, state.trials
    assert spec.budget
    funds, leader = account(state), _leader(spec, trials)
    rung = rungs.next_rung(spec, trials, funds)
    builds = rung.number > 0 and not rungs.is_given(spec, trials)
    # A budget in hours says nothing until a trial has been timed.
    if (builds or spec.budget.gpu_hours) and not leader and any(w.is_active for w in trials):
        return None
    leader = leader if builds else None
    if leader and _keeps_everything(spec):
        leader = (
            _not_yet_continued(spec, trials, rungs.length(spec, trials, funds, rung, 0)) or leader
        )
    student = _as_student(spec, trials, leader) if leader else None
    teachers = _teachers(spec, trials, funds, rung, student) if leader else []
    epochs = rungs.length(spec, trials, funds, rung, len(teachers))
    if rung.number == rungs.LAST and rungs.is_too_early(trials, epochs):
        return None

    chosen = Parents(student, *teachers[:1])
    space, index = parameters.space_of(spec, chosen), rungs.index_in_first(spec, trials)
    if leader:
        drawn = _near_the_leader(spec, trials, space, leader, rung)
        fixed = parents.inherited(spec, trials, chosen)
    else:
        drawn = parameters.sampled(spec, trials, "Warmup", space, background)
        fixed = parameters.given(spec, space, index)
    alike = (work for work in trials if (Parents.of(work), work.epochs) == (chosen, epochs))
    values = untried.nearest_untried(space, drawn, fixed, [*alike])
    stage: BossStage = "Distillation" if student or teachers else "Warmup"
    work = assignments.lasting(assignments.new_trial(spec, len(trials), stage, values), epochs)
    work = assignments.with_parents(spec, trials, work, chosen, teachers[1:])
    return warm_start.with_inherited_student(spec, trials, work, index)


def with_new_parents(spec: BossStudySpec, trials: Sequence[Trial], work: Trial) -> Trial:
    """Give the trial the best parents that fit it, and no more teachers than it paid for."""
    fitting = parents.fitting(spec, trials, work)
    student = fitting[0] if fitting and work.assignment.student else None
    teachers = distillation.teachers(spec, trials, student) if student else fitting
    teachers = teachers[: len(work.assignment.teachers)]
    return assignments.with_parents(
        spec, trials, work, Parents(student, *teachers[:1]), teachers[1:]
    )


def within_the_time_left(state: StudyState, work: Trial) -> Trial:
    """Shorten a retried trial that the budget would otherwise stop unfinished.

    The user's program may restart from its first epoch after a fault. A shortened trial cannot
    resume, so one that is past halfway keeps its length.
    """
    spec = state.spec
    assert spec.budget
    reached = max(attempt.epoch or 0 for attempt in work.attempts)
    if (
        not spec.budget.gpu_hours
        or spec.program.traits.tracks_epochs
        or 2 * reached >= work.epochs
    ):
        return work
    funds = account(state)
    if funds.left >= 0:
        return work
    epochs = max(1, work.epochs - funds.epochs_for(-funds.left, len(work.assignment.teachers)))
    return assignments.lasting(work, epochs)


def _as_student(spec: BossStudySpec, trials: Sequence[Trial], leader: Trial) -> Checkpoint | None:
    if parents.is_plain(spec, trials) or parents.is_ignoring_students(trials):
        return None
    return next((m for m in parents.eligible(spec, trials) if m.trial == leader.trial), None)


def _leader(spec: BossStudySpec, trials: Sequence[Trial]) -> Trial | None:
    """Return the best trial, or the next best if the children of the best keep failing."""
    candidates = [trials[member.trial] for member in parents.pool(spec, trials)]
    candidates = candidates or parents.leaders(spec, [w for w in trials if w.succeeded], 1)
    students = (work.assignment.own_student for work in trials if work.went_wrong)
    setbacks = Counter(student.trial for student in students if student)
    return min(candidates, key=lambda work: setbacks[work.trial] // 2, default=None)


def _keeps_everything(spec: BossStudySpec) -> bool:
    """Whether a warm start can only go on with its student's settings."""
    kept, space = spec.program.traits.kept_parameters, parameters.space_of(spec, Parents())
    free = {name for name, p in space.items() if p.value is None} - parents.shaping(spec)
    return bool(kept) and free.issubset(kept)


def _not_yet_continued(spec: BossStudySpec, trials: Sequence[Trial], epochs: int) -> Trial | None:
    """Return the best trial that has no child of that length, which a new one would repeat."""
    children = (work.assignment for work in trials if work.assignment.training.epochs >= epochs)
    continued = {child.own_student.trial for child in children if child.own_student}
    members = parents.eligible(spec, trials)
    return next((trials[m.trial] for m in members if m.trial not in continued), None)


def _teachers(
    spec: BossStudySpec,
    trials: Sequence[Trial],
    funds: Account,
    rung: rungs.Rung,
    student: Checkpoint | None,
) -> list[Checkpoint]:
    # A trial with teachers is short, so it must not be the last that trials.total allows.
    has_room = rung.number == rungs.LAST and len(trials) + 1 < spec.trials.total
    if not (has_room and distillation.is_worth_it(spec, trials)):
        return []
    teachers = distillation.teachers(spec, trials, student)
    return teachers if funds.epochs_for(funds.left, len(teachers)) else []


def _near_the_leader(
    spec: BossStudySpec, trials: Sequence[Trial], space: Space, leader: Trial, rung: rungs.Rung
) -> ParameterValues:
    """Return parameters halfway between the known good values and the leader's.

    Short trials favour settings that learn fast and overfit later, so they are only half trusted.
    """
    theirs = {name: v for name, v in leader.assignment.parameters.items() if name in space}
    known_good, *_ = spec.trials.first or [{}]
    centre = halfway(space, middle(space) | theirs, known_good)
    varies = rung.trials > 1 or any(work.went_wrong for work in trials[leader.trial :])
    return near(space, centre, seeds.for_sampling(spec, len(trials))) if varies else centre
