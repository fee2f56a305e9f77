"""Starts attempts on this machine, by sending them to workers that serve as fork servers."""

import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from boss_operator.runners import STOP_GRACE_SECONDS
from boss_operator.runners.local.log import Log
from boss_trial.processes import shell_exit_code
from boss_trial.worker import fork_server

PYTHON = [sys.executable, "-P", "-m"]  # -P: no modules from the user's folder
_EXIT_SECONDS = 0.5
_POLL_SECONDS = 0.05

Variables = Mapping[str, str]
Slot = Variables  # those that give a process its GPU or its share of the cores


@dataclass(frozen=True)
class Command:
    """How a study's attempts are run."""

    worker: Sequence[str]
    """The worker's module and arguments, as they follow `python -m`."""
    cwd: Path | None = None
    env: Variables = field(default_factory=dict)


class ForkServers:
    """Keeps idle servers by command and slot, as torch reads a slot's variables on import."""

    def __init__(self) -> None:
        self._idle: defaultdict[object, list[_Server]] = defaultdict(list)

    def fork(self, command: Command, slot: Slot, variables: Variables, log: Log) -> "Process":
        idle = self._idle[*command.worker, frozenset(slot.items())]
        while idle and idle[-1].process.poll() is not None:
            idle.pop().close()
        server = idle.pop() if idle else _Server(command.worker, slot, log.path)
        cwd = str(command.cwd or Path.cwd())
        with suppress(OSError):  # the server has died, which `poll` will find
            fork_server.send_request(server.channel, {**command.env, **variables}, log.pipe, cwd)
        return Process(server, idle)

    def close(self) -> None:
        for idle in self._idle.values():
            while idle:
                idle.pop().close()


class _Server:
    def __init__(self, worker: Sequence[str], slot: Slot, log: Path) -> None:
        self.channel, theirs = socket.socketpair()
        with theirs, log.open("ab") as output:  # if it cannot start, this log says why
            self.process = subprocess.Popen(
                [*PYTHON, *worker],
                env={**os.environ, **slot, fork_server.SOCKET_VARIABLE: str(theirs.fileno())},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.channel.close()


class Process:
    """An attempt that has been sent to a fork server."""

    def __init__(self, server: _Server, idle: list[_Server]) -> None:
        self._server = server
        self._idle = idle
        self._answer = b""
        self.pid: int | None = None
        """Known once the server has forked it."""
        self._exit_code: int | None = None
        self._interrupted_at: float | None = None
        self._is_server_usable = True

    def poll(self) -> int | None:
        """Return the exit code of the attempt or, if that has died first, of its server."""
        if self._exit_code is not None:
            return self._exit_code
        server_code = self._server.process.poll()
        with suppress(OSError):  # nothing is waiting, or the server has died
            self._answer += self._server.channel.recv(64, socket.MSG_DONTWAIT)
        numbers = [int(line) for line in self._answer.split(b"\n")[:-1]]
        self.pid, self._exit_code = [*numbers, None, None][:2]
        if self._exit_code is None and server_code is not None:
            self._kill()
            self._exit_code = shell_exit_code(server_code)
        return self._exit_code

    def interrupt(self) -> None:
        """Ask the attempt to save and exit, without waiting for it."""
        if self.poll() is None and not self._interrupted_at:
            self._interrupted_at = time.monotonic()
            if self.pid:
                with suppress(ProcessLookupError):
                    os.kill(self.pid, signal.SIGTERM)
            else:  # the server is still importing
                self._is_server_usable = False
                self._server.process.terminate()

    def stop(self) -> None:
        """End the attempt, with time for a snapshot, and free its server."""
        self._wait(_EXIT_SECONDS)  # its result may have been seen a moment before it exits
        self.interrupt()
        self._wait((self._interrupted_at or 0) + STOP_GRACE_SECONDS - time.monotonic())
        if self.poll() is None:
            self._kill()
        if self._is_server_usable:
            self._idle.append(self._server)
        else:
            self._server.close()

    def _wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self.poll() is None and time.monotonic() < deadline:
            select.select([self._server.channel], [], [], _POLL_SECONDS)

    def _kill(self) -> None:
        self._is_server_usable = False
        if self.pid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
