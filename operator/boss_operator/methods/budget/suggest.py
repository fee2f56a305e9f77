"""Chooses the next trial of a study that has a budget."""

from collections import Counter
from collections.abc import Sequence

from boss_core.api.bossstudy import BossStage, BossStudySpec
from boss_core.api.parameters import ParameterValues
from boss_core.contract import Checkpoint
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget import ladder, teaching
from boss_operator.methods.budget.spending import Account, account
from boss_operator.methods.shared import assignments as assigning
from boss_operator.methods.shared import parameters as drawing
from boss_operator.methods.shared import parents, seeds
from boss_operator.methods.shared import warm_start as beginning
from boss_operator.methods.shared.parents import Parents
from boss_operator.samplers import untried
from boss_operator.samplers.background import Background
from boss_operator.samplers.space import Space, halfway, middle, near

_HOPELESS = 20  # trials that give no score, before any has given one


def all_begun(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    assert spec.budget
    if sum(work.went_wrong for work in trials) >= _HOPELESS and not _leader(spec, trials):
        return True
    return len(trials) >= spec.trials.total or account(spec.budget, trials).is_spent


def next_trial(
    spec: BossStudySpec, trials: Sequence[Trial], background: Background | None
) -> Trial | None:
    """None if there are to be no more, or if it needs a result that is yet to come."""
    assert spec.budget
    if all_begun(spec, trials):
        return None
    funds, leader = account(spec.budget, trials), _leader(spec, trials)
    rung = ladder.next_rung(spec, trials, funds)
    builds = rung.number > 0 and not ladder.is_given(spec, trials)
    # A budget in hours says nothing until a trial has been timed.
    if (builds or spec.budget.gpu_hours) and not leader and any(w.under_way for w in trials):
        return None
    leader = leader if builds else None
    student = _as_student(spec, trials, leader) if leader else None
    teachers = _teachers(spec, trials, funds, rung, student) if leader else []
    epochs = ladder.length(spec, trials, funds, rung, len(teachers))
    if rung.number == ladder.LAST and ladder.is_too_early(trials, epochs):
        return None

    chosen = Parents(student, *teachers[:1])
    space, place = drawing.space_of(spec, chosen), ladder.place_among_the_first(spec, trials)
    if leader:
        drawn = _following(spec, trials, space, leader, rung)
        fixed = parents.inherited(spec, trials, chosen)
    else:
        drawn = drawing.sampled(spec, trials, "Warmup", space, background)
        fixed = drawing.given(spec, space, place)
    alike = (work for work in trials if (Parents.of(work), work.epochs) == (chosen, epochs))
    values = untried.nearest_untried(space, drawn, fixed, [w.assignment.parameters for w in alike])
    stage: BossStage = "Distillation" if student or teachers else "Warmup"
    shortened = spec.replace(training=spec.training.lasting(epochs))
    work = assigning.new_trial(shortened, len(trials), stage, values)
    work = assigning.with_parents(spec, work, chosen, teachers[1:])
    return beginning.with_inherited_student(spec, trials, work, place)


def builds_on_the_leader(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    """Whether the next trial would."""
    assert spec.budget
    return ladder.next_rung(spec, trials, account(spec.budget, trials)).number > 0


def with_new_parents(spec: BossStudySpec, work: Trial, trials: Sequence[Trial]) -> Trial:
    """The best that are left and fit its parameters. It gets no more teachers than it paid for."""
    shape = parents.shape_of(spec, trials, work)
    members = parents.eligible(spec, trials)
    fitting = [m for m in members if parents.shape_of(spec, trials, m) == shape]
    student = fitting[0] if fitting and work.assignment.student else None
    teachers = teaching.teachers(spec, trials, student) if student else fitting
    teachers = teachers[: len(work.assignment.teachers)]
    return assigning.with_parents(spec, work, Parents(student, *teachers[:1]), teachers[1:])


def within_the_time_left(spec: BossStudySpec, work: Trial, trials: Sequence[Trial]) -> Trial:
    """The user's program may begin again after a fault, and would then be stopped unfinished.

    A trial that is shortened cannot resume, so one that is past halfway takes its chance.
    """
    assert spec.budget
    reached = max(attempt.epoch or 0 for attempt in work.attempts)
    if not (spec.budget.gpu_hours and spec.runs_own_program) or 2 * reached >= work.epochs:
        return work
    funds = account(spec.budget, trials)
    if funds.left >= 0:
        return work
    epochs = max(1, work.epochs - funds.epochs_for(-funds.left, len(work.assignment.teachers)))
    training = work.assignment.training.lasting(epochs)
    return work.replace(assignment=work.assignment.replace(training=training))


def _as_student(spec: BossStudySpec, trials: Sequence[Trial], leader: Trial) -> Checkpoint | None:
    if parents.is_plain(spec, trials) or parents.is_ignoring_students(trials):
        return None
    return next((m for m in parents.eligible(spec, trials) if m.trial == leader.trial), None)


def _leader(spec: BossStudySpec, trials: Sequence[Trial]) -> Trial | None:
    """The best trial, but one whose children keep going wrong gives way to the next."""
    candidates = [trials[member.trial] for member in parents.pool(spec, trials)]
    candidates = candidates or parents.leaders(spec, [w for w in trials if w.succeeded], 1)
    students = (work.assignment.own_student for work in trials if work.went_wrong)
    setbacks = Counter(student.trial for student in students if student)
    return min(candidates, key=lambda work: setbacks[work.trial] // 2, default=None)


def _teachers(
    spec: BossStudySpec,
    trials: Sequence[Trial],
    funds: Account,
    rung: ladder.Rung,
    student: Checkpoint | None,
) -> list[Checkpoint]:
    # A trial with teachers is short, so it must not be the last that trials.total allows.
    has_room = rung.number == ladder.LAST and len(trials) + 1 < spec.trials.total
    if not (has_room and teaching.is_worth_it(spec, trials)):
        return []
    teachers = teaching.teachers(spec, trials, student)
    return teachers if funds.epochs_for(funds.left, len(teachers)) else []


def _following(
    spec: BossStudySpec, trials: Sequence[Trial], space: Space, leader: Trial, rung: ladder.Rung
) -> ParameterValues:
    """Short trials favour settings that learn fast and overfit later. So a longer one goes only
    halfway from the known good values to those of the leader."""
    theirs = {name: v for name, v in leader.assignment.parameters.items() if name in space}
    known_good, *_ = spec.trials.first or [{}]
    centre = halfway(space, middle(space) | theirs, known_good)
    varies = rung.trials > 1 or any(work.went_wrong for work in trials[leader.trial :])
    return near(space, centre, seeds.for_draws(spec, len(trials))) if varies else centre
