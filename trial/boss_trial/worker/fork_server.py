"""A worker under `boss run`, which sends it one attempt at a time over a socket.

A request is one byte that carries the file descriptor for the attempt's output, and then a line of
JSON. The answer is two lines: the attempt's process id and, when it has ended, its exit code.
When the socket closes, as it does if `boss run` is killed, the attempt is killed too.
"""

import fcntl
import json
import os
import select
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from boss_trial.worker.forking import Trainer, Variables, sigterm_blocked

SOCKET_VARIABLE = "BOSS_WORKER_SOCKET"
_POLL_SECONDS = 0.01


def send_request(channel: socket.socket, variables: Variables, output: int, cwd: str) -> None:
    """Ask the fork server at the other end to run an attempt."""
    socket.send_fds(channel, [b"."], [output])
    channel.sendall(json.dumps({"variables": {**variables}, "cwd": cwd}).encode() + b"\n")


def serve(trainer: Trainer, descriptor: int) -> int:
    if trainer.module and sys.platform != "linux":  # macOS's libraries do not survive a fork
        trainer = Trainer.of([sys.executable, "-P", "-m", trainer.module])
    with socket.socket(fileno=descriptor) as channel, suppress(ConnectionError):
        channel.set_inheritable(False)
        while outputs := socket.recv_fds(channel, 1, 1)[1]:
            _run_attempt(trainer, channel, outputs[0])
    return 0


def _run_attempt(trainer: Trainer, channel: socket.socket, output: int) -> None:
    with channel.makefile("rb") as lines:
        request = json.loads(lines.readline())
    with _exiting_if_closed(channel):
        trainer.preload(request["variables"])
    with sigterm_blocked():  # `boss run` may stop us until it knows the id, and must not miss it
        attempt = trainer.fork(request["variables"], output, request["cwd"])
        os.close(output)
        with suppress(ConnectionError):
            channel.sendall(b"%d\n" % attempt.pid)
    while attempt.poll() is None and not _is_closed(channel, _POLL_SECONDS):
        pass
    attempt.kill_all()
    if (code := attempt.poll()) is not None:
        channel.sendall(b"%d\n" % code)


def _is_closed(channel: socket.socket, timeout: float = 0) -> bool:
    """Whether the other end has gone. It sends nothing while an attempt is unanswered."""
    return bool(select.select([channel], [], [], timeout)[0])


@contextmanager
def _exiting_if_closed(channel: socket.socket) -> Iterator[None]:
    """Exit as soon as the socket closes. SIGIO reports that even during a long import."""

    def check(*_: object) -> None:
        if _is_closed(channel):
            os._exit(0)

    handler = signal.signal(signal.SIGIO, check)
    flags = fcntl.fcntl(channel, fcntl.F_GETFL)
    fcntl.fcntl(channel, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(channel, fcntl.F_SETFL, flags | os.O_ASYNC)
    try:
        check()
        yield
    finally:
        fcntl.fcntl(channel, fcntl.F_SETFL, flags)
        signal.signal(signal.SIGIO, handler)
