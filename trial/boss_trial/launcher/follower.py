"""Runs a script on a node other than the first, which gives no score and no checkpoint."""

import signal
from pathlib import Path

from boss_core.programs.script.assignments import ScriptResult, TrainScript
from boss_trial import gpu_memory
from boss_trial.group import Group
from boss_trial.launcher.script.process import ScriptProcess
from boss_trial.launcher.setup import STOPPED, Setup, crash, redact_termination_message, show
from boss_trial.workspace import Workspace

_TAIL_BYTES = 4096


def follow(
    workspace: Workspace, assignment: TrainScript, scratch: Path, group: Group
) -> tuple[int, str]:
    """Run the script, and return the launcher's exit code and the reason for it.

    It has no watchdog: if it hangs, so does the first node's script.
    """
    setup, process = Setup(workspace, assignment, scratch, group), ScriptProcess()
    was_stopped, tail = False, b""

    def stop(*_: object) -> None:
        nonlocal was_stopped
        was_stopped = True
        group.leave()
        process.stop()

    setup.launch(process)
    signal.signal(signal.SIGTERM, stop)
    shown = workspace.secrets.stream()
    with process:
        for chunk, _ in process.output(list):
            if chunk:
                tail = (tail + chunk)[-_TAIL_BYTES:]
                show(shown.feed(chunk))
    show(shown.finish() + b"\n" * was_stopped)
    redact_termination_message(workspace.secrets)
    if was_stopped:
        return STOPPED
    if not process.exit_code:
        return 0, ""
    if gpu_memory.is_out_of_memory(error := tail.decode(errors="replace")):
        workspace.finish(
            ScriptResult,
            outcome="OutOfMemory",
            message=f"Node {group.rank} ran out of GPU memory.",
            gpu_bytes_of_others=gpu_memory.held_by_others(error),
        )
    return crash(process.exit_code)
