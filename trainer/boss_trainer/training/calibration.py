"""Temperature scaling (Guo et al., 2017), which makes a network as sure as it is right."""

import logging
import math
from collections.abc import Sequence

import torch
from scipy.optimize import minimize_scalar

from boss_trainer.feeds import Batch
from boss_trainer.tasks import Task
from boss_trainer.tasks.head import HeadTask

_log = logging.getLogger(__name__)

# Of a normal prior on the temperature's logarithm. Without one, a few images that are all right
# would drive the temperature to 0.
_DEVIATION = 0.5
_BOUNDS = -5, 5


def temperature(task: Task, held_out: Sequence[Batch]) -> float | None:
    """Return what to divide the outputs by, or None if they cannot be calibrated.

    `held_out` has outputs and targets of items that the network has not trained on.
    """
    if not (held_out and isinstance(task, HeadTask) and task.gives_probabilities):
        return None
    outputs, targets = (torch.cat(part).cpu() for part in zip(*held_out, strict=True))
    outputs = outputs.double()

    def surprise(logarithm: float) -> float:
        loss = task.split_loss(outputs / math.exp(logarithm), targets).item()
        return len(targets) * loss + (logarithm / _DEVIATION) ** 2 / 2

    try:
        if not math.isfinite(surprise(0)):
            return None
    except (IndexError, RuntimeError) as error:  # labels that only the user's own loss can read
        _log.warning("The winner is not calibrated: %s", error)
        return None
    return float(f"{math.exp(minimize_scalar(surprise, bounds=_BOUNDS).x):.4g}")
