"""Finds out how long a pass over the data takes, without always waiting for its end."""

import time
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

import torch

Clock = Callable[[], float]
Tick = Callable[[], None]
Pass = Callable[[Tick], object]  # it calls that after each of its steps

_ENOUGH_SECONDS = 0.75
_FEWEST_STEPS = 16  # half of them outlast what loaders prefetch, and the recording of a CUDA graph
_PATIENCE_SECONDS = 5  # after which fewer steps will do


class Timed(NamedTuple):
    seconds: float
    warm_up: float
    """What the first pass takes on top."""
    is_whole: bool
    """Whether a pass has come to its end."""


class _Enough(BaseException):
    """Ends a pass early. It is no Exception, as it has to get through the user's code."""


def time_of(one_pass: Pass, steps: int, clock: Clock) -> Timed:
    """Time a pass. One that ends soon is repeated, as the first is slower than the others."""
    first = time_once(one_pass, steps, clock, _ENOUGH_SECONDS)
    if not first.is_whole:
        return first
    later: list[float] = []
    while sum(later) < min(_ENOUGH_SECONDS, 10 * first.seconds) or not later:
        started = clock()
        one_pass(lambda: None)
        later.append(clock() - started)
    return Timed(fmean(later), max(0, first.seconds - fmean(later)), is_whole=True)


def time_once(one_pass: Pass, steps: int, clock: Clock, enough: float) -> Timed:
    """Time a pass, ending it once the later half of its steps has taken `enough` seconds."""
    marks, done = [clock()], 0

    def tick() -> None:
        nonlocal done
        done += 1
        if done.bit_count() > 1:  # a look at the clock makes the device wait, so they are few
            return
        marks.append(clock())
        is_steady = done >= _FEWEST_STEPS or marks[-1] - marks[0] >= _PATIENCE_SECONDS
        if 1 < done < steps and is_steady and marks[-1] - marks[-2] >= enough:
            raise _Enough

    try:
        one_pass(tick)
    except _Enough:
        each = (marks[-1] - marks[-2]) / (done // 2)
        return Timed(each * steps, max(0, marks[-1] - marks[0] - each * done), is_whole=False)
    return Timed(clock() - marks[0], 0, is_whole=True)


def now(device: torch.device) -> float:
    """Return the time, once the device has done its work."""
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter()
