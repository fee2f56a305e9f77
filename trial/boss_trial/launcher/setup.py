"""Sets a script up for an attempt, alike on every node: its folders, parents and command."""

import logging
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from boss_core import contract
from boss_core.programs.script.assignments import TrainScript
from boss_core.redaction import Secrets
from boss_trial.group import Group
from boss_trial.launcher import snapshot, start
from boss_trial.launcher.checkpoints import best_weights
from boss_trial.launcher.export import fetch_checkpoint
from boss_trial.launcher.scores.history import History
from boss_trial.launcher.script import command, line_ends
from boss_trial.launcher.script.folders import Folders
from boss_trial.launcher.script.library import LibraryChannel
from boss_trial.launcher.script.process import ScriptProcess
from boss_trial.launcher.script.working_folder import WorkingFolder
from boss_trial.workspace import Workspace

_log = logging.getLogger(__name__)

STOPPED = contract.EXIT_INTERRUPTED, "The script was stopped."
# A script that exits with one of these does not mean what the contract means by it.
_RESERVED_EXIT_CODES = (
    contract.EXIT_INTERRUPTED,
    contract.EXIT_MISCONFIGURED,
    contract.EXIT_PEER_LOST,
    contract.EXIT_STALLED,
    143,  # death by SIGTERM
)
_TERMINATION_MESSAGE = Path("/dev/termination-log")


class Setup:
    def __init__(
        self, workspace: Workspace, assignment: TrainScript, scratch: Path, group: Group
    ) -> None:
        self._workspace = workspace
        self._assignment = assignment
        self._group = group
        script, folder = assignment.script, scratch / "dir"
        restored = snapshot.restore(workspace, folder)
        self.earlier, self.is_restored = restored or History(), restored is not None
        roles = {"student": assignment.student, "teacher": assignment.teacher}
        self.parents = {
            role: fetch_checkpoint(workspace, script, parent, scratch / role)
            for role, parent in roles.items()
            if parent
        }
        self.source = best_weights.source_of(script.command, Path.cwd())
        ours = filter(None, [scratch, workspace.store.path_of("")])
        working_folder = WorkingFolder(Path.cwd(), scratch / "root", ours, self.source)
        self.folders = Folders(script, folder, working_folder)
        self.start = start.prepare(
            assignment, self.earlier, self.parents.get("student"), self.folders
        )
        paths = {"dir": folder, **self.parents}
        self._values = command.placeholder_values(self.start, paths, group)
        self._configs = command.write_files(script.files or {}, self._values, self.folders.path)
        inputs = {"parameters": assignment.parameters, **paths}
        self.library = LibraryChannel(scratch / "channel", inputs)
        group.join(workspace.attempt_key, workspace.snapshot_digest)

    def launch(self, process: ScriptProcess) -> None:
        """Start the script. From then on, the workspace's secrets include its arguments'."""
        assignment, cwd = self._assignment, self.folders.working.path
        words = assignment.script.arguments(
            self._values, self.start.arguments, assignment.switches
        )
        _log.info("Trial %d: %s", assignment.trial, shlex.join(words))
        words = [command.expand_variables(word) for word in words]
        self._workspace.secrets = Secrets.of(assignment, words, [*self._configs.values()])
        line_ends.refuse_crlf(words, cwd)
        env = command.environment(self.library.variables, cwd, self._group)
        process.start(words, env, cwd, marker=LibraryChannel.VARIABLE)


def crash(code: int) -> tuple[int, str]:
    """Return the launcher's exit code and message for a script that has crashed with `code`."""
    if code in _RESERVED_EXIT_CODES:
        return 1, f"The script exited with {code}."
    return code, ""  # its own last lines say why


def redact_termination_message(secrets: Secrets) -> None:
    """Hide secrets in the file that the kubelet copies to the pod's status."""
    with suppress(OSError):  # only a pod has the file
        if message := _TERMINATION_MESSAGE.read_bytes():
            _TERMINATION_MESSAGE.write_bytes(secrets.redact_bytes(message))


def show(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()
