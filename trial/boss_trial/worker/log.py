"""Copies an attempt's output, without its secrets, to the pod's log and to the store."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from boss_core.contract import LOG_FILE, MAX_LOG_BYTES
from boss_core.redaction import Secrets
from boss_core.store import Store, StoreError

_SAVE_SECONDS = 8
_SAVED_BYTES_A_SECOND = 2**14  # a long log is saved less often


class Log:
    """An attempt's output. It goes to a file first, so a busy worker never blocks the attempt."""

    def __init__(self, path: Path, attempt_key: str, secrets: Secrets) -> None:
        self.path = path
        self.tail = b""
        self._key = f"{attempt_key}/{LOG_FILE}"
        self._stream = secrets.stream()
        self._offset = 0
        self._is_saved = True
        self._save_at = time.monotonic() + _SAVE_SECONDS
        path.write_bytes(b"")

    def follow(self) -> None:
        """Repeat new output in the pod's log, and keep the file small."""
        if (end := self.path.stat().st_size) == self._offset:
            return
        with self.path.open("r+b") as file:
            file.seek(max(min(self._offset, end), end - MAX_LOG_BYTES))
            output = file.read(2 * MAX_LOG_BYTES)
            self._offset = file.tell()
            if self._offset > MAX_LOG_BYTES:  # what is written at this very moment is lost
                self._offset = file.truncate(0)
        self._show(self._stream.feed(output))

    def finish(self) -> None:
        self.follow()
        self._show(self._stream.finish())

    def save_if_due(self, store: Store) -> None:
        if not self._is_saved and time.monotonic() >= self._save_at:
            self.save(store)
            pause = max(_SAVE_SECONDS, len(self.tail) / _SAVED_BYTES_A_SECOND)
            self._save_at = time.monotonic() + pause

    def save(self, store: Store) -> None:
        if not self._is_saved:
            with suppress(StoreError):
                store.write(self._key, self.tail)
                self._is_saved = True

    def _show(self, output: bytes) -> None:
        if output:
            self.tail, self._is_saved = (self.tail + output)[-MAX_LOG_BYTES:], False
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
