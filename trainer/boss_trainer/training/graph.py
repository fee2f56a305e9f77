"""Replays a whole training step as one CUDA graph, so that the host launches no kernel of it.

A capture costs a few steps. torch.compile would cost each trial's new pod a compilation.
"""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.utils import _pytree as pytree

from boss_trainer.feeds import RawBatch

_log = logging.getLogger(__name__)

_WARM_UP_STEPS = 3  # cuDNN chooses its kernels, and the optimiser makes its buffers

Step = Callable[[RawBatch], Tensor]


def warn_of_eager(why: str) -> None:
    _log.warning("Running without a CUDA graph, as %s.", why)


class GraphedStep:
    """A step that is replayed for batches shaped like the first, and runs eagerly for others."""

    def __init__(self, step: Step, zero_grad: Callable[[], None]) -> None:
        self._step = step
        self._zero_grad = zero_grad
        self._signature: object = None
        self._warm_ups = 0
        self._is_eager = False
        self._replay: Step | None = None

    def __call__(self, batch: RawBatch) -> Tensor:
        self._signature = self._signature or _signature_of(batch)
        if self._is_eager or _signature_of(batch) != self._signature:
            return self._step(batch)
        if self._warm_ups < _WARM_UP_STEPS:
            return self._warm_up(batch)
        self._replay = self._replay or self._capture(batch)
        return self._replay(batch)

    def _warm_up(self, batch: RawBatch) -> Tensor:
        """Take a real step, and look for host synchronisations, which would break a capture."""
        self._warm_ups += 1
        with _on_a_side_stream(), _recording_syncs() as syncs:
            loss = self._step(batch)
        if syncs and self._warm_ups == _WARM_UP_STEPS:
            self._fall_back(f"the step waits for the GPU at {syncs[0]}")
        return loss

    def _capture(self, batch: RawBatch) -> Step:
        static = pytree.tree_map_only(Tensor, Tensor.clone, batch)
        try:
            replay, loss = _recorded(lambda: self._step(static))
        except RuntimeError as error:
            self._zero_grad()
            self._fall_back(f"the capture failed: {str(error).partition(chr(10))[0]}")
            return self._step

        def step(batch: RawBatch) -> Tensor:
            for place, tensor in zip(_tensors(static), _tensors(batch), strict=True):
                place.copy_(tensor)
            replay()
            return loss.clone()

        return step

    def _fall_back(self, why: str) -> None:
        self._is_eager = True
        warn_of_eager(why)


def _signature_of(batch: RawBatch) -> object:
    """Return what a graph has built in: the shapes, and every value that is not a tensor."""
    return pytree.tree_map_only(Tensor, lambda tensor: (tensor.shape, tensor.dtype), batch)


def _tensors(batch: Any) -> list[Tensor]:
    return [leaf for leaf in pytree.tree_leaves(batch) if isinstance(leaf, Tensor)]


def _recorded(work: Callable[[], Tensor]) -> tuple[Callable[[], None], Tensor]:
    """Capture `work`. Return a function that replays it, and the tensor that gets its result."""
    graph = torch.cuda.CUDAGraph()
    # Another thread may be copying a snapshot off the GPU.
    capture = torch.cuda.graph(graph, capture_error_mode="thread_local")
    with torch.cuda.stream(torch.cuda.current_stream()), capture:  # restores it after a failure
        result = work()
    return graph.replay, result


@contextmanager
def _on_a_side_stream() -> Iterator[None]:
    main, side = torch.cuda.current_stream(), torch.cuda.Stream()
    side.wait_stream(main)
    with torch.cuda.stream(side):
        yield
    main.wait_stream(side)


@contextmanager
def _recording_syncs() -> Iterator[list[str]]:
    places: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        torch.cuda.set_sync_debug_mode("warn")
        try:
            yield places
        finally:
            torch.cuda.set_sync_debug_mode("default")
    syncs = (w for w in caught if "called a synchronizing CUDA operation" in str(w.message))
    places += [f"{sync.filename}:{sync.lineno}" for sync in syncs]
