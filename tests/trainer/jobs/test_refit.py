"""The export trains its winner on the validation images too, and its scores stay true."""

import json

import numpy as np
import pytest
import torch

from boss_core.documents import digest_of
from boss_core.programs.registry import read_assignment
from boss_trainer.data import JoinedSplit, SplitInMemory, open_data
from boss_trainer.exported import load
from boss_trainer.jobs import refit
from boss_trainer.training.learner import Learner

REFIT = {"epochs": 3, "regularizers": {"labelSmoothing": 0.01}}
DIGITS = {"name": "digits", "trainSamples": 130, "validation": 100}


def card_of(export):
    return json.loads(export.read("model.json"))


def test_the_test_score_is_that_of_the_refitted_model_and_the_other_is_the_trials(attempt):
    fields = {"dataset": DIGITS | {"test": 100}, "metric": {"name": "loss"}}
    winner = attempt(**fields).checkpoint
    export = attempt(**fields, winner=winner, refit=REFIT)
    card = card_of(export)
    assert card["weights"] == export.result.weights != winner.digest
    assert digest_of(export.store.read(winner.key, limit=2**30)) == winner.digest
    assert (card["score"], card["trainedOnValidation"]) == (winner.score, True)
    assert "3 more epochs, on the validation images too" in export.result.message

    test = open_data(read_assignment(export.read("assignment.json")), None, int).test()
    images = torch.from_numpy(next(test.chunks())).movedim(-1, 1) / 255
    logits = load(export.store.path_of(export.key))(images)
    loss = torch.nn.functional.cross_entropy(logits, torch.from_numpy(test.labels))
    assert export.result.score == card["testScore"] == pytest.approx(loss.item(), rel=1e-4)


def test_it_learns_from_both_splits_at_the_cost_of_one_and_never_from_the_test_split(
    attempt, monkeypatch
):
    fields, seen, forward = {"dataset": DIGITS | {"test": 100}}, [], Learner.forward
    winner = attempt(**fields).checkpoint
    monkeypatch.setattr(
        Learner, "forward", lambda self, x, y: seen.extend(x.flatten(1)) or forward(self, x, y)
    )
    export = attempt(**fields, winner=winner, refit=REFIT)
    data = open_data(read_assignment(export.read("assignment.json")), None, int)
    [mean], [std] = data.preprocessing.mean, data.preprocessing.std
    pixels = ((torch.stack(seen) * std + mean) * 255).round().byte().numpy()
    learnt = {image.tobytes() for image in pixels}
    train, validation, test = (
        {image.tobytes() for image in next(split().chunks())}
        for split in (data.train, data.validation, data.test)
    )
    assert len(seen) == 3 * 130
    assert learnt <= train | validation
    assert len(learnt & validation) > 80
    assert not learnt & test


def test_without_a_test_split_the_report_is_of_the_network_that_validation_chose(attempt):
    dataset = DIGITS | {"test": 0}
    winner = attempt(dataset=dataset).checkpoint
    export = attempt(dataset=dataset, winner=winner, refit=REFIT)
    assert card_of(export)["trainedOnValidation"]
    assert json.loads(export.read("confusion.json"))["correct"] == round(100 * winner.score)


@pytest.mark.parametrize("rate", [30, 1e30])
def test_a_refit_that_ruins_the_winner_is_dropped(attempt, monkeypatch, rate):
    winner = attempt().checkpoint
    monkeypatch.setattr(refit, "_RATE", rate)
    export = attempt(winner=winner, refit={"epochs": 1})
    assert export.result.weights == winner.digest
    assert "trainedOnValidation" not in card_of(export)
    assert export.result.message.startswith("It is exported as it was")


def test_a_joined_split_that_is_streamed_gives_each_image_with_its_label():
    first, second = (
        SplitInMemory(n.astype(np.uint8).reshape(-1, 1, 1, 1), n)
        for n in (np.arange(3), np.arange(3, 5))
    )
    both = JoinedSplit(first, second)
    for rows in np.array([4, 0, 3, 2, 4]), np.array([1, 0]):
        assert [*both.take(rows).ravel()] == [*both.labels[rows]] == [*rows]
