import dataclasses

import numpy as np
import pytest
import torch
from scipy.special import softmax
from scipy.stats import entropy

from boss_core.programs.recipe.training import Augmentation
from boss_trainer.tasks.semi_supervised.task import SemiSupervised
from tests.trainer.feeding import feed_of

CLASSES = 4


def lesson_of(labels, epoch=1, starts_trained=False, balance=False, share=None):
    """Image n has the level n. The student guesses class 3, from what it was shown."""
    torch.manual_seed(0)
    images = np.arange(len(labels), dtype=np.uint8).reshape(-1, 1, 1, 1).repeat(4, 1).repeat(4, 2)
    feed = feed_of(images, Augmentation(cutout=2), normalised=False)
    feed.labels().copy_(torch.tensor(labels))
    shown = []

    def predict(plain):
        [(inputs, targets)] = plain.batches([torch.arange(len(plain))])
        shown.append(inputs)
        return [(torch.tensor([0.1, 0.1, 0.1, 0.7]).log().expand(len(plain), -1), targets)]

    task = SemiSupervised("accuracy", CLASSES, share, starts_trained=starts_trained)
    lesson = task.feed_for_epoch(feed, epoch, predict)
    return lesson, lesson.order(balance), shown


def test_the_loss_is_soft_cross_entropy_with_both_regularisers():
    random = np.random.default_rng(0)
    logits, q = 3 * random.normal(size=(6, CLASSES)), random.dirichlet([1] * CLASSES, 6)
    p = softmax(logits, axis=1)
    expected = (
        -(q * np.log(p)).sum(1).mean()
        - 0.8 * np.log(p.mean(0)).sum() / CLASSES
        + 0.4 * entropy(p, axis=1).mean()
    )
    targets = torch.tensor(q), torch.full([CLASSES], 1 / CLASSES)
    loss = SemiSupervised("accuracy", CLASSES, None, starts_trained=False).loss(
        torch.tensor(logits), targets
    )
    assert loss.item() == pytest.approx(expected)


def test_an_epoch_is_one_pass_over_the_unlabelled_with_16_labelled_in_every_100():
    _, order, _ = lesson_of([0, 1, 2, 3] * 2 + [-1] * 168)
    assert sorted(order[order >= 8].tolist()) == list(range(8, 176))
    assert (order < 8).view(-1, 25).sum(1).tolist() == [4] * 8
    assert order[order < 8].bincount().tolist() == [4] * 8


def test_a_larger_labelled_share_makes_a_longer_epoch():
    _, order, _ = lesson_of([0, 1, 2, 3] * 2 + [-1] * 168, share=0.5)
    assert (order < 8).view(-1, 2).sum(1).tolist() == [1] * 168


def test_a_trial_takes_the_labelled_share_from_its_spec(attempt, monkeypatch):
    network, trained_on = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(64, 10)), []
    network.register_forward_hook(
        lambda _, __, out: trained_on.append(len(out) * out.requires_grad)
    )
    monkeypatch.setattr("boss_trainer.models.networks.build", lambda *_, **__: network)
    dataset = {"name": "digits", "trainSamples": 400, "labeledSamples": 100}
    training = {"epochs": 1, "labeledShare": 0.75}
    attempt({"batchSize": 100}, task="SemiSupervised", dataset=dataset, training=training)
    assert sum(trained_on) == 300 / (1 - 0.75)


def test_a_trial_leaves_batch_norm_with_the_statistics_of_unmixed_images(attempt, monkeypatch):
    network = torch.nn.Sequential(
        torch.nn.BatchNorm2d(1), torch.nn.Flatten(), torch.nn.Linear(64, 10)
    )
    monkeypatch.setattr("boss_trainer.models.networks.build", lambda *_, **__: network)
    dataset = {"name": "digits", "labeledSamples": 50}
    finished = attempt({"batchSize": 32}, task="SemiSupervised", dataset=dataset)
    # Normalised digits have a variance of 1, and mixed ones of about 0.85.
    assert finished.weights["0.running_var"].item() == pytest.approx(1, abs=0.03)


def test_where_labels_are_plenty_each_image_comes_once():
    _, order, _ = lesson_of([0, 1] * 10 + [-1] * 5)
    assert sorted(order.tolist()) == list(range(25))


def test_balancing_draws_the_labelled_classes_equally_often():
    labels = [0] * 7 + [1] + [-1] * 168
    _, order, _ = lesson_of(labels, balance=True)
    assert (torch.tensor(labels)[order] + 1).bincount().tolist() == [168, 16, 16]


@pytest.mark.parametrize("starts_trained", [False, True])
def test_only_a_fresh_student_starts_with_an_epoch_of_labelled_images(starts_trained):
    _, order, shown = lesson_of([0, 1] + [-1] * 42, epoch=0, starts_trained=starts_trained)
    assert len(order) == 50
    assert bool((order >= 2).any()) == bool(shown) == starts_trained


def test_guesses_are_made_on_plain_images_and_mixed_as_the_images_are():
    labels = [0, 0, 0, 1] + [-1] * 16
    lesson, _, [shown] = lesson_of(labels)
    assert shown.flatten(1).min(1).values.tolist() == pytest.approx(range(20))

    lesson = dataclasses.replace(lesson, images=lesson.images.unaugmented())
    [(inputs, (targets, prior))] = lesson.batches([torch.tensor([0, 10] * 8)])
    of_the_guess = inputs[:, 0, 0, 0, None] / 10
    expected = torch.eye(4)[0].lerp(torch.tensor([0.1, 0.1, 0.1, 0.7]), of_the_guess)
    torch.testing.assert_close(targets, expected)
    assert len(of_the_guess.round(decimals=4).unique()) == 4  # unmixed, or with one share
    assert prior.tolist() == [0.75, 0.25, 0, 0]
