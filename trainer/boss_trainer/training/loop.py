"""The training loop. The host waits for the device once an epoch, never within one."""

import math
import random
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from boss_core.contract import Epoch
from boss_core.programs.recipe.assignments import Train
from boss_trainer.feeds import Feed, RawBatch
from boss_trainer.runtime.ranks import Ranks
from boss_trainer.training import graph
from boss_trainer.training.backbone import Backbone
from boss_trainer.training.epoch_plan import Step, plan_epoch
from boss_trainer.training.optimization import Optimizer, learning_rates


class DivergedError(Exception):
    """The loss or the network's outputs are no longer finite."""


def seed_generators(*purpose: object) -> None:
    """Seed torch, and also Python and NumPy for the user's own code."""
    random.seed(" ".join(map(str, purpose)))
    np.random.seed(random.getrandbits(32))
    torch.manual_seed(random.getrandbits(63))


@dataclass(frozen=True)
class Loop:
    assignment: Train
    learner: nn.Module
    optimizer: Optimizer
    ranks: Ranks
    on_step: Callable[[], None]
    backbone: Backbone | None = None

    def epochs(
        self,
        feed_for_epoch: Callable[[int], Feed],
        validate: Callable[[], float],
        first: int = 0,
        before_validation: Callable[[], None] = lambda: None,
    ) -> Iterator[Epoch]:
        """Train, and yield each epoch while the learner holds its weights."""
        assignment, training = self.assignment, self.assignment.training
        batch_size, peak = (
            float(assignment.parameters[name]) for name in ("batchSize", "learningRate")
        )
        for epoch in range(first, training.epochs):
            # Seeded anew, so that a snapshot needs no generator's state and fits any GPU count.
            seed_generators(assignment.seed, epoch)
            if self.backbone and self.backbone.start_epoch(epoch):
                vars(self).pop("_step", None)  # a CUDA graph would replay the step as it was
            train = feed_for_epoch(epoch)
            steps = plan_epoch(train, int(batch_size), training, self.ranks)
            seed_generators(assignment.seed, epoch, self.ranks.rank)
            rates = learning_rates(training, peak, epoch, len(steps))
            loss = self.ranks.mean(self.train_epoch(train, steps, rates)).item()
            before_validation()
            score = self.ranks.from_leader(validate) if math.isfinite(loss) else math.nan
            if not math.isfinite(score):
                raise DivergedError(f"Diverged in epoch {epoch + 1}.")
            yield Epoch(loss=loss, score=score)

    def train_epoch(self, feed: Feed, steps: list[Step], rates: list[float]) -> Tensor:
        """Take the steps and return their mean loss, still on the device."""
        self.learner.train()
        if self.backbone:
            self.backbone.freeze_batch_norm()
        batches = feed.raw_batches([micro_batch.indices for step in steps for micro_batch in step])
        losses = []
        for step, rate in zip(steps, rates, strict=True):
            self.optimizer.set_rate(rate)
            for micro_batch in step:
                losses.append(
                    self._step(next(batches), micro_batch.weight, micro_batch is step[-1])
                )
                self.on_step()
        return torch.stack(losses).sum() / len(steps)

    @cached_property
    def _step(self) -> Callable[[RawBatch, float, bool], Tensor]:
        training = self.assignment.training
        if training.compilation != "CudaGraph":
            return self._eager_step
        if not next(self.learner.parameters()).is_cuda:
            graph.warn_of_eager("there is no GPU")
        elif self.ranks.count > 1:
            graph.warn_of_eager("the trial has several GPUs")
        elif (training.micro_batch_size or math.inf) < int(
            self.assignment.parameters["batchSize"]
        ):
            graph.warn_of_eager("batches are split into micro-batches")
        else:
            whole_step = partial(self._eager_step, weight=1, ends_the_step=True)
            graphed = graph.GraphedStep(whole_step, self.optimizer.zero_grad)
            return lambda batch, *_: graphed(batch)
        return self._eager_step

    def _eager_step(self, batch: RawBatch, weight: float, ends_the_step: bool) -> Tensor:
        # Gradients go between the ranks once a step, with its last micro-batch.
        ddp = self.learner if isinstance(self.learner, DistributedDataParallel) else None
        with ddp.no_sync() if ddp and not ends_the_step else nullcontext():
            loss: Tensor = self.learner(*batch.finished()) * weight
            loss.backward()
        if ends_the_step:
            self.optimizer.step()
        return loss.detach()
