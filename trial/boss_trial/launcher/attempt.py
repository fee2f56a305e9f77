"""One attempt at a trial: sets the script up, runs it, and decides how it ended."""

import math
import os
import signal
from contextlib import closing
from functools import partial
from pathlib import Path

from boss_core import contract
from boss_core.contract import Progress
from boss_core.programs.script.assignments import TrainScript
from boss_trial import gpu_memory
from boss_trial.group import Group
from boss_trial.heartbeat import Heartbeat
from boss_trial.launcher import snapshot
from boss_trial.launcher.checkpoints.discovery import CheckpointFiles, is_worth_keeping
from boss_trial.launcher.checkpoints.save_watcher import SaveWatcher
from boss_trial.launcher.checkpoints.scoring import CheckpointScorer
from boss_trial.launcher.checkpoints.size_watcher import SizeWatcher
from boss_trial.launcher.result import ResultWriter
from boss_trial.launcher.scores.history import curve_of
from boss_trial.launcher.scores.reader import ScoreReader
from boss_trial.launcher.scores.score_file import ScoreFile
from boss_trial.launcher.script.process import ScriptProcess
from boss_trial.launcher.script.usage import UsageMeter
from boss_trial.launcher.script.watchdog import STALL_VARIABLE, Printed, Watchdog
from boss_trial.launcher.setup import STOPPED, Setup, crash, redact_termination_message, show
from boss_trial.nvidia_smi import query_gpus
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace

_SIDE_FILES_FOLDER = "files"
_MAX_SIDE_FILE_BYTES = 2**26


