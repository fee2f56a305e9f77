"""A trial that ends early keeps the best checkpoint that its attempts left."""

import pytest
from optuna.trial import TrialState

from boss_operator.runners import Observation
from tests.operator.runners.test_workers import study  # noqa: F401
from tests.stand_in_trainer import publish


def leave(rig, title, score, name="partial.json", **fields):
    key = rig.attempt_of(title)
    publish(rig.store, key, name, score=score, keeps_weights=True, **fields)
    return f"{key}/model.safetensors"


def stored_weights(rig):
    return {key for key in rig.store.keys() if key.endswith("model.safetensors")}  # noqa: SIM118


@pytest.mark.parametrize("name", ["partial.json", "result.json"])
@pytest.mark.parametrize(
    "limit", [{"activeDeadlineSeconds": 10}, {"trials": {"timeoutSeconds": 10}}]
)
def test_the_study_waits_for_a_stopped_attempt_whose_checkpoint_then_wins(make_rig, limit, name):
    rig = make_rig(total=2, **limit)
    rig.finish("trial-0", score=0.5)
    rig.runner.lingers = True
    rig.wait(20)
    rig.restart()
    rig.wait(20)
    assert (rig.busy, rig.status.phase, rig.rows[1].state) == (["trial-1"], "Running", "Running")
    weights = leave(rig, "trial-1", 0.9, name)
    rig.runner.attempts.clear()
    rig.runner.lingers = False
    rig.restart()
    status = rig.run_to_the_end()
    assert (status.phase, status.best.trial, status.best.score) == ("Succeeded", 1, 0.9)
    assert rig.reconciler.ledger.export.assignment.winner.key == weights
    assert (rig.rows[1].state, rig.rows[1].attempts) == ("Pruned", 1)
    assert weights in stored_weights(rig)


@pytest.mark.parametrize("outcome", ["Diverged", "OutOfMemory"])
def test_a_result_that_ends_a_trial_may_carry_a_checkpoint(make_rig, outcome):
    rig = make_rig(total=4, parallel=1)
    rig.finish("trial-0", outcome=outcome, score=0.9, keeps_weights=True)
    rig.finish("trial-1", score=0.5)
    assert {rig.rows[2].student, rig.rows[2].teacher} == {0, 1}
    stored = rig.optuna_trials("warmup")[0]
    assert (stored.state, stored.value) == (TrialState.PRUNED, 0.9)


def test_a_trial_that_is_stopped_while_it_waits_keeps_the_best_of_its_attempts(make_rig):
    rig = make_rig(total=1, metric={"name": "loss"}, activeDeadlineSeconds=1000)
    weights = []
    for loss in (0.5, 0.2, 0.3):
        rig.wait(20)
        weights.append(leave(rig, "trial-0", loss))
        rig.spec["suspend"] = loss == 0.3
        rig.exit("trial-0", 75)
    assert weights[0] not in stored_weights(rig)
    rig.spec |= {"activeDeadlineSeconds": 10, "suspend": False}
    rig.restart()
    best = rig.run_to_the_end().best
    assert (best.score, best.checkpoint) == (0.2, rig.store.uri_of(weights[1]))


def test_a_trial_that_is_given_up_keeps_what_it_had_before_its_crashes(make_rig):
    rig = make_rig(total=2)
    rig.finish("trial-0", score=0.5)
    leave(rig, "trial-1", 0.9)
    for _ in range(3):
        rig.exit("trial-1", 1)
    rig.spec["trials"]["total"] = 3  # the sampler must cope with it
    status = rig.run_to_the_end(lambda work: {"score": 0.1})
    assert (rig.rows[1].state, status.best.trial) == ("Failed", 1)


@pytest.mark.parametrize(("select", "score"), [("Best", 0.9), ("Last", 0.5)])
def test_an_attempt_that_restarts_and_does_worse_loses_nothing(make_rig, select, score):
    rig = make_rig(total=1, training={"selectEpoch": select})
    leave(rig, "trial-0", 0.9)
    rig.exit("trial-0", 75)
    assert (rig.finish("trial-0", score=0.5).best.score, rig.rows[0].state) == (score, "Succeeded")
    winner = rig.reconciler.ledger.export.assignment.winner
    assert rig.store.digest(winner.key, limit=99) == winner.digest


@pytest.mark.parametrize("damage", [{"weights": "sha256:" + "0" * 64}, {"score": None}])
def test_a_partial_result_is_verified(make_rig, damage):
    rig = make_rig(total=1, activeDeadlineSeconds=10)
    leave(rig, "trial-0", **{"score": 0.9} | damage)
    assert (rig.wait(20).best, rig.phase_reason) == (None, ("Failed", "DeadlineExceeded"))


def test_a_checkpoint_of_other_data_is_dropped(make_rig):
    rig = make_rig(total=1, activeDeadlineSeconds=10)
    leave(rig, "trial-0", 0.9)
    rig.observe("trial-0", Observation("Running"))
    rig.spec["dataset"] = {"name": "digits", "trainSamples": 100}
    rig.reconcile()
    assert rig.wait(20).best is None


def test_a_pruned_trials_score_fixes_the_data(make_rig):
    rig = make_rig()
    rig.finish("trial-0", outcome="Diverged", keeps_weights=True)
    rig.spec["dataset"] = {"name": "digits", "trainSamples": 100}
    rig.reconcile()
    assert rig.phase_reason == ("Blocked", "SpecChanged")


def test_a_timeout_that_every_trial_meets_with_a_checkpoint_blocks_nothing(make_rig):
    rig = make_rig(total=4, parallel=1, trials={"timeoutSeconds": 10, "patience": 5})
    for number in range(4):
        leave(rig, f"trial-{number}", number)
        rig.wait(20)
    assert (rig.finish("export").phase, rig.status.best.trial) == ("Succeeded", 3)


def test_a_worker_that_the_deadline_ends_still_uploads_the_checkpoint(study, tmp_path):  # noqa: F811
    rig = study("echo weights > $1/model; echo accuracy=0.6; sleep 1; touch ready; sleep 600")
    rig.until((tmp_path / "ready").exists)
    rig.spec["activeDeadlineSeconds"] = 1
    rig.until(lambda: rig.status.trials.pruned)
    assert rig.store.read(rig.reconciler.ledger.trials[0].weights_key, limit=99) == b"weights\n"
    assert rig.status.best.score == 0.6
