"""The script and all that it starts, as one group of processes that write to one terminal."""

import contextlib
import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import time
import tty
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

import psutil

from boss_trial.errors import MisconfiguredError, why_not_started
from boss_trial.launcher.scores.terminal import Interval
from boss_trial.processes import reap_children, signal_all

_GRACE_SECONDS = 40  # of the 60 that an attempt has. The rest is for the snapshot
_SECONDS_TO_DRAIN = 1
_POLL_SECONDS = 0.02
_CHUNK_BYTES = 2**16
_WINDOW = struct.pack("4H", 50, 200, 0, 0)  # wide, so that a line with a score is not wrapped


class ScriptProcess:
    """Runs a script on a pseudo-terminal, where programs do not buffer their lines."""

    def __init__(self) -> None:
        self.exit_code: int | None = None
        self._deadline = float("inf")
        self._is_stopping = False
        self._terminal, self._theirs = os.openpty()
        self.terminal = Path(os.ttyname(self._theirs))
        tty.setraw(self._theirs)
        fcntl.ioctl(self._theirs, termios.TIOCSWINSZ, _WINDOW)

    def start(
        self, command: Sequence[str], env: Mapping[str, str], cwd: Path, marker: str
    ) -> None:
        """Start the script. `marker` names a variable of `env` that has a unique value."""
        self._marker = f"{marker}={env[marker]}"
        self._group = _start_guard(self._marker, self._theirs)
        self._empty_at = time.time()
        try:
            self._script = subprocess.Popen(
                command,
                env=env,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=self._theirs,
                stderr=self._theirs,
                process_group=self._group,
            )
        except OSError as error:
            raise MisconfiguredError(
                f"script.command: cannot run {command[0]} in {Path.cwd()} {why_not_started(error)}"
            ) from error
        finally:
            os.close(self._theirs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        signal_all(self._group, self._marker, signal.SIGKILL)
        os.close(self._terminal)

    def stop(self) -> None:
        """Give the whole group time to save and exit. This is safe in a signal handler."""
        if not self._is_stopping:
            self._is_stopping, self._deadline = True, time.monotonic() + _GRACE_SECONDS
            signal_all(self._group, self._marker, signal.SIGTERM)

    def members(self) -> set[psutil.Process]:
        """Return the script and all that it has started, orphans included."""
        name, _, value = self._marker.partition("=")
        found = set()
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):  # it has ended, or is somebody else's
                if process.pid == self._script.pid:
                    found |= {process, *process.children(recursive=True)}
                elif (
                    os.getpgid(process.pid) == self._group or process.environ().get(name) == value
                ):
                    found.add(process)
        return found

    def output(self, wakers: Callable[[], list[int]]) -> Iterator[tuple[bytes, Interval]]:
        """Yield what the script writes and when, until it has ended.

        While it is silent, empty chunks keep coming, at once if one of the `wakers` is readable.
        """
        is_open, next_reap = True, 0.0
        while (is_open or self.exit_code is None) and (now := time.monotonic()) < self._deadline:
            chunk, since = b"", self._empty_at
            if is_open:
                select.select([self._terminal, *wakers()], [], [], _POLL_SECONDS)
                chunk, is_open = self._read()
            else:
                time.sleep(_POLL_SECONDS / 4)
            yield chunk, Interval(since, time.time())
            if not is_open or now >= next_reap:
                next_reap = now + _POLL_SECONDS
                self._reap()

    def _read(self) -> tuple[bytes, bool]:
        """Return the output that is waiting, and whether more can come."""
        chunk = b""
        while len(chunk) < _CHUNK_BYTES:
            now = time.time()
            if not select.select([self._terminal], [], [], 0)[0]:
                self._empty_at = now
                break
            try:
                more = os.read(self._terminal, _CHUNK_BYTES)
            except OSError:  # Linux's way to say that all writers have gone
                more = b""
            if not more:
                return chunk, False
            chunk += more
        return chunk, True

    def _reap(self) -> None:
        for pid, code in reap_children():
            if pid == self._script.pid:
                self.exit_code = self._script.returncode = code
                if not self._is_stopping:  # a process that it left behind is not waited for
                    self._deadline = time.monotonic() + _SECONDS_TO_DRAIN


def _start_guard(marker: str, terminal: int) -> int:
    """Fork the leader of a new process group, which kills it if the launcher dies."""
    lifeline, launchers_end = os.pipe()
    if guard := os.fork():
        os.setpgid(guard, guard)
        os.close(lifeline)
        return guard
    try:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.close(launchers_end)
        os.close(terminal)
        os.read(lifeline, 1)
        signal_all(os.getpid(), marker, signal.SIGKILL)
    finally:
        os._exit(1)
