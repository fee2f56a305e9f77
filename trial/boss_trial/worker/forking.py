"""Forks an attempt from a worker, and kills whatever the attempt leaves running."""

import gc
import os
import signal
import sys
import tempfile
import traceback
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import NoReturn, Self

from boss_trial.errors import MisconfiguredError, run_to_exit, why_not_started
from boss_trial.processes import reap_children, signal_all

Variables = Mapping[str, str]

_MARKER_VARIABLE = "BOSS_FORK"
_unreaped: dict[int, "Fork"] = {}


class Fork:
    """A child that runs `main`, and leads a process group of its own."""

    def __init__(self, main: Callable[[], int]) -> None:
        self._id = uuid.uuid4().hex
        self._exit_code: int | None = None
        _flush_output()
        with sigterm_blocked():  # or an early stop would run the worker's handler in the child
            self.pid = os.fork()
            if not self.pid:
                self._run(main)
        with suppress(OSError):  # the child does this too, and either may come first
            os.setpgid(self.pid, self.pid)
        _unreaped[self.pid] = self

    def poll(self) -> int | None:
        """Return the exit code, or None while the child runs."""
        for pid, code in reap_children():
            if fork := _unreaped.pop(pid, None):
                fork._exit_code = code
        return self._exit_code

    def send_signal(self, signum: int) -> None:
        if self._exit_code is None:
            with suppress(ProcessLookupError):  # a signal handler has interrupted `poll`
                os.kill(self.pid, signum)

    def kill_all(self) -> None:
        """Kill the child and all that it has started, which would hold on to GPU memory."""
        signal_all(self.pid, f"{_MARKER_VARIABLE}={self._id}", signal.SIGKILL)

    def _run(self, main: Callable[[], int]) -> NoReturn:
        code = 1
        try:
            gc.freeze()  # or the collector would copy every page that it scans
            os.setpgid(0, 0)
            os.environ[_MARKER_VARIABLE] = self._id
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
            code = main()
        except SystemExit as error:
            if isinstance(error.code, int | None):
                code = error.code or 0
            else:
                print(error.code, file=sys.stderr)
        except BaseException:
            traceback.print_exc()
        finally:
            with suppress(OSError, ValueError):
                _flush_output()
            os._exit(code)


@dataclass(frozen=True)
class Trainer:
    """What a worker runs for each attempt."""

    main: Callable[[], int]
    module: str | None = None
    """The module that runs `main` with `python -m`. None for a command of the user's."""
    imports: Callable[[Variables], None] = lambda _: None
    """Imports what the attempt with these variables will need."""

    @classmethod
    def of(cls, command: Sequence[str]) -> Self:
        """Return a trainer whose attempts execute `command`."""
        return cls(lambda: run_to_exit(partial(_execute, command))[0])

    @property
    def is_ours(self) -> bool:
        """Whether it is the built-in trainer or the launcher, which can use a worker's disk."""
        return self.module is not None

    def preload(self, variables: Variables) -> None:
        """Import an attempt's libraries in the worker, so that no later attempt has to."""
        known = len(sys.modules)
        gc.disable()  # nothing that imports make is garbage
        with suppress(Exception):  # the attempt will meet the same error, and report it
            self.imports(variables)
        if len(sys.modules) > known:
            gc.freeze()
        gc.enable()

    def fork(self, variables: Variables, output: int, cwd: str = ".") -> Fork:
        """Start an attempt that has these extra variables, and prints to the file `output`."""

        def attempt() -> int:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(output, stream.fileno())
            os.close(output)
            os.chdir(cwd)
            os.environ.update(variables)
            # Python has read these variables already.
            sys.path[:0] = filter(None, variables.get("PYTHONPATH", "").split(os.pathsep))
            sys.dont_write_bytecode = bool(os.getenv("PYTHONDONTWRITEBYTECODE"))
            tempfile.tempdir = None
            return self.main()

        return Fork(attempt)


@contextmanager
def sigterm_blocked() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _execute(command: Sequence[str]) -> NoReturn:
    for signum in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, which exec passes on
        signal.signal(signum, signal.SIG_DFL)
    try:
        os.execvp(command[0], [*command])
    except OSError as error:
        raise MisconfiguredError(f"Cannot run {command[0]} {why_not_started(error)}") from error


def _flush_output() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
