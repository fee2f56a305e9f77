from types import SimpleNamespace

import numpy as np
import pytest
import torch

from boss_trainer.feeds.datasets import DatasetFeed
from boss_trainer.tasks.classification import baselines


def aucs(scores, is_positive):
    """Return the AUC of each row of scores."""
    positives, negatives = scores[:, is_positive], scores[:, ~is_positive]
    return (positives[:, :, None] > negatives[:, None, :]).mean((1, 2))


def test_a_trial_reports_the_error_of_its_accuracy(attempt):
    result = attempt(dataset={"name": "digits", "trainSamples": 100, "validation": 200}).result
    draws = np.random.default_rng(0).binomial(200, result.score, 10_000) / 200
    assert result.score_error == pytest.approx(draws.std(), rel=0.05)


def test_the_error_of_an_auc_is_its_spread_over_new_splits():
    random, labels = np.random.default_rng(0), np.arange(150) >= 120
    areas = aucs(random.exponential(1 + 3 * labels, size=(300, 150)), labels)
    feed = SimpleNamespace(labels=lambda: torch.from_numpy(labels))
    assert baselines.standard_error("auc", 0.8, feed) == pytest.approx(np.std(areas), rel=0.12)


def test_the_error_of_an_auc_over_several_classes_is_its_spread_too():
    random, labels = np.random.default_rng(0), np.arange(150) % 3
    guesses = random.dirichlet([1, 1, 1], size=(200, 150))
    areas = np.mean([aucs(guesses[..., c], labels == c) for c in range(3)], 0)
    feed = SimpleNamespace(labels=lambda: torch.from_numpy(labels))
    assert baselines.standard_error("auc", 0.5, feed) == pytest.approx(np.std(areas), rel=0.25)


def test_an_auc_on_a_dataset_without_targets_has_no_error():
    dataset = torch.utils.data.TensorDataset(torch.ones(4), torch.arange(4) % 2)
    feed = DatasetFeed(dataset, torch.arange(4), torch.device("cpu"))
    assert baselines.standard_error("auc", 0.8, feed) is None
