"""Times an epoch, so that a budget can tell what more nodes would gain."""

import time
from typing import Any

import torch
from torch import nn

from boss_core.contract import Scaling

_FEWEST_MARKS = 4  # for 8 steps


class EpochTimer:
    """Times the later steps of an epoch, as the first ones choose kernels and fill queues."""

    def __init__(self, device: torch.device) -> None:
        self._is_cuda = device.type == "cuda"
        self._started = time.perf_counter()
        self._steps = 0
        self._marks: list[Any] = []  # after 1, 2, 4, 8, ... steps

    def step(self) -> None:
        self._steps += 1
        if self._steps.bit_count() > 1:
            return
        if self._is_cuda:  # the GPU notes the time itself, so the host need not wait for it
            self._marks.append(torch.cuda.Event(enable_timing=True))
            self._marks[-1].record()
        else:
            self._marks.append(time.perf_counter())

    def scaling(self, learner: nn.Module, items: int) -> Scaling | None:
        """Return what it has measured, once the epoch has been scored."""
        if len(self._marks) < _FEWEST_MARKS:
            return None
        *earlier, since, until = self._marks
        seconds = since.elapsed_time(until) / 1000 if self._is_cuda else until - since
        seconds *= self._steps / 2 ** len(earlier)
        weights = [weight for weight in learner.parameters() if weight.requires_grad]
        return Scaling(
            items=items,
            steps_seconds=round(seconds, 4),
            other_seconds=round(max(0, time.perf_counter() - self._started - seconds), 4),
            gradient_bytes=sum(weight.nbytes for weight in weights),
            gradient_tensors=len(weights),
        )
