"""Runs slow samplers in other processes, so that they never block a reconcile."""

import functools
import os
import signal
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, Protocol, TypeVar, cast

import loky

T = TypeVar("T")

WORKERS = 2
_IDLE_SECONDS = 600
_SUBMITTING = threading.Lock()
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class PendingError(Exception):
    """There is no answer yet. The reconciler is woken when it is worth asking again."""


class Background(Protocol):
    """Where a method runs a slow proposal."""

    def result(self, question: Hashable, compute: Callable[[], T]) -> T:
        """Return, once, the result of the first `compute` that came with this question.

        Raise `PendingError` until it is ready.
        """


class SharedPool:
    """One study's use of the pool that all share: a call at a time, so that studies take turns."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self._wake = wake
        self._calls: dict[Hashable, Future[Any]] = {}

    def result(self, question: Hashable, compute: Callable[[], T]) -> T:
        if question in self._calls and self._calls[question].done():
            return cast(T, self._calls.pop(question).result())
        if all(future.done() for future in self._calls.values()):
            self._calls[question] = _submit(compute)
            self._calls[question].add_done_callback(lambda _: self._wake())
        raise PendingError


def _submit(compute: Callable[[], T]) -> Future[T]:
    with _SUBMITTING:
        try:
            return cast(Future[T], _pool().submit(compute))
        except loky.BrokenProcessPool:  # a worker was killed
            _pool.cache_clear()
            return cast(Future[T], _pool().submit(compute))


@functools.cache
def _pool() -> Any:
    """Return the shared pool. loky's reusable executor would be one for each thread."""
    return loky.ProcessPoolExecutor(
        WORKERS,
        timeout=_IDLE_SECONDS,
        initializer=_end_with,
        initargs=(os.getpid(),),
        env=_ONE_THREAD,
    )


def _end_with(parent: int) -> None:
    """Make this process exit with its parent, even a killed one, and leave Ctrl-C to that."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
