"""Times a slow sampler, which holds up a study of short trials."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple, NoReturn

from boss_client.check.playing import without_goals
from boss_core.api.spec import StudySpec
from boss_operator.ledger.records import Trial
from boss_operator.reconcile.method import AnyMethod
from boss_operator.samplers.background import WORKERS, PendingError, SharedPool

_LOOKS = 16


class Proposing(NamedTuple):
    seconds: float = 0
    """For each trial, on average."""
    once_seconds: float = 0
    """For the sampler's processes to start and make their imports."""


class _Collector:
    def __init__(self) -> None:
        self.calls: list[Callable[[], object]] = []

    def result(self, question: Hashable, compute: Callable[[], object]) -> NoReturn:
        self.calls.append(compute)
        raise PendingError


def probe(method: AnyMethod, spec: StudySpec, trials: Sequence[Trial]) -> Proposing:
    """Looks at how many of these trials would have waited, and times one from the middle."""
    looks, asked = range(0, len(trials), max(1, len(trials) // _LOOKS)), _Collector()
    spec = without_goals(spec)
    for count in looks:
        with suppress(PendingError):
            method.next_trial(spec, trials[:count], asked)
    if not (slow := asked.calls):
        return Proposing()
    # The pool's processes take turns, and each is slow the first time.
    times = [_seconds_of(slow[len(slow) // 2]) for _ in range(WORKERS + 1)]
    warm = min(times)
    return Proposing(warm * len(slow) / len(looks), sum(each - warm for each in times))


def _seconds_of(compute: Callable[[], object]) -> float:
    began, answered = time.perf_counter(), threading.Event()
    pool = SharedPool(wake=answered.set)
    with suppress(PendingError):
        pool.result("proposal", compute)
    answered.wait()
    pool.result("proposal", compute)  # raises what the sampler raised
    return time.perf_counter() - began
