"""The pool of a BossStudy, and which of its members a trial builds on."""

import itertools
import random
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.parameters import ParameterValues
from boss_core.contract import Checkpoint
from boss_operator.ledger.indexes import best_first, scored, where
from boss_operator.ledger.records import Trial
from boss_operator.methods.shared import seeds
from boss_operator.reconcile.attempts import warm_starts


class Parents(NamedTuple):
    student: Checkpoint | None = None
    teacher: Checkpoint | None = None

    @classmethod
    def of(cls, work: Trial) -> "Parents":
        return cls(work.assignment.own_student, work.assignment.teacher)

    @property
    def numbers(self) -> tuple[int | None, ...]:
        return tuple(parent.trial if parent else None for parent in self)


def leaders(spec: BossStudySpec, trials: Sequence[Trial], count: int) -> list[Trial]:
    """Return the best trials, best first. Of two equal scores the earlier trial leads."""
    return [*best_first(trials, spec.metric)[:count]]


def pool(spec: BossStudySpec, trials: Sequence[Trial]) -> list[Checkpoint]:
    """Return the top K checkpoints of both stages, best first."""
    members = leaders(spec, _usable(trials), spec.distillation.top_k)
    return [checkpoint_of(spec, work) for work in members]


def pool_size(spec: BossStudySpec, trials: Sequence[Trial]) -> int:
    return min(spec.distillation.top_k, len(_usable(trials)))


def _usable(trials: Sequence[Trial]) -> Sequence[Trial]:
    return where(trials, lambda work: work.has_checkpoint and not work.assignment.is_baseline)


def eligible(spec: BossStudySpec, trials: Sequence[Trial]) -> list[Checkpoint]:
    """Return the members of the pool that may be parents."""
    return [m for m in pool(spec, trials) if not seeds.is_mixed(spec, trials, m.trial)]


def winner(spec: BossStudySpec, trials: Sequence[Trial]) -> Trial | None:
    """Return the best trial whose checkpoint is not lost. In a plain search it has none.

    A baseline wins unless it is beaten by more than its margin.
    """
    best = next(iter(leaders(spec, where(trials, lambda w: not w.checkpoint_lost), 1)), None)
    if best and (first := _baseline(trials)):
        assert first.outcome and first.outcome.baseline  # noqa: PT018
        gain = spec.metric.merit(best.score or 0) - spec.metric.merit(first.score or 0)
        return best if gain > first.outcome.baseline.margin else first
    return best


def _baseline(trials: Sequence[Trial]) -> Trial | None:
    found = (w for w in trials[:1] if w.has_checkpoint and w.outcome and w.outcome.baseline)
    return next(found, None)


def worth_keeping(spec: BossStudySpec, trials: Sequence[Trial]) -> list[Checkpoint]:
    previous = _previous(spec, trials) if spec.distillation.teacher == "Previous" else None
    baseline = [checkpoint_of(spec, first)] if (first := _baseline(trials)) else []
    return pool(spec, trials) + ([previous] if previous else []) + baseline


def has_lost_one(work: Trial, trials: Sequence[Trial]) -> bool:
    """Whether the checkpoint of one of the trial's parents is lost."""
    return any(trials[parent.trial].checkpoint_lost for parent in work.assignment.own_inputs)


def is_ignoring_students(trials: Sequence[Trial]) -> bool:
    """Whether the study's script has turned out to take no student."""
    ignoring = where(scored(trials), lambda work: work.outcome and work.outcome.ignores_student)
    return 0 < len(ignoring) == len(scored(trials))


def is_plain(spec: BossStudySpec, trials: Sequence[Trial]) -> bool:
    """Whether no trial builds on another."""
    wanted = spec.distillation
    if not wanted.enabled or (wanted.teacher == "None" and is_ignoring_students(trials)):
        return True
    return warm_starts.are_given_up(trials)


