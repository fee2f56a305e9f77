"""A study that goes well, and edits to it."""

import pytest
from optuna.trial import TrialState

from boss_core.api.distillation import MAX_TOP_K
from boss_core.api.known_parameters import KNOWN_PARAMETERS
from boss_core.api.status import MAX_MESSAGE
from boss_core.contract import Progress
from boss_core.published import TRIAL_TABLE_KEY, TrialTable
from boss_operator.runners import Observation
from tests.builders import frozen_spec
from tests.operator.rig import Rig
from tests.stand_in_trainer import publish


def test_a_study_succeeds_only_once_its_winner_is_exported(make_rig):
    rig = make_rig(total=3, parallel=1)
    for trial, score in enumerate([0.5, 0.9, 0.7]):
        assert rig.busy == [f"trial-{trial}"]
        status = rig.finish(f"trial-{trial}", score=score)
    assert (status.phase, status.stage, status.export) == ("Running", "Export", None)

    status = rig.finish("export", score=0.85)
    assert rig.phase_reason == ("Succeeded", "Exported")
    assert (status.best.trial, status.best.score, status.best.test_score) == (1, 0.9, 0.85)
    assert [member.trial for member in status.pool] == [1, 2, 0]
    assert {status.pool[1].student, status.pool[1].teacher} == {0, 1}
    key = status.export.uri.removeprefix(f"{status.uri}/")
    assert rig.store.digest(key, limit=100) == status.export.digest
    assert rig.busy == []


def test_plain_optuna_sees_what_the_published_table_shows(rig):
    rig.run_to_the_end()
    table = TrialTable.model_validate_json(rig.store.read(TRIAL_TABLE_KEY, limit=10**6))
    stored = rig.optuna_trials("warmup") + rig.optuna_trials("distillation")
    assert [
        (t.user_attrs["trial"], t.value, t.params, t.user_attrs.get("teacher")) for t in stored
    ] == [(row.trial, row.score, row.parameters, row.teacher) for row in table.trials]
    assert [trial.state for trial in stored] == [TrialState.COMPLETE] * 6


def test_a_study_with_no_test_split_has_no_test_score(make_rig):
    rig = make_rig(total=1)
    rig.finish("trial-0")
    status = rig.finish("export", score=None)
    assert (status.phase, status.best.test_score) == ("Succeeded", None)


def test_status_stays_the_same_while_nothing_happens_even_across_a_restart(rig):
    before = rig.reconcile()
    rig.restart()
    assert rig.reconcile() == before
    assert len(rig.runner.started) == 2


def test_a_study_whose_pods_wait_is_pending(make_rig):
    rig = make_rig(parallel=1)
    status = rig.observe("trial-0", Observation("Waiting"))
    assert (status.phase, status.trials.queued, status.trials.running) == ("Pending", 1, 0)


def test_a_short_pool_is_stated(rig):
    status = rig.finish("trial-0")
    assert "1 of the 2 checkpoints" in status.condition("Finished").message


def test_an_attempt_that_the_ledger_does_not_know_is_stopped(rig):
    rig.runner.attempts["trial-9/1-abc"] = Observation("Running")
    rig.reconcile()
    assert rig.busy == ["trial-0", "trial-1"]


def test_raising_the_budget_extends_a_finished_study_and_exports_the_new_winner(make_rig):
    rig = make_rig(total=3)
    first = rig.run_to_the_end()
    rig.spec["trials"]["total"] = 4
    assert rig.reconcile().export is None
    rig.finish("trial-3", score=2.0)
    second = rig.run_to_the_end()
    assert second.best.trial == 3
    assert second.export.uri != first.export.uri


def test_parallelism_can_change(rig):
    rig.spec["trials"]["parallel"] = 3
    rig.reconcile()
    assert len(rig.busy) == 3
    rig.spec["trials"]["parallel"] = 1
    rig.finish("trial-0")
    assert rig.busy == ["trial-1", "trial-2"]


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ({"training": {"epochs": 5}}, "spec.training.epochs was 164"),
        ({"parameters": {"alpha": {"value": 1}}}, "spec.parameters.alpha was not set"),
        ({"dataset": {"name": "mnist"}}, "spec.dataset.name was digits"),
        ({"trainer": {"image": "other"}}, "spec.trainer.image was not set"),
    ],
)
def test_an_edit_to_a_frozen_field_blocks_new_trials_until_it_is_undone(rig, edit, named):
    rig.finish("trial-0")
    original, rig.spec = rig.spec, rig.spec | edit
    status = rig.finish("trial-1")
    assert rig.phase_reason == ("Blocked", "SpecChanged")
    assert named in status.condition("Blocked").message
    assert (status.trials.succeeded, rig.busy) == (2, ["trial-2"])

    rig.spec = original
    assert rig.run_to_the_end().trials.succeeded == 6


