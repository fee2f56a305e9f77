"""Ledgers that lack fields which are written now. All but one predate the first release.

They have no real weights, so the rig stands in for the command and the trainer.
"""

import contextlib
import hashlib
import sqlite3
from pathlib import Path

import optuna
import pytest

from tests.operator.rig import Rig
from tests.released.using import read_json

EARLIER = Path(__file__).with_name("earlier")
SEARCH = {
    "kind": "AugSearch",
    "runs": 1,
    "subPolicies": 1,
    "trials": {"perRun": 2, "parallel": 1},
    "confirmation": {"leaders": 2, "seeds": 1},
    "comparison": {"seeds": 1},
}
STUDY_WITH_POLICY = {
    "trials": {"total": 1},
    "training": {"augmentation": {"policy": {"augSearch": "search"}}},
}


def restored(dump, folder):
    with contextlib.closing(sqlite3.connect(folder / "ledger.db")) as database:
        database.executescript((EARLIER / dump).read_text())
    return optuna.storages.RDBStorage(f"sqlite:///{folder}/ledger.db")


def digest_of(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def shows_the_rows_of(rig, table):
    stored = read_json(EARLIER / table)["trials"]
    return all(
        old.items() <= new.to_dict().items() for old, new in zip(stored, rig.rows, strict=True)
    )


@pytest.fixture
def rig(tmp_path):
    """Four trials, of which one was interrupted and one diverged, and their export."""
    storage = restored("ledger.sql", tmp_path)
    rig = Rig(storage, tmp_path, trials={"total": 4, "warmup": 2, "parallel": 1})
    rig.reconcile()
    return rig


def test_a_finished_study_opens_whole_and_can_be_extended(rig):
    assert (rig.status.phase, rig.status.best.test_score) == ("Succeeded", 0.8)
    assert shows_the_rows_of(rig, "trials.json")
    assert rig.runner.started == []
    rig.spec["trials"]["total"] = 5
    assert rig.run_to_the_end().trials.succeeded == 4


def test_an_old_studys_assignments_are_still_written_as_its_pinned_trainer_knows_them(rig):
    works = rig.reconciler.ledger.works
    assert len(works) == 5
    assert all(digest_of(work.assignment.to_bytes()) == work.attempt.assignment for work in works)


def test_a_finished_search_and_the_study_that_took_its_policy_open_whole(tmp_path):
    policy_file = (EARLIER / "policy.json").read_bytes()
    storage = restored("search-ledger.sql", tmp_path)
    search = Rig(storage, tmp_path, key="team/search", **SEARCH)
    study = Rig(storage, tmp_path, **STUDY_WITH_POLICY)
    assert (search.reconcile().phase, study.reconcile().phase) == ("Succeeded", "Succeeded")
    assert shows_the_rows_of(search, "search-trials.json")
    sub_policies = read_json(EARLIER / "policy.json")["subPolicies"]
    assert search.status.policy.to_dict()["subPolicies"] == sub_policies
    assert search.status.policy.digest == study.status.policy.digest == digest_of(policy_file)
    works = search.reconciler.ledger.works + study.reconciler.ledger.works
    assert all(digest_of(work.assignment.to_bytes()) == work.attempt.assignment for work in works)


def test_a_budget_that_7d1a385_left_in_the_middle_of_its_ladder_is_spent_to_the_end(tmp_path):
    """Six trials have ended without a stored curve, and two were running."""
    storage = restored("budget-ledger.sql", tmp_path)
    rig = Rig(storage, tmp_path, budget={"epochs": 120}, trials={"parallel": 2})
    status = rig.run_to_the_end(lambda work: {"score": work.assignment.training.epochs})
    assert (status.phase, status.budget.left) == ("Succeeded", 0)
    assert rig.reconciler.ledger.export.assignment.refit is None  # its pinned trainer has none
    assert {row.state for row in rig.rows} == {"Succeeded"}
    assert [row.attempts for row in rig.rows[5:9]] == [1, 2, 2, 1]
    assert rig.rows[status.best.trial].epochs > 50
