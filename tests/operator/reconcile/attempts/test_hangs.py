"""How much GPU time trials that hang can cost."""

import pytest

from boss_core.contract import EXIT_STALLED
from boss_operator.runners import PAST_DEADLINE, Observation

SCRIPT = {"command": ["train"]}
NO_CHECKPOINT = {"checkpoint": None, "weights": None}
A_WEEK = 7 * 24 * 3600


def advance(rig, title):
    """Have the attempt report one more epoch than any earlier one, and save a snapshot."""
    rig.report(title, [0.5] * len(rig.runner.started))
    rig.store.write(f"{rig.attempt_of(title)}/snapshot.safetensors", b"state")


def reach_the_deadline(rig, title):
    rig.reconcile()
    return rig.observe(title, Observation("Ended", PAST_DEADLINE, rig.now, rig.now))


@pytest.mark.parametrize("parallel", [1, 4])
def test_a_study_whose_script_always_hangs_stops_trying_until_it_is_edited(make_rig, parallel):
    rig = make_rig(script=SCRIPT, total=50, parallel=parallel)
    for _ in range(12):
        for title in rig.busy:
            advance(rig, title)
            rig.exit(title, EXIT_STALLED, "It printed nothing.")
        rig.seconds += 3600 * 2 ** len(rig.runner.started)
        rig.reconcile()
    assert (rig.phase_reason, len(rig.runner.started)) == (("Blocked", "Stalled"), parallel + 5)
    assert "It printed nothing." in rig.status.condition("Blocked").message
    rig.spec["script"] = {"command": ["fixed"]}
    rig.reconcile()
    assert len(rig.busy) == parallel


def test_a_trial_that_always_hangs_fails_after_three_attempts(make_rig):
    rig = make_rig(script=SCRIPT, parallel=1)
    while rig.busy:
        if (title := rig.busy[0]) == "trial-1":
            advance(rig, title)
            rig.exit(title, EXIT_STALLED, "It printed nothing.")
        else:
            rig.finish(title, score=0.5, **NO_CHECKPOINT)
    row = rig.rows[1]
    assert (row.state, row.attempts, row.message) == ("Failed", 3, "It printed nothing.")
    assert rig.status.phase == "Succeeded"


def test_a_deadline_with_no_progress_ends_the_trial_and_blocks_a_study_with_no_success(make_rig):
    rig = make_rig(parallel=1)
    reach_the_deadline(rig, "trial-0")
    rig.wait(A_WEEK)
    assert (rig.phase_reason, rig.busy) == (("Blocked", "DeadlineExceeded"), [])
    assert [(row.state, row.attempts) for row in rig.rows] == [("Pruned", 1)]
    rig.spec["trials"]["timeoutSeconds"] = A_WEEK
    assert rig.run_to_the_end().trials.succeeded == 5


def test_after_a_success_three_such_trials_block_the_study(make_rig):
    rig = make_rig(parallel=1)
    rig.finish("trial-0")
    while rig.busy:
        reach_the_deadline(rig, rig.busy[0])
    assert (rig.phase_reason, rig.status.trials.pruned) == (("Blocked", "DeadlineExceeded"), 3)


@pytest.mark.parametrize(("program", "attempts"), [({}, 6), ({"script": SCRIPT}, 3)])
def test_a_trial_that_advances_outlives_its_deadline(make_rig, program, attempts):
    rig = make_rig(parallel=1, **program)
    for _ in range(5):
        if rig.busy:
            advance(rig, "trial-0")
            reach_the_deadline(rig, "trial-0")
    assert [row.attempts for row in rig.rows] == [attempts]


def test_a_preparation_that_reaches_its_deadline_is_not_repeated(make_rig):
    rig = make_rig(dataset={"name": "mnist"})
    reach_the_deadline(rig, rig.busy[0])
    rig.wait(A_WEEK)
    assert (rig.phase_reason, rig.busy) == (("Blocked", "DeadlineExceeded"), [])


def test_the_time_of_a_trial_that_the_studys_deadline_stopped_counts_as_training(make_rig):
    rig = make_rig(parallel=1, activeDeadlineSeconds=100)
    rig.wait(100)
    assert rig.rows[0].seconds == pytest.approx(100, abs=3)


def test_a_script_that_always_crashes_fails_although_each_attempt_seems_to_advance(make_rig):
    rig = make_rig(script=SCRIPT, total=20, parallel=1)
    while rig.busy and len(rig.runner.started) < 50:
        if (title := rig.busy[0]) == "trial-1":
            advance(rig, title)
            rig.exit(title, 1, "KeyError")
        else:
            rig.finish(title, score=0.5, **NO_CHECKPOINT)
    assert (rig.rows[1].state, rig.rows[1].attempts) == ("Failed", 10)
