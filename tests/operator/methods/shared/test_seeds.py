"""No warm start of the user's program has another split than its parents."""

import pytest

from boss_operator.methods.shared import seeds
from tests.builders import ended, frozen_spec, suggest

COMMAND = ["train", "{epochs}", "{seed}", "{student}", "--teacher={teacher}"]
SCRIPT = {"command": COMMAND, "checkpoint": "m"}
LR = {"lr": {"min": 0, "max": 1}}
PLANS = [{"trials": {"total": 12, "warmup": 4}}, {"budget": {"epochs": 200}}]


def run(spec, trials=(), total=99):
    trials = [*trials]
    while len(trials) < total and (work := suggest(spec, trials)):
        trials.append(ended(work, work.trial * 7 % 5))
    assert len(trials) == total or any(work.assignment.inputs for work in trials)
    return trials


def descents(trials):
    return [
        (w.assignment, trials[p.trial].assignment) for w in trials for p in w.assignment.inputs
    ]


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize("program", [{"script": SCRIPT}, {"trainer": {"command": ["train"]}}])
def test_all_trials_have_one_seed_and_yet_other_parameters(program, plan):
    trials = run(frozen_spec(parameters=LR, **program, **plan))
    assert len({work.assignment.seed for work in trials}) == 1
    assert len({work.assignment.parameters["lr"] for work in trials[:4]}) == 4


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize("name", ["seed", "split_seed", "dataSeed", "fold", "random-state"])
def test_a_seed_that_is_searched_is_handed_down(name, plan):
    space = LR | {name: {"values": [1, 2, 3]}}
    trials = run(frozen_spec(script=SCRIPT, parameters=space, **plan))
    assert all(own.parameters[name] == theirs.parameters[name] for own, theirs in descents(trials))


@pytest.mark.parametrize("plan", PLANS)
def test_a_study_that_started_with_a_seed_for_each_trial_builds_only_on_sound_lines(plan):
    spec = frozen_spec(script=SCRIPT, parameters=LR, **plan)
    started = [
        work.replace(assignment=work.assignment.replace(seed=work.trial))
        for work in run(spec, total=7)
    ]
    trials = run(spec, started)
    mixed = [work.trial for work in trials if seeds.is_mixed(spec, trials, work.trial)]
    assert mixed == [work.trial for work in started if work.assignment.inputs]
    assert any(work.assignment.inputs for work in trials[7:])


def test_a_continuing_study_takes_the_seed_over(make_rig):
    old = make_rig(total=2, key="team/old", script=SCRIPT, parameters=LR)
    old.run_to_the_end(lambda work: {"score": 1})
    new = make_rig(script=SCRIPT, parameters=LR, continueFrom={"study": "old"}, seed=1)
    new.run_to_the_end(lambda work: {"score": 1})
    trials = [*old.reconciler.ledger.trials, *new.reconciler.ledger.trials]
    assert len({work.assignment.seed for work in trials}) == 1
