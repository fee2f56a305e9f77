"""BOSS itself, observed from outside while a whole assignment runs."""

import numpy as np
import pytest
import torch
from scipy.special import log_softmax

from boss_trainer.tasks.classification.task import Classification


def same(one, other):
    return one.keys() == other.keys() and all(torch.equal(one[name], other[name]) for name in one)


def state_of(model):
    return {name: tensor.clone() for name, tensor in model.state_dict().items()}


@pytest.fixture
def parents(attempt):
    return attempt(seed=1), attempt(seed=2)


@pytest.fixture
def distil(attempt, parents, monkeypatch):
    """Returns the finished attempt, and each training step of the student and the teacher."""
    calls, labels = [], []
    loss = Classification.loss

    def record_labels(task, outputs, targets):
        labels.append(targets)
        return loss(task, outputs, targets)

    def before(model, _):
        if hasattr(model, "head"):
            calls.append({"model": model, "state": state_of(model), "training": model.training})

    def after(model, inputs, logits):
        if hasattr(model, "head"):
            calls[-1] |= {"images": inputs[0], "logits": logits.detach()}

    def run(alpha):
        monkeypatch.setattr(Classification, "loss", record_labels)
        with (
            torch.nn.modules.module.register_module_forward_pre_hook(before),
            torch.nn.modules.module.register_module_forward_hook(after),
        ):
            child = attempt(
                {"alpha": alpha},
                student=parents[0].checkpoint,
                teacher=parents[1].checkpoint,
                training={"epochs": 1, "augmentation": {"cropPadding": 1, "cutout": 2}},
            )
        student = [call for call in calls if call["training"]]
        teacher = [call for call in calls if call["model"] is not student[0]["model"]]
        assert len(student) == len(teacher) == len(labels) == 3
        return child, student, teacher, labels

    return run


def test_a_students_first_weights_are_its_parents(distil, parents):
    child, student, _, _ = distil(alpha=0.5)
    assert same(student[0]["state"], parents[0].weights)
    assert not same(child.weights, parents[0].weights)


def test_the_teacher_never_changes_and_sees_the_students_very_batches(distil, parents):
    _, student, teacher, _ = distil(alpha=0.5)
    assert all(same(step["state"], parents[1].weights) for step in teacher)
    assert same(teacher[-1]["model"].state_dict(), parents[1].weights)
    assert all(
        torch.equal(s["images"], t["images"]) for s, t in zip(student, teacher, strict=True)
    )


@pytest.mark.parametrize("alpha", [0, 0.3])
def test_the_loss_is_alpha_times_cross_entropy_plus_the_rest_times_mse(distil, alpha):
    child, student, teacher, labels = distil(alpha)
    losses = []
    for ours, theirs, truth in zip(student, teacher, labels, strict=True):
        z_student, z_teacher = ours["logits"].double().numpy(), theirs["logits"].double().numpy()
        batch, classes = z_student.shape
        cross_entropy = -log_softmax(z_student, axis=1)[range(batch), truth].sum() / batch
        mse = ((z_student - z_teacher) ** 2).sum() / (batch * classes)
        losses.append(alpha * cross_entropy + (1 - alpha) * mse)
    assert child.result.epochs[0].loss == pytest.approx(np.mean(losses), rel=1e-5)


def test_the_seed_decides_the_weights(attempt, parents):
    assert same(attempt(seed=1).weights, parents[0].weights)
    assert not same(parents[1].weights, parents[0].weights)