def possible(
    spec: BossStudySpec, trials: Sequence[Trial], seed: int, work: Trial | None = None
) -> Iterator[Parents]:
    """Yield a uniform draw from the pool, then all other pairs. They must fit `work`."""
    wanted = spec.distillation
    members = fitting(spec, trials, work) if work else eligible(spec, trials)
    ignores_students = is_ignoring_students(trials)
    count = min(wanted.parents, len(members))
    draws = [random.Random(seed).sample(members, count)]
    for drawn in map(iter, itertools.chain(draws, itertools.permutations(members, count))):
        student = next(drawn, None) if wanted.student == "Pool" else None
        if wanted.teacher == "Previous":
            teacher = _previous(spec, trials)
        else:
            teacher = student if wanted.teacher == "Student" else next(drawn, None)
        student = None if ignores_students else student
        yield _with_a_matching_teacher(spec, trials, Parents(student, teacher), members)


def shape_of(
    spec: BossStudySpec, trials: Sequence[Trial], of: Checkpoint | Trial
) -> ParameterValues:
    """Return the parameters that a warm start from that trial inherits."""
    return _values_of(trials[of.trial], shaping(spec))


def shaping(spec: BossStudySpec) -> set[str]:
    """Return the parameters that shape the network or the splits, which a warm start inherits."""
    of_the_network = (name for name, p in spec.parameters.items() if p.shapes_network)
    return {*of_the_network, *spec.program.traits.split_parameters}


def fit_together(spec: BossStudySpec, trials: Sequence[Trial], *parents: Checkpoint) -> bool:
    """Whether the checkpoints have the same shape and the same splits."""
    first, *others = (
        (shape_of(spec, trials, parent), seeds.of_lineage(spec, trials, parent.trial))
        for parent in parents
    )
    return all(other == first for other in others)


def inherited(spec: BossStudySpec, trials: Sequence[Trial], parents: Parents) -> ParameterValues:
    """Return the values that a trial must have: its parents' shape, and what its student keeps."""
    source = parents.student or (
        parents.teacher if spec.program.traits.parents_must_match else None
    )
    shape = shape_of(spec, trials, source) if source else {}
    return shape | (kept(spec, trials, parents.student) if parents.student else {})


def kept(spec: BossStudySpec, trials: Sequence[Trial], of: Checkpoint | Trial) -> ParameterValues:
    """Return the parameters that a warm start from that trial restores, whatever it is given."""
    return _values_of(trials[of.trial], spec.program.traits.kept_parameters)


def _values_of(work: Trial, names: Container[str]) -> ParameterValues:
    return {name: value for name, value in work.assignment.parameters.items() if name in names}


def fitting(spec: BossStudySpec, trials: Sequence[Trial], work: Trial) -> list[Checkpoint]:
    """Return the members of the pool that could be the student of a trial with these values."""
    wanted = shape_of(spec, trials, work) | kept(spec, trials, work)
    return [m for m in eligible(spec, trials) if inherited(spec, trials, Parents(m)) == wanted]


def _with_a_matching_teacher(
    spec: BossStudySpec, trials: Sequence[Trial], drawn: Parents, members: list[Checkpoint]
) -> Parents:
    student, teacher = drawn
    if not (spec.program.traits.parents_must_match and student and teacher):
        return drawn
    others = [m for m in members if m != student] if spec.distillation.teacher == "Pool" else []
    matching = (one for one in (teacher, *others) if fit_together(spec, trials, student, one))
    return Parents(student, next(matching, None))


def _previous(spec: BossStudySpec, trials: Sequence[Trial]) -> Checkpoint | None:
    """Return the last round's checkpoint or, before the first round, the warm-up's best."""
    if rounds := where(_usable(trials), lambda work: work.stage == "Distillation"):
        return checkpoint_of(spec, rounds[-1])
    return next(iter(pool(spec, trials)), None)


def checkpoint_of(spec: BossStudySpec, work: Trial) -> Checkpoint:
    parameters = work.assignment.parameters if spec.program.has_user_code else None
    return work.checkpoint.replace(parameters=parameters)
