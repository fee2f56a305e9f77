import json

import pytest
from pydantic import ValidationError

from boss_core import migrations
from boss_operator.ledger.records import Trial
from tests.builders import NOON, frozen_spec, suggest


@pytest.fixture
def stored():
    trial = suggest(frozen_spec(), [])
    return trial.with_new_attempt("sha256:" + "0" * 64, NOON).to_dict()


def test_an_old_trial_is_upgraded_once_and_its_stored_form_is_left_alone(stored):
    stored["outcome"] = {"state": "Succeeded", "warning": "It ignores {lr}."}
    stored["attempts"][0] |= {"seconds": 10, "gpus": 2}
    text = json.dumps(stored)
    trial = migrations.load(Trial, stored)
    assert [(w.reason, w.message) for w in trial.outcome.warnings] == [
        ("CheckScript", "It ignores {lr}.")
    ]
    assert trial.attempt.held_seconds == 20
    assert json.dumps(stored) == text
    assert migrations.load(Trial, text.encode()) == trial
    assert migrations.load(Trial, trial.to_dict()) == trial


@pytest.mark.parametrize("damage", [{"attempts": 3}, {"outcome": "fine"}, {"attempts": [[]]}])
def test_a_damaged_document_is_reported_by_its_field_and_not_by_a_step(stored, damage):
    with pytest.raises(ValidationError, match=next(iter(damage))):
        migrations.load(Trial, stored | damage)
