"""Data is decoded once, by a Job of its own, before any trial."""

import pytest

from boss_core.contract import EXIT_MISCONFIGURED
from boss_core.documents import digest_of


@pytest.fixture
def rig(make_rig):
    return make_rig(total=3, dataset={"uri": "s3://scans/chest"})


def test_trials_wait_for_the_preparation_and_all_read_its_copy(rig):
    key = f"{rig.attempt_of('data')}/data.json"
    assert (rig.busy, rig.reconcile().stage, rig.rows) == (["data"], "Preparation", [])
    assert rig.phase_reason == ("Running", "Preparing")
    rig.restart()
    assert rig.finish("data").stage == "Warmup"
    rig.restart()
    assert rig.run_to_the_end().phase == "Succeeded"
    readers = [work for work in rig.reconciler.ledger.works if work.stage != "Preparation"]
    assert [work.assignment.data.key for work in readers] == [key] * 4
    assert sum(started.startswith("data/") for started in rig.runner.started) == 1


def test_a_search_prepares_its_data_too(make_search):
    search = make_search(dataset={"name": "cifar10"})
    assert (search.reconcile().stage, search.busy) == ("Preparation", ["data"])
    assert search.run_to_the_end().phase == "Succeeded"


def test_bad_data_blocks_the_study_before_any_trial_and_it_goes_on_once_fixed(rig):
    status = rig.exit("data", EXIT_MISCONFIGURED, "a.png is not a readable image.")
    assert "a.png" in status.condition("Blocked").message
    assert (rig.busy, rig.rows) == ([], [])
    rig.wait(60)
    rig.finish("data")
    assert (rig.busy, rig.reconcile().phase) == (["trial-0", "trial-1"], "Running")


def test_a_copy_that_is_not_the_one_reported_is_made_again(rig):
    rig.finish("data", data=digest_of(b"something else"))
    assert (rig.busy, rig.notices[0].reason) == (["data"], "InvalidResult")


def test_other_data_is_prepared_anew_and_the_old_copy_goes_after_the_grace_period(rig):
    rig.cleanup_grace = 600
    rig.restart()
    shards = []
    for uri in ("s3://scans/other", None):
        shards.append(f"{rig.attempt_of('data')}/train-0.bin")
        rig.store.write(shards[-1], b"pixels")
        rig.finish("data")
        if uri:
            rig.spec["dataset"] = {"uri": uri}
            rig.reconcile()
            assert rig.busy == ["data"]
    assert rig.run_to_the_end().trials.succeeded == 3
    folder = shards[1].rpartition("/")[0]
    assert all(
        work.assignment.data.key.startswith(folder) for work in rig.reconciler.ledger.trials
    )
    assert [rig.store.has(shard) for shard in shards] == [True, True]
    rig.wait(601)
    assert [rig.store.has(shard) for shard in shards] == [False, True]


def test_a_change_in_the_data_is_shown_for_as_long_as_trainers_find_it(rig):
    rig.finish("data")
    assert (
        rig.finish("trial-0", dataChanged="2 files were added.").data_changed
        == "2 files were added."
    )
    assert [notice.reason for notice in rig.notices] == ["DataChanged"]
    assert rig.run_to_the_end().data_changed is None