def test_a_new_default_image_does_not_reach_a_study_that_has_started_to_work(rig):
    rig.finish("trial-0")
    rig.default_image = "trainer:2"
    rig.restart()
    rig.run_to_the_end()
    assert set(rig.runner.images) == {"trainer:1"}


def test_new_defaults_do_not_reach_a_study_that_has_started(rig, monkeypatch):
    monkeypatch.setitem(KNOWN_PARAMETERS, "labelSmoothing", KNOWN_PARAMETERS["alpha"])
    rig.restart()
    assert rig.run_to_the_end().phase == "Succeeded"
    assert "labelSmoothing" not in rig.rows[-1].parameters


def test_the_budget_can_be_cut_to_below_the_default_warm_up_and_raised_again(storage, tmp_path):
    rig = Rig(storage, tmp_path, trials={"parallel": 1})
    rig.reconcile()
    rig.spec["trials"]["total"] = 3
    rig.restart()
    assert rig.run_to_the_end().trials.succeeded == 3
    rig.spec["trials"]["total"] = 128
    assert rig.reconcile().stage == "Warmup"


def test_a_result_for_data_that_has_since_been_replaced_does_not_count(rig):
    publish(rig.store, rig.attempt_of("trial-0"))
    rig.spec["dataset"] = {"name": "digits", "splitSeed": 4711}
    assert rig.exit("trial-0", 0).trials.succeeded == 0
    assert [row.attempts for row in rig.rows] == [2, 2]
    assert b"4711" in rig.store.read(f"{rig.attempt_of('trial-1')}/assignment.json", limit=9999)


@pytest.mark.parametrize(("total", "warmup"), [(128, 32), (6, 2), (1, 1)])
def test_the_default_warm_up_is_a_quarter_and_at_least_a_pair(total, warmup):
    assert frozen_spec(trials={"total": total}).trials.warmup == warmup


def test_trials_that_start_together_differ_even_with_a_restart_between_any_two(make_rig):
    rig = make_rig(total=30, parallel=1, distillation={"enabled": False})
    for trial in range(12):
        rig.finish(f"trial-{trial}")
    for parallel in range(2, 9):
        rig.spec["trials"]["parallel"] = parallel
        rig.restart()
        rig.reconcile()
    assert len({row.parameters["learningRate"] for row in rig.rows[12:]}) == len(rig.busy) == 8


def test_the_largest_status_fits_in_32_kib(make_rig):
    rig = make_rig(total=3, parallel=1)
    status = rig.run_to_the_end(lambda work: {"score": 1 / (work.trial + 3)})
    member = status.pool[0].replace(trial=9999, student=9998, teacher=9997)
    conditions = [condition.replace(message="x" * MAX_MESSAGE) for condition in status.conditions]
    largest = status.replace(pool=[member] * MAX_TOP_K, conditions=conditions)
    assert len(largest.to_bytes()) < 32 * 1024


def test_a_missing_result_file_is_written_again_and_a_whole_one_is_not(make_search, monkeypatch):
    rig = make_search(runs=1, per_run=1)
    rig.run_to_the_end()
    rig.store.delete("policy.json")
    written = []
    monkeypatch.setattr(rig.store, "write", lambda key, _: written.append(key))
    rig.restart()
    rig.reconcile()
    assert written == ["policy.json"]


def test_a_trial_records_the_device_and_the_node_of_its_last_attempt(rig):
    def places():
        return [(row.device, row.node) for row in rig.rows[:2]]

    progress = Progress(beat=0, epoch=0, device="Tesla T4")
    rig.store.write(f"{rig.attempt_of('trial-0')}/progress.json", progress.to_bytes())
    rig.observe("trial-0", Observation("Running", node="spot-1"))
    assert places() == [("Tesla T4", "spot-1"), (None, None)]

    rig.exit("trial-0", 75)
    publish(rig.store, rig.attempt_of("trial-0"), device="cpu")
    rig.observe("trial-0", Observation("Ended", node="spot-2"))
    rig.restart()
    rig.reconcile()
    assert places() == [("cpu", "spot-2"), (None, None)]


def test_a_trainer_may_use_the_launchers_result_fields_for_its_own_ends(rig):
    rig.finish("trial-0", checkpoint="mine.bin", metrics={"f1": [1, 2]})
    assert (rig.rows[0].state, rig.rows[0].metrics) == ("Succeeded", None)
