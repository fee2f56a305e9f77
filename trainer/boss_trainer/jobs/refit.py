"""Refitting: once the validation images have chosen the winner, it trains on them too."""

import copy
import logging
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import nn

from boss_core.programs.recipe.assignments import Export, Train
from boss_core.programs.recipe.training import Schedule
from boss_trainer.feeds import Batch
from boss_trainer.feeds.images import ImageFeed
from boss_trainer.jobs.components import Components
from boss_trainer.models import weights
from boss_trainer.probes.heads import Heads, install
from boss_trainer.runtime import mixed_precision
from boss_trainer.runtime.ranks import Ranks
from boss_trainer.tasks.head import HeadTask
from boss_trainer.training.backbone import Backbone
from boss_trainer.training.learner import Learner
from boss_trainer.training.loop import DivergedError, Loop
from boss_trainer.training.optimization import Optimizer
from boss_trial.workspace import Workspace

_log = logging.getLogger(__name__)

_RATE = 0.3  # of the winner's learning rate


@dataclass(frozen=True)
class Refitted:
    held_out: list[Batch]
    """Outputs and targets of items that the network had not trained on, to calibrate it by."""
    network: nn.Module | None = None
    """The network that has learnt the validation images, if there is one to export."""
    note: str = ""


def refit(
    components: Components,
    workspace: Workspace,
    assignment: Export,
    winner: nn.Module,
    on_step: Callable[[], None],
) -> Refitted:
    """Return what to export in place of `winner`, which stays as it is."""
    task = components.task
    # Under selectOn: Test, the split that chose the winner also gives its test score.
    if assignment.dataset.select_on == "Test" or not isinstance(task, HeadTask):
        return Refitted([])
    if assignment.probe and assignment.model.heads:  # its trial has done the work
        heads = Heads.read(workspace, assignment.model.heads)
        if assignment.dataset.holds_back:
            return Refitted([(heads.outputs, heads.targets)])
        install(network := copy.deepcopy(winner), heads.final)
        note = "Its head was then fitted to the validation images too."
        return Refitted([(heads.outputs, heads.targets)], network, note)
    if not (assignment.refit or task.gives_probabilities):
        return Refitted([])
    validation = components.validation
    held_out = [*components.predict(winner, validation)]
    if not assignment.refit:
        return Refitted(held_out)

    def loss(batches: list[Batch]) -> float:
        return task.split_loss(*map(torch.cat, zip(*batches, strict=True))).item()

    network = components.trained(assignment.winner, weights.to_bytes(weights.copy_of(winner)))
    feed = components.feeds.train()
    assert isinstance(feed, ImageFeed)
    assert isinstance(validation, ImageFeed)
    training = _as_training(assignment)
    length = f"{assignment.epochs:,} more epoch{'s' * (assignment.epochs > 1)}"
    try:
        _train(components, training, network, feed.joined(validation), on_step)
    except (DivergedError, torch.OutOfMemoryError) as error:
        _log.warning("Training on the validation images failed: %s", error)
    else:
        # No data is left to judge it by, but it must at least have learnt those images.
        if loss([*components.predict(network, validation)]) <= loss(held_out):
            note = f"It was then trained for {length}, on the validation images too."
            return Refitted(held_out, network, note)
    note = f"It is exported as it was, as {length} with the validation images did not improve it."
    return Refitted(held_out, None, note)


def _as_training(export: Export) -> Train:
    """Return the winner's own recipe, shorter and with a lower learning rate."""
    assert export.refit
    schedule = Schedule(interval="Step", ramp_up=export.training.schedule.ramp_up)
    rate = _RATE * float(export.parameters["learningRate"])
    return Train(
        **{name: value for name, value in export if name in Train.model_fields}
        | {
            "training": export.training.replace(epochs=export.refit.epochs, schedule=schedule),
            "parameters": export.parameters | {"learningRate": rate},
            "regularizers": export.refit.regularizers,
            "backbone": export.refit.backbone,
        }
    )


def _train(
    components: Components,
    assignment: Train,
    network: nn.Module,
    feed: ImageFeed,
    on_step: Callable[[], None],
) -> None:
    training, wanted = assignment.training, assignment.backbone
    if assignment.regularizers:
        feed = feed.regularized(assignment.regularizers, len(components.feeds.classes or []))
    bf16 = mixed_precision.uses_bf16(training.precision, next(network.parameters()).device)
    learner = Learner(network, components.task, bf16=bf16)
    backbone = Backbone(network, wanted, training.epochs) if wanted else None
    optimizer = Optimizer.of(assignment, learner, backbone)
    loop = Loop(assignment, learner, optimizer, Ranks(), on_step, backbone)
    for number, epoch in enumerate(loop.epochs(lambda _: feed, validate=lambda: 0), 1):
        _log.info("Epoch %d with the validation images: loss %.4f", number, epoch.loss)
    optimizer.zero_grad()
