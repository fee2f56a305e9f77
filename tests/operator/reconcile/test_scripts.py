"""What the reconciler does otherwise for a script."""

import pytest

from boss_operator.methods import method_for
from tests.builders import frozen_spec

SCRIPT = {"command": ["train"]}
NO_CHECKPOINT = {"checkpoint": None, "weights": None}


def test_a_script_that_keeps_crashing_on_its_snapshot_starts_afresh(make_rig):
    rig = make_rig(script=SCRIPT, total=1)
    rig.store.write(snapshot := f"{rig.attempt_of('trial-0')}/snapshot.safetensors", b"torn")
    for code in (75, 1, 1):
        rig.exit("trial-0", code)
    [trial] = rig.reconciler.ledger.trials
    assert [attempt.resumes for attempt in trial.attempts] == [None, snapshot, snapshot, None]


def test_the_metric_may_be_renamed_until_a_success_but_not_turned_round(make_rig):
    rig = make_rig(script=SCRIPT, total=1)
    rig.finish("trial-0", outcome="Failed", message="No score.")
    assert rig.phase_reason == ("Blocked", "NoResult")
    rig.spec["metric"] = {"name": "loss"}
    assert rig.reconcile().condition("Blocked").reason == "SpecChanged"
    rig.spec["metric"] = {"name": "val_acc", "goal": "Maximize"}
    rig.reconcile()
    assert rig.reconciler.ledger.trials[0].assignment.metric.name == "val_acc"
    assert rig.finish("trial-0", score=0.5, **NO_CHECKPOINT).phase == "Succeeded"


@pytest.mark.parametrize(("command", "first"), [(["train"], 1), (["train", "{epochs}"], 18)])
def test_a_script_of_unknown_length_is_judged_from_its_first_score(command, first):
    spec = frozen_spec(script={"command": command}, pruner={"name": "median"})
    assert (
        next(e for e in range(1, 164) if method_for(spec).pruner(spec).epoch_to_judge(0, e))
        == first
    )


@pytest.mark.parametrize(
    ("writers", "reason"),
    [({0, 1}, "Exported"), ({1}, "Exported"), ({0}, "Searched"), (set(), "Searched")],
)
def test_the_best_trial_wins_and_is_exported_if_it_wrote_something(make_rig, writers, reason):
    rig = make_rig(script=SCRIPT, total=2, parameters={"lr": {"min": 0, "max": 1}})
    status = rig.run_to_the_end(
        lambda work: {"score": work.trial} | ({} if work.trial in writers else NO_CHECKPOINT)
    )
    assert (rig.phase_reason, status.best.trial) == (("Succeeded", reason), 1)
    assert bool(status.export) == bool(status.best.checkpoint) == (1 in writers)


def test_a_parameter_that_had_no_effect_is_not_among_the_results(make_rig):
    share = {"min": 0, "max": 1}
    space = {
        "solver": {"choices": ["sgd"]},
        "momentum": share | {"when": {"solver": ["sgd"]}},
        "regularizer": {"choices": ["dropout"]},
        "dropout": share | {"when": {"regularizer": ["dropout"]}},
    }
    rig = make_rig(script=SCRIPT, total=3, parallel=1, parameters=space)
    report = {"score": 1, "unusedParameters": ["solver", "regularizer", "dropout"]}
    status = rig.run_to_the_end(lambda w: {"outcome": "Diverged"} if w.trial == 1 else report)
    for shown in (status.best, *rig.rows, rig.reconciler.ledger.export.assignment):
        assert shown.parameters.keys() == {"solver", "momentum"}
    [warning] = status.warnings
    assert warning.reason == "CheckScript"
    assert "has read dropout, regularizer." in warning.message


@pytest.mark.parametrize(("training", "used"), [({}, "Auto"), ({"selectEpoch": "Best"}, "Best")])
def test_the_study_finds_out_which_epoch_a_script_saves_unless_it_is_told(training, used):
    assert frozen_spec(script=SCRIPT, training=training).training.select_epoch == used


def keeping(*names):
    script = {"command": ["t", "{steps}"], "checkpoint": "m", "steps": {"perEpoch": 5}}
    return {
        "script": script | {"warmStart": {"copyTo": "m", "length": "Total", "keeps": [*names]}},
        "parameters": {name: {"min": 0, "max": 1} for name in ("lr", "decay")},
    }


@pytest.mark.parametrize("budget", [{}, {"budget": {"epochs": 200}, "trials": {"warmup": None}}])
@pytest.mark.parametrize("kept", [["decay"], ["decay", "lr"]])
def test_a_warm_start_has_its_students_length_and_kept_values(make_rig, kept, budget):
    rig = make_rig(total=10, **keeping(*kept), **budget)
    rig.run_to_the_end(lambda work: {"score": -work.trial, "position": {"epochs": work.trial}})
    trials = [work.assignment for work in rig.reconciler.ledger.trials]
    warm = [trial for trial in trials if trial.student]
    assert warm
    for trial in warm:
        assert trial.student.position.epochs == trial.student.trial
        same = trial.parameters.items() & trials[trial.student.trial].parameters.items()
        assert dict(same).keys() >= {*kept}
    assert len(
        {(t.student.trial, t.training.epochs, *t.parameters.values()) for t in warm}
    ) == len(warm)
