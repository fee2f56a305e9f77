"""A rule that a later release adds must not make a stored study unreadable."""

import pytest
from pydantic import ValidationError

from boss_cli.report import render
from boss_core.api.bossstudy import BossStudySpec
from boss_core.contract import ASSIGNMENT_FILE
from boss_core.documents import Rule
from boss_core.programs.recipe.training import Training
from boss_core.programs.registry import read_assignment
from tests.builders import written_spec

NEW_RULE = Rule("epochs", "must be below 100", "self.epochs < 100", lambda t: t.epochs < 100)


def test_a_study_that_a_new_rule_would_refuse_still_opens_goes_on_and_reports(rig, monkeypatch):
    rig.finish("trial-0")
    stored = rig.reconciler.ledger.spec.written.to_dict()
    monkeypatch.setattr(Training, "rules", (NEW_RULE,))
    with pytest.raises(ValidationError, match="must be below 100"):
        written_spec(training={"epochs": 164})

    # As the operator reads a resource that the API server admitted earlier.
    monkeypatch.setattr(
        "tests.operator.rig.written_spec", lambda **_: BossStudySpec.model_validate(stored)
    )
    rig.restart()
    assert rig.run_to_the_end().trials.succeeded == 6
    assignment = rig.store.read(f"{rig.rows[0].key}/{ASSIGNMENT_FILE}", limit=10**6)
    assert read_assignment(assignment).training.epochs == 164
    assert "Finished" in render("study", rig.store)
