"""Copies an attempt's output to its log file, without the secrets in it."""

import os
import select
import threading
from contextlib import suppress
from pathlib import Path

from boss_core.contract import MAX_LOG_BYTES
from boss_core.redaction import Secrets

_POLL_SECONDS = 0.2
_PIPE_BYTES = 2**20  # the most that Linux lets a pipe hold


class Log:
    """A log file that a thread fills from `pipe`, so that a long pass never blocks the attempt."""

    def __init__(self, path: Path, secrets: Secrets) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")
        self.path = path
        self._output, self.pipe = os.pipe()
        os.set_blocking(self._output, False)
        self._stream = secrets.stream()
        self._lock = threading.Lock()
        self._is_closed = False
        threading.Thread(target=self._follow, daemon=True).start()

    def tail(self, size: int) -> str:
        """Return the last bytes of an attempt that has ended."""
        with self._lock:
            self._copy()
            self._append(self._stream.finish())
            return self._last(size).decode(errors="replace")

    def close(self) -> None:
        with self._lock:
            self._copy()
            self._append(self._stream.finish(), limit=MAX_LOG_BYTES)
            self._is_closed = True
            os.close(self.pipe)

    def _follow(self) -> None:
        """Copy output until `close`. A leftover process may hold the pipe open for longer."""
        poller = select.poll()
        poller.register(self._output, select.POLLIN)
        while not self._is_closed:
            poller.poll(1000 * _POLL_SECONDS)
            with self._lock:
                if not self._is_closed:
                    self._copy()
        os.close(self._output)

    def _copy(self) -> None:
        with suppress(BlockingIOError):
            self._append(self._stream.feed(os.read(self._output, _PIPE_BYTES)))

    def _append(self, output: bytes, limit: int = 2 * MAX_LOG_BYTES) -> None:
        with suppress(OSError):  # the attempt and the reconciler report a full disk
            with self.path.open("ab") as file:
                file.write(output)
                size = file.tell()
            if size > limit:
                end = self._last(MAX_LOG_BYTES)
                with self.path.open("r+b") as file:
                    file.truncate(file.write(end))

    def _last(self, size: int) -> bytes:
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - size))
            return file.read()
