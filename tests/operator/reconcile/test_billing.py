"""The time that a study holds GPUs, beside the time that it trains."""

import pytest

from boss_operator.ledger.records import Lease
from boss_operator.runners import PREEMPTED, Observation
from tests.operator.rig import Rig
from tests.stand_in_trainer import publish

TIMINGS = {"startUp": 5, "data": 5, "training": 30, "evaluation": 10, "upload": 1}


def hold(rig, name, gpus=1):
    rig.runner.held[name] = Lease(gpus=gpus, since=rig.now)


def give_back(rig, name):
    rig.runner.held[name] = rig.runner.held[name].replace(until=rig.now)


def test_the_bill_has_the_pods_own_times_and_the_lost_attempts(make_rig):
    rig = make_rig(parallel=1, gpus=2)
    placed = rig.now
    hold(rig, "first", gpus=2)
    rig.wait(100)
    give_back(rig, "first")
    rig.observe("trial-0", Observation("Ended", PREEMPTED, ended_at=rig.now, held_since=placed))
    del rig.runner.held["first"]
    rig.restart()
    rig.reconcile()
    hold(rig, "second", gpus=2)
    placed = rig.now
    rig.wait(59)
    give_back(rig, "second")
    publish(rig.store, rig.attempt_of("trial-0"), seconds=51, timings=TIMINGS)
    ended = Observation("Ended", ended_at=rig.now, held_since=placed)
    bill = rig.observe("trial-0", ended).gpu_time
    assert (bill.held_seconds, bill.training_seconds, bill.device) == (2 * 161, 80, "GPU")
    assert (rig.rows[0].held_seconds, rig.rows[0].training_seconds) == (2 * 161, 80)
    assert str(bill) == "GPU time: 0:05:22 held, 0:01:20 of it training"
    assert str(bill.replace(device="CPU")).startswith("Wall time: 0:05:22 summed over")


@pytest.mark.parametrize(("unwatched", "held"), [(5, 606), (86_400, 600)])
def test_a_pod_that_vanishes_is_billed_until_it_was_last_known(rig, unwatched, held):
    hold(rig, "pod")
    rig.wait(599)
    rig.restart()
    rig.seconds += unwatched
    rig.runner.held.clear()
    assert rig.reconcile().gpu_time.held_seconds == held


def test_a_long_study_changes_its_status_once_a_minute(rig):
    hold(rig, "pod")
    rig.wait(10_000)
    assert len({rig.wait(9).gpu_time for _ in range(18)}) == 4


def test_a_study_is_finished_only_when_it_holds_nothing(make_rig):
    rig = make_rig(total=1, workers={})
    assert rig.runner.expects_more is False
    hold(rig, "worker")
    rig.finish("trial-0")
    rig.finish("export")
    assert rig.phase_reason == ("Running", "Stopping")
    give_back(rig, "worker")
    assert rig.reconcile().phase == "Succeeded"


def test_a_study_from_before_there_was_a_bill_starts_with_its_attempts(rig):
    rig.wait(50)
    assert rig.finish("trial-0").gpu_time is None
    ran = rig.reconciler.ledger.trials[0].attempt.seconds
    hold(rig, "pod")
    assert rig.reconcile().gpu_time.held_seconds == ran + 1


def test_a_budget_in_hours_pays_for_idle_gpus(storage, tmp_path):
    rig = Rig(storage, tmp_path, budget={"gpuHours": 1}, trials={"parallel": 1})
    rig.reconcile()
    hold(rig, "worker", gpus=1)
    hold(rig, "idle", gpus=1)
    rig.wait(898)
    assert rig.finish("trial-0").budget.spent == pytest.approx(0.5)
    rig.wait(870)
    assert rig.rows[-1].state == "Pruned"
    assert 0.98 <= rig.status.budget.spent <= 1


def test_a_budget_draws_ahead_only_on_its_first_rung(storage, tmp_path):
    rig = Rig(storage, tmp_path, budget={"epochs": 120}, trials={"parallel": 1})
    rig.reconcile()
    ahead = []
    while rig.busy[0] != "export":
        title = rig.busy[0]
        rig.observe(title, Observation("Running", is_ending=True))
        ahead += rig.busy[1:]
        rig.finish(title, score=0.5)
    assert ahead == [f"trial-{row.trial}" for row in rig.rows[1:-1]]
    assert rig.rows[-1].epochs > 50


def test_each_attempt_is_billed_at_its_own_share_of_the_gpu(make_rig):
    rig = make_rig(parallel=1, workers={"trialsPerGpu": 4})
    rig.wait(399)
    rig.store.write(f"{rig.attempt_of('trial-0')}/snapshot.safetensors", b"state")
    packed = Observation("Ended", PREEMPTED, ended_at=rig.now, neighbours=3, share=0.25)
    rig.observe("trial-0", packed)
    rig.wait(10)
    rig.finish("trial-0", seconds=10)
    row = rig.rows[0]
    assert (row.held_seconds, row.training_seconds) == pytest.approx((110, 110), abs=2)