class ScriptAttempt:
    def __init__(
        self, workspace: Workspace, assignment: TrainScript, scratch: Path, group: Group
    ) -> None:
        self._group = group
        self._workspace = workspace
        self._assignment = assignment
        self._was_stopped = False
        self._why_stalled: str | None = None
        self._too_large: str | None = None
        self._printed_bytes = 0
        workspace.start(_device())
        with workspace.stopwatch.timing("data"), workspace.transferring():
            self._setup = setup = Setup(workspace, assignment, scratch, group)
        script, folders, library = assignment.script, setup.folders, setup.library
        student, start = setup.parents.get("student"), setup.start
        self._checkpoint = checkpoint = CheckpointFiles(script, folders, student)
        file = None
        if given := script.score_file:
            file = ScoreFile(given.path, given.key or assignment.metric.name, folders, student)
        self._process = ScriptProcess()
        outputs = [self._process.terminal, library.reports]
        self._saves = saves = SaveWatcher(
            [folders.dir, folders.working.path], outputs, file.may_be if file else None
        )
        self._reader = ScoreReader(start, library.new_reports, saves.has_saved_between, file)
        self._scorer = CheckpointScorer(start, self._reader, checkpoint, saves, setup.source)
        self._saver = snapshot.Saver(workspace, folders, script, self._scorer.history_so_far)
        self._sizes = SizeWatcher(
            script,
            checkpoint,
            self._reader.scores_so_far,
            scratch=scratch,
            parents=[*setup.parents.values()],
            store=workspace.store.path_of(""),
        )
        self._result = ResultWriter(
            workspace,
            assignment,
            self._reader,
            checkpoint,
            self._scorer,
            library,
            start,
            setup.is_restored,
        )

    def run(self, snapshots: Snapshots) -> tuple[int, str]:
        """Run the script, and return the launcher's exit code and the reason for it."""
        with self._workspace.stopwatch.timing("training"), closing(self._saves):
            code = self._run_script(snapshots)
        if code:
            self._group.leave()
        with self._workspace.transferring():
            try:
                return self._conclude(code, snapshots)
            finally:
                self._saver.cancel()

    def _conclude(self, code: int | None, snapshots: Snapshots) -> tuple[int, str]:
        self._keep_side_files()
        if code == 0 and not self._was_stopped:
            self._saver.cancel()  # now, as it would share the network with the checkpoint
            self._too_large = self._too_large or self._sizes.why_not_stored()
        if self._too_large:
            self._result.refused(self._too_large)
            return 0, ""
        if self._why_stalled and self._result.hung():
            return 0, ""
        last_lines = self._reader.last_lines()
        has_diverged = not all(
            math.isfinite(r.value) for r in self._reader.scores_so_far().all[-1:]
        )
        # Both end the script on every node, and another may have been the first to exit.
        is_its_own_end = has_diverged or gpu_memory.is_out_of_memory(last_lines)
        if self._was_stopped and not (self._group.has_lost_a_peer and is_its_own_end):
            self._save_last_snapshot(snapshots)
            self._result.interrupted()
            if self._why_stalled:
                return contract.EXIT_STALLED, self._stall_message()
            return STOPPED
        if has_diverged:
            self._result.ended_early("Diverged", "Its last score is not a finite number.")
        elif not (code or self._was_stopped):
            self._result.completed()
        elif others := gpu_memory.held_by_others(last_lines):
            self._save_last_snapshot(snapshots)  # as it will run again
            message = "Ran out of GPU memory."
            self._result.ended_early("OutOfMemory", message, gpu_bytes_of_others=others)
        elif gpu_memory.is_out_of_memory(last_lines):
            self._result.ended_early("OutOfMemory", "Ran out of GPU memory.")
        else:
            self._scorer.note_crash()
            if full_disk := self._sizes.why_crashed():
                return 1, full_disk
            self._result.interrupted()
            return crash(code or 1)
        return 0, ""

    def _run_script(self, snapshots: Snapshots) -> int | None:
        process, meter = self._process, UsageMeter()
        watchdog = Watchdog(self._printed, lambda: meter.read(process.members()))
        self._setup.launch(process)
        signal.signal(signal.SIGTERM, self._stop)
        shown = self._workspace.secrets.stream()
        heartbeat = Heartbeat(self._write_progress)
        with process, snapshots, watchdog, self._sizes, heartbeat:
            for chunk, at in process.output(lambda: self._saves.descriptors):
                self._saves.poll()
                self._reader.feed(chunk, at)
                self._printed_bytes += len(chunk)
                heartbeat.beat()  # for the launcher itself. The watchdog judges the script
                if watchdog.why_stalled and not self._was_stopped and process.exit_code is None:
                    self._why_stalled = watchdog.why_stalled
                    self._stop()
                if self._sizes.problem and process.exit_code is None:
                    self._too_large = self._sizes.problem
                    process.stop()
                snapshots.offer(partial(self._saver.save))  # a new object counts as unsaved
                if self._was_stopped:
                    snapshots.save_often()
                if chunk:
                    show(shown.feed(chunk))
        show(shown.finish())
        if self._was_stopped:
            show(b"\n")  # our reason must be the last line, also after a progress bar
        redact_termination_message(self._workspace.secrets)
        self._saves.poll()
        self._reader.close(has_finished=process.exit_code == 0 and not self._was_stopped)
        return process.exit_code

    def _stop(self, *_: object) -> None:
        self._was_stopped = True
        self._scorer.note_stop()
        self._group.leave()
        self._process.stop()

    def _save_last_snapshot(self, snapshots: Snapshots) -> None:
        snapshots.offer(partial(self._saver.save, has_ended=True))
        snapshots.flush()

    def _printed(self) -> Printed:
        scores = self._reader.scores_so_far()
        return Printed(self._printed_bytes, len(scores.all), self._reader.last_lines())

    def _stall_message(self) -> str:
        last = self._workspace.secrets.redact(self._reader.last_lines()).rpartition("\n")[2]
        quoted = f" Its last line: {last[-200:]}" if last else ""
        return f"{self._why_stalled} If it was only waiting, raise {STALL_VARIABLE}.{quoted}"

    def _write_progress(self, progress: Progress) -> None:
        """Report this attempt's scores alone, so that pruners are fair to a restarted script."""
        epochs = self._reader.scores_so_far().epochs
        scores = [epoch.score for epoch in curve_of(epochs)]
        number = epochs[-1].epoch if epochs else None
        has_restarted = number is not None and number <= len(epochs)
        epoch = len(scores) + (0 if has_restarted else len(self._setup.earlier.curve))
        self._workspace.write_progress(progress.replace(epoch=epoch, scores=scores))

    def _keep_side_files(self) -> None:
        """Copy the working folder's new logs and tables to the store, if that is a folder."""
        if self._workspace.store.path_of("") and self._checkpoint.is_named:
            for name, file in self._setup.folders.written_outside().items():
                if is_worth_keeping(name) and file.stat().st_size <= _MAX_SIDE_FILE_BYTES:
                    self._workspace.write(f"{_SIDE_FILES_FOLDER}/{name}", file)


def _device() -> str | None:
    """Return the device that the script was given. Only the script knows whether it uses it."""
    if os.getenv(contract.GPUS_VARIABLE, "0") == "0":
        return "cpu"
    return next(iter(query_gpus("name")), None)
