"""Wakes a study when one of its workers has written a report. The store has no watches."""

from collections.abc import Callable

from boss_core.store import StoreError
from boss_operator.kube.queue import Entry, WorkQueue
from boss_operator.runners.workers.pool import WorkerPool

_PAUSE_AFTER_FAILURE = 5


class WorkerPoller:
    def __init__(self, wake: Callable[[Entry], None]) -> None:
        self._wake = wake
        self._queue = WorkQueue()
        self._pools: dict[Entry, WorkerPool] = {}

    def watch(self, entry: Entry, pool: WorkerPool) -> None:
        if (pause := pool.poll_seconds) is not None:
            self._pools[entry] = pool
            self._queue.add(entry, pause)

    def forget(self, entry: Entry) -> None:
        self._pools.pop(entry, None)

    def work(self) -> None:
        while True:
            entry = self._queue.take()
            if (pool := self._pools.get(entry)) and (pause := pool.poll_seconds):
                try:
                    if pool.mailbox.has_news():
                        self._wake(entry)
                except StoreError:  # the study's next pass will report it
                    pause = _PAUSE_AFTER_FAILURE
                self._queue.add(entry, pause)
            self._queue.done(entry)
