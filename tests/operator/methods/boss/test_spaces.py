"""Choices, conditions, steps and first trials, and spaces that run out."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boss_core.api.bossstudy import BossStudySpec
from boss_operator.methods.shared.parents import Parents
from tests.builders import ended, frozen_spec, is_exhausted, started, suggest

PLAIN = {"command": ["train"]}
WARM = {"command": ["train", "{student}"], "checkpoint": "best.pt"}
TAUGHT = WARM | {"command": ["train", "{student}", "{teacher}"]}
SPACE = {
    "solver": {"choices": ["sgd", "adam"]},
    "momentum": {"min": 0.1, "max": 0.35, "step": 0.1, "when": {"solver": ["sgd"]}},
    "width": {"values": [16, 32.0], "shapesNetwork": True},
}
POINTS = [
    {"solver": solver, **more, "width": width}
    for solver, more in [("adam", {}), *(("sgd", {"momentum": m}) for m in (0.1, 0.2, 0.3))]
    for width in (16, 32)
]


def run(spec, score=lambda work: work.trial % 3):
    trials = []
    while work := suggest(spec, trials):
        trials.append(ended(work, score(work)))
    return trials


def points(trials):
    return [work.assignment.parameters for work in trials]


@pytest.mark.parametrize("name", ["tpe", "gp", "random"])
def test_each_family_of_samplers_tries_each_point_once_and_then_stops(name):
    options = {} if name == "random" else {"options": {"startupTrials": 6}}
    spec = frozen_spec(script=PLAIN, parameters=SPACE, sampler={"name": name, **options})
    trials = run(spec)
    assert sorted(map(json.dumps, points(trials))) == sorted(map(json.dumps, POINTS))
    assert is_exhausted(spec, trials)
    assert not is_exhausted(spec, trials[:-1])


@pytest.mark.parametrize("name", ["tpe", "gp", "random"])
def test_a_switch_is_true_or_false_and_a_float_stays_one(name):
    space = {
        "amp": {"switch": "--amp"},
        "clip": {"values": [1, 2], "type": "Float", "when": {"amp": [True]}},
    }
    first = {"first": [{"amp": True, "clip": 2}]}
    trials = run(frozen_spec(script=PLAIN, parameters=space, sampler={"name": name}, trials=first))
    given, *others = map(json.dumps, points(trials))
    assert given == '{"amp": true, "clip": 2.0}'
    assert sorted(others) == ['{"amp": false}', '{"amp": true, "clip": 1.0}']


@settings(max_examples=20)
@given(data=st.data(), parallel=st.integers(1, 4), script=st.sampled_from([WARM, TAUGHT]))
def test_however_trials_end_none_repeats_another_and_weights_always_fit(data, parallel, script):
    space = {"width": SPACE["width"], "depth": {"min": 1, "max": 2, "step": 1}}
    space |= {"alpha": {"value": 0.5}} if script is TAUGHT else {}
    spec = frozen_spec(
        script=script,
        parameters=space,
        sampler={"name": "random"},
        trials={"total": 14, "warmup": 6},
        distillation={"topK": 3},
    )
    trials = []
    while True:
        running = [work for work in trials if not work.outcome]
        if len(running) < parallel and (work := suggest(spec, trials)):
            trials.append(started(work))
        elif running:
            work = data.draw(st.sampled_from(running))
            trials[work.trial] = ended(work, data.draw(st.sampled_from([None, 1, 2, 3])))
        else:
            break
    assert is_exhausted(spec, trials)
    tried = [(Parents.of(work).numbers, json.dumps(work.assignment.parameters)) for work in trials]
    assert len(set(tried)) == len(tried)
    for work in trials:
        own = work.assignment.parameters
        assert {points(trials)[c.trial]["width"] for c in work.assignment.inputs} <= {own["width"]}
        assert ("alpha" in own) == (work.assignment.teacher is not None)


def test_first_trials_run_first_and_what_they_leave_out_is_drawn():
    first = [{"solver": "sgd", "momentum": 0.3, "width": 32.0}, {"solver": "adam"}, {"width": 16}]
    spec = frozen_spec(
        script=WARM, parameters=SPACE, trials={"total": 4, "warmup": 1, "first": first}
    )
    trials = run(spec)
    assert json.dumps(points(trials)[0]) == '{"solver": "sgd", "momentum": 0.3, "width": 32}'
    assert (points(trials)[1]["solver"], points(trials)[2]["width"]) == ("adam", 16)
    assert all(point in POINTS for point in points(trials))
    assert [work.stage for work in trials] == ["Warmup"] * 3 + ["Distillation"]


def test_a_study_that_varies_nothing_still_repeats_its_trial_with_new_seeds():
    trials = run(frozen_spec(script=PLAIN, parameters={"lr": {"value": 1}}, trials={"total": 3}))
    assert len({work.assignment.seed for work in trials}) == 3


def test_tpe_learns_a_choice_and_the_parameter_that_depends_on_it(caplog):
    space = {
        "solver": {"choices": ["a", "b", "c"]},
        "x": {"min": 0, "max": 1, "when": {"solver": ["b"]}},
        "noise": {"min": 0, "max": 1},
    }
    spec = frozen_spec(script=PLAIN, parameters=space, trials={"total": 50})
    late = points(run(spec, lambda work: work.assignment.parameters.get("x", 0)))[30:]
    assert sum(point.get("x", 0) > 0.7 for point in late) >= 12  # 2 by chance
    assert caplog.records == []


def test_the_built_in_trainer_is_told_the_optimizer_that_was_drawn():
    spec = frozen_spec(
        parameters={"optimizer": {"choices": ["sgd", "adamw"]}},
        training={"optimizer": {"nesterov": True}},
        trials={"total": 8},
    )
    assert spec.parameters["learningRate"].numbers() == [1e-5, 1]
    drawn = {
        (
            a.parameters["optimizer"],
            *a.training.optimizer.to_dict().values(),
            "momentum" in a.parameters,
        )
        for a in (work.assignment for work in run(spec))
    }
    assert drawn == {("sgd", "sgd", True, True), ("adamw", "adamw", False, False)}


def test_a_used_up_space_ends_the_study_and_says_so(make_rig):
    fixed = {name: {"value": 0.5} for name in ("learningRate", "momentum", "weightDecay")}
    space = fixed | {"batchSize": {"values": [8, 16, 32]}}
    rig = make_rig(parameters=space, distillation={"enabled": False})
    status = rig.run_to_the_end()
    assert (rig.phase_reason, status.trials.succeeded) == (("Succeeded", "SpaceExhausted"), 3)
    assert "exhausted" in status.condition("Finished").message
    assert status.export
    assert {row.params["batchSize"] for row in rig.optuna_trials("warmup")} == {8, 16, 32}


def test_a_rule_that_the_api_server_cannot_check_blocks_the_study_until_it_is_kept(
    make_rig, monkeypatch
):
    monkeypatch.setattr(
        "tests.operator.rig.written_spec", lambda **fields: BossStudySpec.model_validate(fields)
    )
    rig = make_rig(script=PLAIN, parameters=SPACE, trials={"first": [{"solver": "sdg"}]})
    assert (rig.phase_reason, rig.busy) == (("Blocked", "InvalidSpec"), [])
    assert "spec.trials.first" in rig.status.condition("Blocked").message
    rig.spec["trials"]["first"] = [{"solver": "sgd"}]
    assert rig.reconcile().phase != "Blocked"


def test_a_script_that_takes_no_student_is_searched_plainly():
    spec = frozen_spec(script=PLAIN | {"checkpoint": "m"}, parameters=SPACE, trials={"warmup": 2})
    trials = []
    while work := suggest(spec, trials):
        work = ended(work, 1)
        trials.append(work.replace(outcome=work.outcome.replace(ignores_student=True)))
    assert [work.assignment.inputs for work in trials] == [[]] * len(POINTS)


def test_once_its_alphas_are_used_up_a_study_does_not_repeat_its_warm_up():
    spec = frozen_spec(
        script=TAUGHT,
        parameters={"alpha": {"values": [0, 1]}},
        trials={"total": 30, "warmup": 2},
        distillation={"topK": 2},
    )
    trials = run(spec, lambda work: -work.trial)
    assert [work.stage for work in trials] == ["Warmup"] * 2 + ["Distillation"] * 4
    assert is_exhausted(spec, trials)


def test_a_scripts_batch_size_may_be_a_fraction():
    space = {"batchSize": {"min": 0.1, "max": 0.9}}
    [point] = points(run(frozen_spec(script=PLAIN, parameters=space, trials={"total": 1})))
    assert 0.1 <= point["batchSize"] <= 0.9
