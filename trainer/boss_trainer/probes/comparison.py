"""Compares scores with regard to their sampling error, whatever the task and the metric."""

import contextlib
import math
import statistics

import torch
from torch import Tensor

from boss_trainer.tasks import Task
from boss_trial.errors import UnscorableError

_DRAWS = 30
_MAX_ITEMS = 2000


def score_of(task: Task, outputs: Tensor, targets: Tensor) -> float | None:
    with contextlib.suppress(UnscorableError):
        if math.isfinite(score := task.score([(outputs, targets)])):
            return score
    return None


def margin(task: Task, outputs: Tensor, targets: Tensor, items: int) -> float:
    """Return by how much chance makes two like networks differ on a split of that many items.

    It is the bootstrap's standard error of one score over the root of 2, which holds if their
    mistakes have a correlation of 3/4.
    """
    generator, size = torch.Generator().manual_seed(0), min(items, _MAX_ITEMS)
    draws = torch.randint(len(targets), (_DRAWS, size), generator=generator)
    found = (score_of(task, outputs[rows], targets[rows]) for rows in draws)
    scores = [score for score in found if score is not None]
    return statistics.stdev(scores) * math.sqrt(size / items / 2) if scores[1:] else 0
