"""A work queue that never gives the same entry to two workers at once."""

import threading
import time
from typing import NamedTuple


class Entry(NamedTuple):
    """The key of a resource of any kind."""

    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return "/".join(self)


class WorkQueue:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._due: dict[Entry, float] = {}
        self._taken: dict[Entry, float] = {}

    def add(self, entry: Entry, delay: float = 0) -> None:
        """Queue the entry. If it is already waiting, the earlier time holds."""
        due = time.monotonic() + delay
        with self._changed:
            self._due[entry] = min(due, self._due.get(entry, due))
            self._changed.notify()

    def take(self) -> Entry:
        with self._changed:
            while True:
                first = min(self._free(), default=None)
                remaining = first[0] - time.monotonic() if first else None
                if first and remaining is not None and remaining <= 0:
                    entry = first[1]
                    del self._due[entry]
                    self._taken[entry] = time.monotonic()
                    self._changed.notify()  # another worker waits for the next one
                    return entry
                self._changed.wait(remaining)

    def done(self, entry: Entry) -> None:
        with self._changed:
            del self._taken[entry]
            self._changed.notify()

    def delay(self) -> float:
        """Return how long the most overdue entry has waited for a worker."""
        with self._changed:
            return max([0, *(time.monotonic() - due for due, _ in self._free())])

    def longest_running(self) -> float:
        """Return how long a worker has had the entry that was taken first."""
        with self._changed:
            return max([0, *(time.monotonic() - taken for taken in self._taken.values())])

    def _free(self) -> list[tuple[float, Entry]]:
        return [(due, entry) for entry, due in self._due.items() if entry not in self._taken]
