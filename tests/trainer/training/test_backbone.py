"""The rates of a network's layers, and freezing them."""

import pytest
import torch
from torch import nn

from boss_core.programs.recipe.assignments import BackboneSettings
from boss_core.programs.recipe.training import Training
from boss_trainer.training.backbone import Backbone
from boss_trainer.training.optimization import Optimizer, learning_rates


def after_a_step(network, gradient, rate_factors=None, **training):
    for weight in network.parameters():
        nn.init.ones_(weight).grad = torch.full_like(weight, gradient)
    decay = {"weightDecay": 0 if gradient else 0.5}
    optimizer = Optimizer(
        network, Training(**training), decay, fused=True, rate_factors=rate_factors
    )
    optimizer.set_rate(1.0)
    optimizer.step()
    return [1 - weight.item() for weight in network.parameters()]


@pytest.mark.parametrize("optimizer", ["sgd", "adamw"])
def test_the_rate_falls_in_twelve_steps_from_the_head_down(optimizer):
    network = nn.Sequential(*(nn.Linear(1, 1, bias=False) for _ in range(25)))
    factors = Backbone(network, BackboneSettings(layer_decay=0.8), epochs=1).rate_factors()
    moves = after_a_step(network, 1, factors, optimizer={"name": optimizer})
    assert moves == pytest.approx([0.8 ** (12 - layer // 2) for layer in range(25)], rel=1e-4)


@pytest.mark.parametrize(("fine_tuning", "moves"), [(True, [0.5, 0]), (None, [0.5, 0.5])])
@pytest.mark.parametrize("most", [None, 100])
def test_fine_tuning_lets_no_bias_decay(fine_tuning, moves, most):
    assert after_a_step(nn.Linear(1, 1), 0, fineTuning=fine_tuning, maxGradientNorm=most) == moves


def test_the_rate_ramps_up_over_its_share_of_the_steps():
    training = Training(epochs=4, schedule={"name": "step", "milestones": [], "rampUp": 0.5})
    rates = [rate for epoch in range(3) for rate in learning_rates(training, 4, epoch, steps=2)]
    assert rates == [1, 2, 3, 4, 4, 4]


@pytest.mark.parametrize(
    ("backbone", "learns", "batches"),
    [
        ({"freezeBackbone": 1}, False, 6),
        ({"freezeBackbone": 0.5, "freezeBatchNorm": 0.5}, True, 3),
        ({"freezeBatchNorm": 1}, True, 0),
    ],
)
def test_what_is_frozen_stays_as_it_was_for_that_share_of_the_epochs(
    attempt, backbone, learns, batches
):
    parent = attempt(training={"epochs": 1})
    training = {"epochs": 2, "selectEpoch": "Last"}
    before = parent.weights
    after = attempt(student=parent.checkpoint, backbone=backbone, training=training).weights
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert ("head.weight" in changed, "stage1.0.conv.weight" in changed) == (True, learns)
    counter = "stage1.0.norm.num_batches_tracked"
    assert after[counter] - before[counter] == batches
