"""Saves a trial's state now and then, from a thread, so that the GPU never waits for the store."""

import logging
import os
import threading
import weakref
from collections.abc import Callable

from boss_core.store import StoreError

_log = logging.getLogger(__name__)

PERIOD_VARIABLE = "BOSS_SNAPSHOT_SECONDS"
DEFAULT_PERIOD_SECONDS = 300
_SHORT_PERIOD_SECONDS = 2


class Snapshots:
    def __init__(self, period: float) -> None:
        self.period = period
        self.write_partial_result: Callable[[], None] = lambda: None
        """A hook that `save_all` calls, and the thread never does."""
        self._offered: Callable[[], None] | None = None
        self._saved: weakref.ref[Callable[[], None]] | None = None  # its tensors may go
        self._saving = threading.Lock()
        self._stopped = threading.Event()
        self._saves_often = False

    @classmethod
    def from_environment(cls) -> "Snapshots":
        return cls(float(os.getenv(PERIOD_VARIABLE, DEFAULT_PERIOD_SECONDS)))

    def __enter__(self) -> "Snapshots":
        self._save_every(self.period)
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()

    def offer(self, save: Callable[[], None]) -> None:
        """Set the function that saves the latest state.

        This takes no lock, as the signal handler that calls `flush` may interrupt it.
        """
        self._offered = save

    def flush(self) -> None:
        """Save the latest offer, unless that has been done."""
        with self._saving:
            save = self._offered
            if save is None or (self._saved and self._saved() is save):
                return
            try:
                save()
                self._saved = weakref.ref(save)
            except StoreError as error:
                _log.warning("Could not save a snapshot: %s", error)

    def save_often(self) -> None:
        """Save what changes from now on, as a node that shuts down may kill us at any moment."""
        if not self._saves_often:
            self._saves_often = True
            self._save_every(_SHORT_PERIOD_SECONDS)

    def save_all(self) -> None:
        """Save the snapshot, and then the result so far, as the attempt has to stop."""
        self.flush()
        self.write_partial_result()

    def _save_every(self, seconds: float) -> None:
        def save_periodically() -> None:
            while not self._stopped.wait(seconds):
                self.flush()

        threading.Thread(target=save_periodically, daemon=True).start()
