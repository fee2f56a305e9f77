"""`python -m boss_trial.launcher`: runs one attempt of a script."""

from boss_trial import pid_one  # noqa: F401

# isort: split

import errno
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boss_core.contract import EXIT_INTERRUPTED
from boss_core.documents import digest_of
from boss_core.programs.script.assignments import ExportScript, TrainScript
from boss_trial import disk_space
from boss_trial.errors import MisconfiguredError, log_to_stderr, run_to_exit
from boss_trial.group import LOOPBACK, Group
from boss_trial.launcher.attempt import ScriptAttempt
from boss_trial.launcher.export import export
from boss_trial.launcher.follower import follow
from boss_trial.redacting import redact_own_output
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace


def main() -> int:
    log_to_stderr()
    group = Group.from_environment()

    def stop(*_: object) -> None:
        sys.exit(group.exit(EXIT_INTERRUPTED, "")[0])

    signal.signal(signal.SIGTERM, stop)
    code, _ = run_to_exit(lambda: group.exit(*_work(group)))
    return code


def _work(group: Group) -> tuple[int, str]:
    workspace = Workspace.from_environment()
    redact_own_output(workspace.secrets)
    with _scratch(workspace, group) as scratch:
        match workspace.assignment:
            case TrainScript() as assignment if group.is_first:
                attempt = ScriptAttempt(workspace, assignment, scratch, group)
                return attempt.run(Snapshots.from_environment())
            case TrainScript() as assignment:
                return follow(workspace, assignment, scratch, group)
            case ExportScript() as assignment:
                export(workspace, assignment, scratch)
                return 0, ""
    raise MisconfiguredError("The launcher runs only scripts, and this study has none.")


@contextmanager
def _scratch(workspace: Workspace, group: Group) -> Iterator[Path]:
    """Yield an empty folder. Its path is fixed for a trial, as a script may record it."""
    trial = digest_of(
        f"{os.getuid()} {workspace.store.uri_of(workspace.assignment.title)}".encode()
    )
    node = f"-{group.rank}" if group.rank and group.address == LOOPBACK else ""  # they share /tmp
    folder = Path(tempfile.gettempdir(), f"boss-{trial[-16:]}{node}")
    shutil.rmtree(folder, ignore_errors=True)  # an attempt that was killed may have left it
    folder.mkdir(mode=0o700)
    try:
        yield folder
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise MisconfiguredError(f"The disk of {folder} is full. {disk_space.ADVICE}") from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.exit(main())
