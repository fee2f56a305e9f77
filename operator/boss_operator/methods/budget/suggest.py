"""Proposes the next trial of a budget: its length, its parents and its parameters."""

from collections.abc import Sequence

from boss_core.api.bossstudy import BossStage
from boss_core.api.parameters import ParameterValues
from boss_operator.ledger.indexes import grouped, scored, unfinished, where
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget import (
    distillation,
    known_point,
    repeats,
    rungs,
    spare_nodes,
    students,
    surrogate,
)
from boss_operator.methods.budget.search import Search
from boss_operator.methods.shared import assignments, parameters, parents, seeds, warm_start
from boss_operator.methods.shared.base import StudyState
from boss_operator.methods.shared.parents import Parents
from boss_operator.samplers import sampling, untried
from boss_operator.samplers.background import Background

_HOPELESS = 20  # trials that give no score, before any has given one
_SAMPLERS_TURN = 4  # on the first rung, the sampler covers what the surrogate may overlook
_EXPLORATION = 2.5  # in standard deviations


def is_hopeless(trials: Sequence[Trial]) -> bool:
    """Whether so many trials have given no score that the rest of the budget would be wasted."""
    return len(where(trials, lambda work: work.went_wrong)) >= _HOPELESS and not scored(trials)


def next_trial(state: StudyState, background: Background) -> Trial | None:
    """Return the trial to start now, or None if it needs a result that is yet to come."""
    search = Search(state)
    spec, trials, rung = state.spec, state.trials, rungs.next_rung(search)
    builds = rung.number > rungs.SCREENING and not search.is_given
    # A budget in hours says nothing until a trial has been timed.
    needs_a_result = (builds and not search.ranking) or not search.account.knows_the_pace
    if needs_a_result and any(work.is_active for work in unfinished(trials)):
        return None
    if again := repeats.up_to_its_peak(search):
        return again
    teachers_are_due = builds and rung.number == rungs.LAST and distillation.is_worth_it(search)
    student = students.choose(search, rung, is_taught=teachers_are_due) if builds else None
    teachers = distillation.teachers(spec, trials, student) if teachers_are_due else []
    teachers = teachers if search.account.epochs_for(search.account.left, len(teachers)) else []
    epochs = rungs.length(search, rung, len(teachers))
    if rung.number == rungs.LAST and rungs.is_too_early(search, epochs):
        return None

    chosen = Parents(student, *teachers[:1])
    values = _parameters(search, rung, chosen, epochs, background)
    stage: BossStage = "Distillation" if student or teachers else "Warmup"
    work = assignments.lasting(assignments.new_trial(spec, len(trials), stage, values), epochs)
    work = assignments.with_parents(spec, trials, work, chosen, teachers[1:])
    work = warm_start.with_inherited_student(spec, trials, work, search.index_in_first)
    if rungs.ends_the_study(search, work):
        return spare_nodes.spread(search, work, state.now)
    return work


def _parameters(
    search: Search, rung: rungs.Rung, chosen: Parents, epochs: int, background: Background
) -> ParameterValues:
    spec, trials = search.spec, search.all_trials
    space, fixed = parameters.space_of(spec, chosen), parents.inherited(spec, trials, chosen)
    if search.is_given:
        fixed = parameters.given(spec, space, search.index_in_first)
    elif known_point.is_unbeaten(search):
        fixed = search.prior | fixed
    if search.is_given or (rung.number == rungs.SCREENING and _is_the_samplers_turn(search)):
        drawn = parameters.sampled(spec, search.trials, "Warmup", space, background)
    else:
        depth = epochs + search.depth(trials[chosen.student.trial] if chosen.student else None)
        observations = [
            surrogate.Observation(w.assignment.parameters, search.depth(w), search.outlook(w))
            for w in search.relevant
        ]
        # The first trial of each length takes the best guess, and the others explore.
        explores = rung.trials > 1 and any(1.5 * o.epochs > depth for o in observations)
        drawn = surrogate.propose(
            space,
            observations,
            depth,
            prior=search.prior,
            fixed=fixed,
            exploration=_EXPLORATION if explores or rung.number == rungs.SCREENING else 0,
            seed=seeds.for_sampling(spec, len(trials)),
        )
    alike = grouped(search.trials, lambda work: (Parents.of(work).numbers, work.epochs))
    return untried.nearest_untried(space, drawn, fixed, alike.get((chosen.numbers, epochs), []))


def _is_the_samplers_turn(search: Search) -> bool:
    is_starting_up = sampling.is_starting_up(search.spec.sampler, search.trials)
    return is_starting_up or len(search.trials) % _SAMPLERS_TURN == 0
