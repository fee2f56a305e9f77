"""How many nodes an attempt gets."""

import pytest

from boss_core.contract import Progress
from boss_operator.ledger.records import Fault
from boss_operator.reconcile.attempts.failures import (
    LONGEST_BACKOFF,
    MAX_INCOMPLETE_GROUPS,
    SHORTEST_PAUSE,
)
from boss_operator.reconcile.attempts.width import SECONDS_TO_START, TIME_TO_GET_SPARE_NODES
from boss_operator.runners import Observation

EVICTED = Fault.infrastructure("Evicted", "")
NO_NODE = Observation("Waiting", Fault.infrastructure("Unschedulable", ""))
HALF_PLACED = Observation("Ended", Fault.infrastructure("GroupIncomplete", ""))


def widths(rig):
    return [attempt.nodes for attempt in rig.reconciler.ledger.trials[0].attempts]


@pytest.fixture
def wide(make_rig):
    """A study whose trial would like eight nodes, and is about to start with them."""
    rig = make_rig(total=1, parallel=1)
    ledger = rig.reconciler.ledger
    ledger.save(ledger.trials[0].replace(max_nodes=8).with_attempt(epoch=1))
    rig.runner.attempts[rig.attempt_of("trial-0")] = Observation("Ended", EVICTED, rig.now)
    return rig


def test_only_trials_have_the_studys_nodes_and_each_node_is_charged(make_rig):
    rig = make_rig(total=1, parallel=1, trials={"nodes": 3}, gpus=2)
    rig.run_to_the_end()
    ledger = rig.reconciler.ledger
    assert (ledger.trials[0].attempt.own_gpus, ledger.export.attempt.own_gpus) == (6, 2)


def test_a_group_that_has_lost_a_pod_is_stopped_and_retried_once_the_first_has_saved(make_rig):
    rig = make_rig(total=1, parallel=1, trials={"nodes": 2})
    rig.reconcile()
    rig.runner.lingers = True
    rig.observe("trial-0", Observation("Stopping", EVICTED))
    assert widths(rig) == [2]
    rig.store.write(snapshot := f"{rig.attempt_of('trial-0')}/snapshot.safetensors", b"")
    rig.runner.attempts.clear()
    rig.reconcile()
    first, second = rig.reconciler.ledger.trials[0].attempts
    assert (first.fault, second.resumes, second.nodes) == (EVICTED, snapshot, 2)


@pytest.mark.parametrize(("trials", "phase"), [(2, "Running"), (1, "Blocked")])
def test_a_group_that_never_fits_blocks_the_study_only_if_none_runs(make_rig, trials, phase):
    rig = make_rig(total=trials, parallel=trials, trials={"nodes": 2})
    for _ in range(MAX_INCOMPLETE_GROUPS):
        rig.report("trial-0", [])
        rig.wait(LONGEST_BACKOFF.total_seconds())
        rig.observe(f"trial-{trials - 1}", HALF_PLACED)
    assert rig.status.phase == phase


def test_groups_of_different_trials_block_the_study_together_until_one_fits(make_rig):
    rig = make_rig(total=3, parallel=3, trials={"nodes": 2, "warmup": 3})
    rig.runner.attempts = dict.fromkeys(rig.runner.attempts, HALF_PLACED)
    assert rig.reconcile().condition("Blocked").reason == "GroupIncomplete"
    assert not rig.busy
    rig.wait(SHORTEST_PAUSE.total_seconds())
    assert len(rig.busy) == 1
    assert (rig.reconcile().phase, len(rig.busy)) == ("Running", 3)


def test_spare_nodes_that_do_not_come_are_halved_and_block_nothing(wide):
    wide.reconcile()
    wide.observe("trial-0", NO_NODE)
    assert widths(wide) == [None, 8]
    for _ in range(6):
        wide.runner.attempts = dict.fromkeys(wide.runner.attempts, NO_NODE)
        wide.seconds += TIME_TO_GET_SPARE_NODES.total_seconds()
        assert wide.reconcile().phase != "Blocked"
    assert widths(wide) == [None, 8, 4, 2, None]


def test_spare_nodes_whose_pods_do_not_start_are_given_back(wide):
    wide.reconcile()
    wide.observe("trial-0", Observation("Waiting"))
    wide.wait(TIME_TO_GET_SPARE_NODES.total_seconds())
    assert widths(wide) == [None, 8]
    wide.wait(SECONDS_TO_START)
    assert widths(wide) == [None, 8, None]


def test_a_limit_on_spare_nodes_blocks_nothing(wide):
    wide.runner.refusal = Fault.configuration("GpuLimitTooLow", "")
    assert wide.reconcile().phase != "Blocked"
    wide.runner.refusal = None
    wide.reconcile()
    assert widths(wide) == [None, 8, 4]


@pytest.mark.parametrize("how", ["crash", "PeerLost", "OutOfMemory", "Diverged"])
def test_a_trial_that_fails_on_spare_nodes_goes_on_without_them_and_is_not_blamed(wide, how):
    wide.reconcile()
    wide.report("trial-0", [0.5])
    if how == "crash":
        wide.exit("trial-0", 1)
    elif how == "PeerLost":
        wide.observe("trial-0", Observation("Ended", Fault.infrastructure(how, "")))
    else:
        wide.finish("trial-0", outcome=how)
    assert widths(wide) == [None, 8, None]
    assert wide.reconciler.ledger.trials[0].attempts[1].fault.cause == "Infrastructure"


@pytest.mark.parametrize(("epochs", "expected"), [(2, [None, 8, None]), (30, [None, 8])])
def test_spare_nodes_that_are_no_faster_are_given_back(wide, epochs, expected):
    ledger = wide.reconciler.ledger
    ledger.save(ledger.trials[0].replace(max_epoch_seconds=20))
    wide.reconcile()
    wide.observe("trial-0", Observation("Running", started_at=wide.now))
    progress = Progress(beat=1, epoch=epochs).to_bytes()
    wide.store.write(f"{wide.attempt_of('trial-0')}/progress.json", progress)
    wide.wait(600)
    wide.reconcile()
    assert widths(wide) == expected
