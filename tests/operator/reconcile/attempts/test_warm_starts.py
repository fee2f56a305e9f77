"""A study whose warm starts fail goes on from scratch, and says why."""

import pytest

from tests.operator.rig import Rig

ERROR = "KeyError: 'state_dict'"


def run(rig, fail):
    """`fail` ends a warm start, and returns whether it has."""
    for _ in range(100):
        assert rig.reconcile().phase != "Blocked"
        if rig.status.finished:
            return rig.status
        work = rig.reconciler.ledger.active()[0]
        if work.stage == "Export" or not (work.assignment.inputs and fail(rig, work)):
            rig.finish(work.title, score=0.5)
    raise AssertionError(rig.status)


def crash(rig, work):
    return rig.exit(work.title, 1, ERROR)


def give_up(rig, work):
    return rig.finish(work.title, outcome="Failed", message=ERROR)


def diverge(rig, work):
    return rig.finish(work.title, outcome="Diverged", message=ERROR)


@pytest.mark.parametrize(
    ("fail", "plan", "lost"),
    [
        (crash, {"trials": {"total": 3, "warmup": 2, "parallel": 1}}, 1),
        (crash, {"trials": {"total": 8, "warmup": 2, "parallel": 1}}, 2),
        (crash, {"trials": {"total": 16, "warmup": 4, "parallel": 4}}, 5),
        (crash, {"budget": {"epochs": 200}, "trials": {"parallel": 1}}, 2),
        (give_up, {"trials": {"total": 8, "warmup": 2, "parallel": 1}}, 2),
        (diverge, {"trials": {"total": 14, "warmup": 2, "parallel": 1}}, 10),
    ],
)
def test_the_rest_start_from_scratch_and_the_status_has_the_cause(
    storage, tmp_path, fail, plan, lost
):
    rig = Rig(storage, tmp_path, **plan)
    status = run(rig, fail)
    assert rig.phase_reason == ("Succeeded", "WarmStartsFailed")
    assert len(rig.rows) - status.trials.succeeded == lost
    [warning] = status.warnings
    for message in (warning.message, status.condition("Finished").message):
        assert "No warm start has worked" in message
        assert ERROR in message


def test_warm_starts_go_on_once_one_has_worked(make_rig):
    rig = make_rig(total=8, parallel=1)
    status = run(rig, lambda rig, w: w.trial < 4 and len(w.attempts) == 1 and crash(rig, w))
    assert (rig.phase_reason, status.warnings) == (("Succeeded", "Exported"), None)
    assert [row.student is None for row in rig.rows[2:]] == [False, False, True, *[False] * 3]


def test_a_trainer_that_breaks_after_the_warm_up_still_blocks_the_study(make_rig):
    rig = make_rig(total=8, parallel=1)
    rig.finish("trial-0")
    rig.finish("trial-1")
    for _ in range(3):
        rig.exit(*rig.busy, 1)
    assert (rig.phase_reason, rig.status.trials.failed) == (("Blocked", "TrainerCrashed"), 0)


def test_a_study_that_cannot_load_the_earlier_pool_starts_from_scratch(make_rig):
    make_rig(total=2, key="team/old").run_to_the_end()
    rig = make_rig(total=5, parallel=1, continueFrom={"study": "old"}, trials={"warmup": 5})
    assert run(rig, crash).trials.succeeded == 3
    assert rig.phase_reason == ("Succeeded", "WarmStartsFailed")
