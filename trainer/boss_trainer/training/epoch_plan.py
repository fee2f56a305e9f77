"""Splits an epoch into steps, and each step into this rank's micro-batches."""

import math
from dataclasses import dataclass

from torch import Tensor

from boss_core.programs.recipe.training import Training
from boss_trainer.feeds import Feed
from boss_trainer.runtime.ranks import Ranks
from boss_trial.errors import MisconfiguredError

_MIN_BATCH = 2  # batch norm cannot train on a single item


@dataclass(frozen=True)
class MicroBatch:
    indices: Tensor
    weight: float
    """The factor for its mean loss, so that a step has the gradient of its whole batch."""


Step = list[MicroBatch]


def plan_epoch(
    feed: Feed, batch_size: int, training: Training, ranks: Ranks, most_items: int | None = None
) -> list[Step]:
    """Return this rank's steps, without a last batch that is too small. Seed all ranks alike."""
    smallest = _MIN_BATCH * ranks.count
    order = feed.order(bool(training.balance_classes))[:most_items]
    if not (batches := [batch for batch in order.split(batch_size) if len(batch) >= smallest]):
        raise MisconfiguredError(
            f"A batch of {min(batch_size, len(order))} is too small: each GPU needs {_MIN_BATCH} "
            "items. Use fewer GPUs or nodes, or start a study with a larger parameters.batchSize."
        )

    def step(batch: Tensor) -> Step:
        most = ranks.count * (training.micro_batch_size or len(batch))
        rounds = min(math.ceil(len(batch) / most), len(batch) // smallest)
        own = batch.tensor_split(rounds * ranks.count)[ranks.rank :: ranks.count]
        # The ranks' gradients are averaged, not summed.
        return [MicroBatch(indices, len(indices) * ranks.count / len(batch)) for indices in own]

    return [step(batch) for batch in batches]
