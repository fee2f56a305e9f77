"""The distillation losses, against NumPy. test_method.py has the mean squared error."""

import numpy as np
import pytest
import torch
from scipy.special import softmax
from scipy.stats import entropy

from boss_core.api.distillation import DistillationLoss
from boss_trainer.models import build_model
from boss_trainer.tasks.classification.task import Classification
from boss_trainer.training.distill import Activations, ensemble, imitation
from boss_trainer.training.learner import Learner, Teacher
from boss_trainer.training.optimization import Optimizer
from boss_trial.errors import MisconfiguredError

TASK = Classification("accuracy")


def response(seed, *shapes):
    generator = torch.Generator().manual_seed(seed)
    logits, *maps = (3 * torch.randn(shape, generator=generator) for shape in [(4, 7), *shapes])
    return Activations(logits, maps)


def built(ours, theirs, **settings):
    return imitation(DistillationLoss(**settings), TASK, ours, theirs)


@pytest.mark.parametrize(("settings", "t"), [({}, 4), ({"temperature": 1.5}, 1.5)])
def test_kl_is_from_the_teacher_to_the_student_times_the_squared_temperature(settings, t):
    ours, theirs = response(0), response(1)
    q, p = (softmax(r.outputs.numpy() / t, axis=1) for r in (ours, theirs))
    loss = built(ours, theirs, name="kl", **settings)(ours, theirs)
    assert loss.item() == pytest.approx(t * t * entropy(p, q, axis=1).mean(), rel=1e-5)


def test_several_teachers_teach_the_mean_of_their_probabilities():
    ours, *teachers = map(response, range(4))
    q, *each = (softmax(r.outputs.numpy() / 2, axis=1) for r in (ours, *teachers))
    theirs = ensemble(teachers, DistillationLoss(name="kl", temperature=2))
    loss = built(ours, theirs, name="kl", temperature=2)(ours, theirs)
    assert loss.item() == pytest.approx(4 * entropy(np.mean(each, 0), q, axis=1).mean(), rel=1e-5)


def test_every_teacher_of_a_trial_counts(attempt):
    first, second = (attempt(seed=seed).checkpoint for seed in (1, 2))
    taught = {"parameters": {"alpha": 0}, "teacher": first, "distillation_loss": {"name": "kl"}}
    alone, doubled, together = (
        attempt(**taught, more_teachers=more).result.epochs[0].loss
        for more in (None, [first], [second])
    )
    assert doubled == pytest.approx(alone, rel=0.02)
    assert together != pytest.approx(alone, rel=0.02)


@pytest.mark.parametrize(("settings", "weight"), [({}, 1000), ({"weight": 3}, 3)])
def test_attention_compares_unit_maps_of_mean_squares_whatever_the_channels(settings, weight):
    ours, theirs = response(0, (4, 3, 5, 6), (4, 8, 2, 2)), response(1, (4, 9, 5, 6), (4, 8, 2, 2))
    expected = 0
    for a, b in zip(ours.features, theirs.features, strict=True):
        for one, other in zip(a.numpy(), b.numpy(), strict=True):
            x, y = (one**2).mean(0), (other**2).mean(0)
            expected += ((x / np.linalg.norm(x) - y / np.linalg.norm(y)) ** 2).mean() / 4
    loss = built(ours, theirs, name="attention", **settings)(ours, theirs)
    assert loss.item() == pytest.approx(weight * expected, rel=1e-5)


def test_fitnets_regresses_the_students_maps_onto_a_wider_and_larger_teachers():
    ours, theirs = response(0, (4, 3, 2, 2)), response(1, (4, 5, 4, 4))
    fitnets = built(ours, theirs, name="fitnets")
    kernel = next(fitnets.parameters()).detach().numpy()[:, :, 0, 0]
    mixed = np.einsum("oc,nchw->nohw", kernel, ours.features[0].numpy())
    mean, variance = (f(mixed, (0, 2, 3), keepdims=True) for f in (np.mean, np.var))
    regressed = np.maximum((mixed - mean) / np.sqrt(variance + 1e-5), 0)
    hint = theirs.features[0].numpy().reshape(4, 5, 2, 2, 2, 2).mean((3, 5))
    expected = 100 * ((regressed - hint) ** 2).mean()
    assert fitnets(ours, theirs).item() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("name", ["fitnets", "attention"])
def test_a_feature_loss_reaches_the_student_up_to_its_tap(name):
    student, teacher = (build_model("convnet", (8, 8, 1), 3) for _ in range(2))
    images, loss = torch.rand(4, 1, 8, 8), DistillationLoss(name=name, taps=["stage2"])
    learner = Learner(student, TASK, Teacher([teacher], 0, loss, images)).train()
    learner(images, torch.zeros(4, dtype=torch.long)).backward()
    moved = {name.split(".")[0] for name, w in student.named_parameters() if w.grad.any()}
    assert moved == {"stage1", "stage2"}
    assert not teacher.training


def test_the_regressor_trains_with_the_student_and_stays_out_of_its_checkpoint(
    attempt, monkeypatch
):
    parent, kernels, step = attempt(), [], Optimizer.step

    def record(optimizer):
        kernels.append(optimizer._weights[-4].detach().clone())
        step(optimizer)

    monkeypatch.setattr(Optimizer, "step", record)
    child = attempt(
        {"alpha": 0.5}, teacher=parent.checkpoint, distillation_loss={"name": "fitnets"}
    )
    assert kernels[0].shape == (32, 32, 1, 1)
    assert not torch.equal(kernels[0], kernels[-1])
    assert child.weights.keys() == parent.weights.keys()


@pytest.mark.parametrize(
    ("tap", "complaint"),
    [
        ("layer2", "no module layer2. Its top-level modules are stage1, stage2"),
        ("head", "head gives no maps"),
    ],
)
def test_a_tap_that_gives_no_maps_is_named(attempt, tap, complaint):
    with pytest.raises(MisconfiguredError, match=complaint):
        attempt(distillation_loss={"name": "attention", "taps": [tap]})
