"""Divides a GPU's time, and the cores that come with it, among the attempts that share it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

THREADS_VARIABLE = "OMP_NUM_THREADS"


def divide_threads(attempts: int, variables: Mapping[str, str]) -> dict[str, str]:
    """Return the variable that gives one of so many attempts its part of the threads."""
    threads = variables.get(THREADS_VARIABLE, "")
    return {THREADS_VARIABLE: str(max(1, int(threads) // attempts))} if threads.isdecimal() else {}


@dataclass(eq=False)
class GpuUsage:
    """One attempt's use of a shared GPU."""

    neighbours: int = 0
    """The most attempts that have run beside it at once."""
    seconds: float = 0
    own_seconds: float = 0
    """Its part of `seconds`, each of which is split evenly among the attempts that ran in it."""

    @property
    def share(self) -> float:
        return self.own_seconds / self.seconds if self.seconds else 1 / (1 + self.neighbours)


class SharedGpu:
    def __init__(self) -> None:
        self._users: set[GpuUsage] = set()
        self._since = time.monotonic()

    def join(self) -> GpuUsage:
        self.update()
        self._users.add(new := GpuUsage())
        for usage in self._users:
            usage.neighbours = max(usage.neighbours, len(self._users) - 1)
        return new

    def leave(self, usage: GpuUsage) -> None:
        self.update()
        self._users.discard(usage)

    def update(self) -> None:
        """Charge the running attempts for the time since the last update."""
        since, self._since = self._since, time.monotonic()
        for usage in self._users:
            usage.seconds += self._since - since
            usage.own_seconds += (self._since - since) / len(self._users)
