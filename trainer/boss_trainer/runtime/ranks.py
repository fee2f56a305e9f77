"""Data-parallel training, with one process (rank) for each GPU of a trial, on all its nodes."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self, TypeVar

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

T = TypeVar("T")

_TIMEOUT = timedelta(hours=12)  # others wait while the leader scores; the operator ends a stall


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    count: int = 1

    @classmethod
    def join(cls, device: torch.device) -> Self:
        if not distributed.is_torchelastic_launched():
            return cls()
        if device.type == "cuda":
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        distributed.init_process_group(
            "nccl" if device.type == "cuda" else "gloo", timeout=_TIMEOUT
        )
        return cls(distributed.get_rank(), distributed.get_world_size())

    def leave(self) -> None:
        """Close the connections to the other ranks."""
        if self.count > 1:
            distributed.destroy_process_group()

    @property
    def is_leader(self) -> bool:
        """Whether this is rank 0, which alone scores and writes."""
        return self.rank == 0

    def replicate(self, model: nn.Module, *, may_skip_parameters: bool) -> nn.Module:
        if self.count == 1:
            return model
        return DistributedDataParallel(model, find_unused_parameters=may_skip_parameters)

    def mean(self, value: Tensor) -> Tensor:
        if self.count > 1:
            distributed.all_reduce(value)
        return value / self.count

    def from_leader(self, compute: Callable[[], T]) -> T:
        """Call a function on the leader, and broadcast its result to all ranks."""
        result: list[Any] = [compute() if self.is_leader else None]
        if self.count > 1:
            distributed.broadcast_object_list(result)
        return result[0]  # type: ignore[no-any-return]
