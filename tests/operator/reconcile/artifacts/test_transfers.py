"""Checkpoints that are too large to hash or copy within a pass."""

import threading

import pytest

from boss_operator.reconcile.artifacts import transfers
from tests.stand_in_trainer import publish


@pytest.fixture
def large(monkeypatch):
    """Makes every file large for a rig. Returns a function that waits until it is woken."""
    monkeypatch.setattr(transfers, "LARGE_BYTES", 0)
    woken = threading.Semaphore(0)

    def enlarge(rig):
        rig.wake = woken.release
        rig.restart()
        return lambda: woken.acquire(timeout=30) and rig.reconcile()

    return enlarge


@pytest.mark.parametrize("is_intact", [True, False])
def test_a_trial_gets_its_score_only_once_its_checkpoint_is_hashed(make_rig, large, is_intact):
    rig = make_rig(total=2)
    once_woken = large(rig)
    rig.finish("trial-0", **{} if is_intact else {"weights": f"sha256:{'0' * 64}"})
    assert rig.reconciler.ledger.trials[0].is_active
    once_woken()
    trial = rig.reconciler.ledger.trials[0]
    assert trial.succeeded == is_intact
    assert is_intact or "does not have the digest" in trial.attempts[0].fault.message


def test_a_partial_result_is_neither_passed_over_nor_deleted_while_it_is_hashed(make_rig, large):
    rig = make_rig(total=1)
    once_woken, key = large(rig), rig.attempt_of("trial-0")
    publish(rig.store, key, "partial.json")
    rig.exit("trial-0", 75)
    once_woken()
    [trial] = rig.reconciler.ledger.trials
    assert (trial.partial_result.attempt, len(trial.attempts)) == (key, 2)
    assert rig.store.has(f"{key}/model.safetensors")


def test_a_study_waits_while_the_checkpoints_that_it_continues_from_are_copied(make_rig, large):
    make_rig(total=1, key="team/old").run_to_the_end()
    new = make_rig(continueFrom={"study": "not-yet"})
    once_woken, new.spec["continueFrom"] = large(new), {"study": "old"}
    new.reconcile()
    assert new.phase_reason == ("Pending", "WaitingForStudy")
    once_woken()  # by the copy
    once_woken()  # by its digest
    assert new.reconciler.ledger.trials[0].assignment.student.key.startswith("inherited/")
