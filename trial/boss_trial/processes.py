"""Reaps and signals child processes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def reap_children() -> Iterator[tuple[int, int]]:
    """Yield the id and exit code of each child that has ended, without waiting.

    Orphans are reaped too, because the first process of a container inherits them.
    """
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            yield ended[0], shell_exit_code(os.waitstatus_to_exitcode(ended[1]))


def shell_exit_code(returncode: int) -> int:
    """Return the code that a shell would report, which is 128 + N for death by signal N."""
    return returncode if returncode >= 0 else 128 - returncode


def signal_all(group: int, marker: str, signum: int) -> None:
    """Signal a process group, and every process whose environment has `marker`, as NAME=value.

    The marker finds those that have left the group, as the children of timeout and torchrun do.
    """
    entry = os.fsencode(marker)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended, or is somebody else's
            pid, variables = int(process.name), (process / "environ").read_bytes().split(b"\0")
            if entry in variables and os.getpgid(pid) != group:
                os.kill(pid, signum)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signum)
