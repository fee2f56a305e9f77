"""One attempt at a trial: runs the script, and turns what it printed and left into a result."""

import logging
import math
import os
import re
import shlex
import signal
import sys
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

from boss_core import contract
from boss_core.api.status import StudyWarning
from boss_core.contract import Progress
from boss_core.documents import digest_of_file
from boss_core.programs.script.assignments import ScriptResult, TrainScript
from boss_core.redaction import Secrets
from boss_trial import gpu_memory
from boss_trial.heartbeat import Heartbeat
from boss_trial.launcher import snapshot, warm_start
from boss_trial.launcher.checkpoints import best_weights
from boss_trial.launcher.checkpoints.discovery import CheckpointFiles, is_worth_keeping
from boss_trial.launcher.export import fetch_checkpoint
from boss_trial.launcher.observer import Observer
from boss_trial.launcher.scores.history import History, curve_of
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores
from boss_trial.launcher.script.library import Channel
from boss_trial.launcher.script.process import ScriptProcess
from boss_trial.launcher.script.usage import UsageMeter
from boss_trial.launcher.script.watchdog import STALL_VARIABLE, Printed, Watchdog
from boss_trial.launcher.script.working_folder import WorkingFolder
from boss_trial.nvidia_smi import query_gpus
from boss_trial.snapshots import Snapshots
from boss_trial.worker.disk import DISK_VARIABLE
from boss_trial.workspace import Workspace

_log = logging.getLogger(__name__)

_OURS = (
    contract.STORE_VARIABLE,
    contract.ATTEMPT_VARIABLE,
    contract.SNAPSHOT_VARIABLE,
    DISK_VARIABLE,
)
# A script knows nothing of what these would mean.
_CODES_OF_THE_CONTRACT = (
    contract.EXIT_INTERRUPTED,
    contract.EXIT_MISCONFIGURED,
    contract.EXIT_STALLED,
    128 + signal.SIGTERM,
)
_MAX_MESSAGE = 1024
_UNSCORED = (
    "The script gave no score for the checkpoint that it saved last. Have it validate after its "
    "last step of training."
)
_NEVER_EXITED = (
    "The script hung after its last score, and was stopped. The trial keeps that score, though "
    "its training may be incomplete. Look for a thread or a child process that never ends."
)
_TERMINATION_MESSAGE = Path("/dev/termination-log")
_FILES_FOLDER = "files"
_LARGEST_KEPT = 2**26


class ScriptTrial:
    def __init__(self, workspace: Workspace, assignment: TrainScript, scratch: Path) -> None:
        self._workspace = workspace
        self._assignment = assignment
        self._script = script = assignment.script
        self._dir = scratch / "dir"
        self._finish = partial(workspace.finish, ScriptResult)
        self._was_stopped = False
        self._why_stalled: str | None = None
        self._printed_bytes = 0
        workspace.begin(_device())
        with workspace.stopwatch.timing("data"):
            self._earlier = snapshot.restore(workspace, self._dir)
            parents = {"student": assignment.student, "teacher": assignment.teacher}
            self._paths = {"dir": self._dir} | {
                role: fetch_checkpoint(workspace, script, parent, scratch / role)
                for role, parent in parents.items()
                if parent
            }
            source = best_weights.source_of(script.command, Path.cwd())
            ours = filter(None, [scratch, workspace.store.path_of("")])
            self._working_folder = WorkingFolder(Path.cwd(), scratch / "root", ours, source)
        self._checkpoint = CheckpointFiles(
            script, self._dir, self._working_folder, self._paths.get("student")
        )
        inputs = {"parameters": assignment.parameters, **self._paths}
        self._channel = Channel(scratch / "channel", inputs)
        self._process = ScriptProcess()
        self._observer = Observer(
            assignment,
            self._channel,
            self._checkpoint,
            self._earlier,
            self._process.terminal,
            source,
        )

    def run(self, snapshots: Snapshots) -> tuple[int, str]:
        """The launcher's exit code, and why."""
        observer = self._observer
        saver = snapshot.Saver(self._workspace, self._dir, self._script, observer.history_so_far)
        with self._workspace.stopwatch.timing("training"), closing(observer.watcher):
            code = self._run_script(snapshots, saver)
        self._keep_side_files()
        if self._why_stalled and self._conclude_stalled():
            return 0, ""
        if self._was_stopped:
            snapshots.offer(partial(saver.save, has_ended=True))
            snapshots.flush()
            self._finish_partly()
            if self._why_stalled:
                return contract.EXIT_STALLED, self._stall_message()
            return contract.EXIT_INTERRUPTED, "The script was stopped."
        last_lines = observer.output.terminal.last_lines()
        if not all(math.isfinite(r.value) for r in observer.scores_so_far().all[-1:]):
            self._end_early("Diverged", "Its last score is not a finite number.")
        elif not code:
            self._conclude()
        elif others := gpu_memory.held_by_others(last_lines):
            snapshots.offer(partial(saver.save, has_ended=True))  # as it will run again
            snapshots.flush()
            self._end_early("OutOfMemory", "Ran out of GPU memory.", gpu_bytes_of_others=others)
        elif gpu_memory.is_out_of_memory(last_lines):
            self._end_early("OutOfMemory", "Ran out of GPU memory.")
        else:
            observer.note_crash()
            self._finish_partly()
            if code in _CODES_OF_THE_CONTRACT:
                return 1, f"The script exited with {code}."
            return code, ""  # its own last lines say why
        return 0, ""

    def _run_script(self, snapshots: Snapshots, saver: snapshot.Saver) -> int | None:
        assignment, process, observer = self._assignment, self._process, self._observer
        given = {
            "epochs": assignment.training.epochs,
            "seed": assignment.seed,
            "trial": assignment.trial,
        }
        command = self._script.arguments(given | assignment.parameters | self._paths)
        env = {name: value for name, value in os.environ.items() if name not in _OURS}
        _log.info("Trial %d: %s", assignment.trial, shlex.join(command))
        command = [_with_variables(word) for word in command]
        self._workspace.secrets = Secrets.of(assignment, command)
        cwd = self._working_folder.path
        env = {"PYTHONUNBUFFERED": "1", **env, **self._channel.variables, "PWD": str(cwd)}
        meter = UsageMeter()
        watchdog = Watchdog(self._printed, lambda: meter.read(process.members()))
        process.start(command, env, cwd, mark=Channel.VARIABLE)

        def stop(*_: object) -> None:
            self._was_stopped = True
            observer.note_stop()
            process.stop()

        signal.signal(signal.SIGTERM, stop)
        shown = self._workspace.secrets.stream()
        with process, snapshots, watchdog, Heartbeat(self._write_progress) as heartbeat:
            for chunk, at in process.output(lambda: observer.watcher.descriptors):
                observer.take(chunk, at)
                self._printed_bytes += len(chunk)
                heartbeat.beat()  # for the launcher itself. The watchdog judges the script
                if watchdog.why_stalled and not self._was_stopped and process.exit_code is None:
                    self._why_stalled = watchdog.why_stalled
                    stop()
                snapshots.offer(partial(saver.save))  # a new object, so that it counts as unsaved
                if self._was_stopped:
                    snapshots.hurry()
                if chunk:
                    _show(shown.feed(chunk))
        _show(shown.finish())
        if self._was_stopped:
            _show(b"\n")  # our reason must be the last line, also after a progress bar
        _redact_termination_message(self._workspace.secrets)
        observer.close()
        return process.exit_code

    def _printed(self) -> Printed:
        scores, terminal = self._observer.scores_so_far(), self._observer.output.terminal
        return Printed(self._printed_bytes, len(scores.all), terminal.last_lines())

    def _stall_message(self) -> str:
        last = self._workspace.secrets.redact(self._printed().last_lines).rpartition("\n")[2]
        said = f" Its last line: {last[-200:]}" if last else ""
        return f"{self._why_stalled} If it was only waiting, raise {STALL_VARIABLE}.{said}"

    def _conclude_stalled(self) -> bool:
        """Write the result of a script that hung with a score, unless it had epochs left."""
        observer = self._observer
        with suppress(AmbiguousScoreError):
            scores = observer.scores()
            found, history = observer.files(scores), observer.history(scores, has_finished=True)
            if (
                history.chosen
                and self._epochs_done(scores) >= (observer.epochs or 1)
                and not (self._why_unusable(found) or self._is_idle(scores, history, found))
            ):
                warnings = [StudyWarning(reason="ScriptHung", message=_NEVER_EXITED)]
                fields = {"message": _NEVER_EXITED, **self._keep(history, found)}
                self._finish(outcome="Succeeded", warnings=warnings, **fields)
                return True
        return False

    def _write_progress(self, progress: Progress) -> None:
        """Pruners get this attempt's scores alone, which is fair to a script that began again."""
        epochs = self._observer.scores_so_far().epochs
        scores = [epoch.score for epoch in curve_of(epochs)]
        number = epochs[-1].epoch if epochs else None
        began_again = number is not None and number <= len(epochs)
        epoch = len(scores) + (0 if began_again else len(self._earlier.curve))
        self._workspace.write_progress(progress.replace(epoch=epoch, scores=scores))

    def _epochs_done(self, scores: Scores) -> int:
        """Earlier attempts count only if the script's own numbering shows that it resumed."""
        return max(len(scores.epochs), int(scores.epochs[-1].epoch or 0)) if scores.epochs else 0

    def _keep_side_files(self) -> None:
        """On a laptop, the logs and tables in the working folder outlive the copy."""
        if self._workspace.store.path_of("") and self._checkpoint.is_named:
            for name, file in self._working_folder.written().items():
                if is_worth_keeping(name) and file.stat().st_size <= _LARGEST_KEPT:
                    self._workspace.write(f"{_FILES_FOLDER}/{name}", file)

    def _finish_partly(self) -> None:
        if kept := self._keep_unfinished():
            self._workspace.finish_partly(ScriptResult, **kept)

    def _end_early(self, outcome: str, message: str, **fields: Any) -> None:
        self._finish(outcome=outcome, **self._keep_unfinished() | {"message": message}, **fields)

    def _keep_unfinished(self) -> dict[str, Any]:
        """Upload the checkpoint of a script that ended early, if its score is known."""
        history = self._observer.history_so_far()
        found = self._observer.files(self._observer.scores_so_far())
        if not (history.chosen and history.chosen.file) or self._why_unusable(found):
            return {}
        return self._keep(history, found)

    def _conclude(self) -> None:
        try:
            scores = self._observer.scores()
            found = self._observer.files(scores)
            if problem := self._why_no_score(scores) or self._why_unusable(found):
                return self._fail(problem)
            history = self._observer.history(scores, has_finished=True)
        except AmbiguousScoreError as error:
            return self._fail(str(error), f"The lines that matched:\n{error.lines}")
        if not history.chosen:
            return self._fail(_UNSCORED)
        if self._is_idle(scores, history, found):
            return self._fail(warm_start.IDLE)
        return self._finish(outcome="Succeeded", **self._keep(history, found))

    def _fail(self, problem: str, evidence: str | None = None) -> None:
        redact = self._workspace.secrets.redact  # first, as half of a secret is not recognised
        problem, lines = redact(problem)[:700], redact(self._observer.output.terminal.last_lines())
        room = _MAX_MESSAGE - len(problem) - 20
        said = f"Its last lines:\n{lines[-room:]}" if lines else "It printed nothing."
        message = f"{problem} {redact(evidence) if evidence else said}"
        self._finish(outcome="Failed", message=message[:_MAX_MESSAGE])

    def _why_no_score(self, scores: Scores) -> str | None:
        if scores.epochs or self._earlier.chosen:
            return None
        looked_for = f"{self._assignment.metric.name}, then = or :, then a number"
        if self._script.score:
            looked_for = f"the pattern {self._script.score}"
        found = self._observer.output.parser.unreadable
        near_miss = f" It found {found!r}, which is not a plain number." if found else ""
        return f"The script gave no score. script.score looks for {looked_for}.{near_miss}"

    def _why_unusable(self, found: dict[str, Path]) -> str | None:
        if shared := self._working_folder.overwritten():
            return (
                f"{shared[0]} changed during the trial. It is too large to copy, so all trials "
                "share it. If the script saves there, move the file away."
            )
        return self._checkpoint.why_unusable(found)

    def _is_idle(self, scores: Scores, history: History, found: dict[str, Path]) -> bool:
        student = self._assignment.student
        if not (student and self._has_taken_its_student) or self._earlier.curve:
            return False
        file = history.chosen and history.chosen.file
        return warm_start.is_idle(
            scores,
            self._observer.epochs,
            student,
            self._workspace.store,
            has_its_weights=bool(file and self._checkpoint.is_the_students(found[file])),
        )

    @property
    def _has_taken_its_student(self) -> bool:
        return "student" in self._script.placeholders or self._channel.was_taken("student")

    def _keep(self, history: History, found: dict[str, Path]) -> dict[str, Any]:
        """Upload the checkpoint, and return the fields of its result."""
        assert history.chosen
        scored_file = history.chosen.file
        unread = self._channel.unread_parameters(self._assignment.parameters)
        fields: dict[str, Any] = {
            "score": history.chosen.score,
            "metrics": history.chosen.metrics or None,
            "epochs": history.curve,
            "ignores_student": not self._has_taken_its_student or None,
            "unused_parameters": [n for n in unread if n not in self._script.placeholders] or None,
        }
        if not found:
            return fields
        name, name_of_a_folder = self._assignment.checkpoint_files
        with self._workspace.stopwatch.timing("upload"):
            if self._checkpoint.is_one_file:
                file = found[scored_file or self._script.checkpoint_name]
            else:
                name, file = name_of_a_folder, self._dir.with_name("checkpoint.zip")
                self._checkpoint.pack(found, file)
                if scored_file and len(self._checkpoint.models(found, Scores())) > 1:
                    fields["message"] = f"The score is that of {scored_file[-500:]}."
            self._workspace.write(name, file)
            return fields | {"checkpoint": name, "weights": digest_of_file(file)}


def _with_variables(word: str) -> str:
    """Replace $(NAME) as Kubernetes does in a container's command, where $$(NAME) escapes it."""

    def value(found: re.Match[str]) -> str:
        if found[2] not in os.environ:
            return found[0]
        return found[0][1:] if found[1] else os.environ[found[2]]

    return re.sub(r"(\$?)\$\(([\w.-]+)\)", value, word)


def _redact_termination_message(secrets: Secrets) -> None:
    """The kubelet shows what a script has written there in the pod's status."""
    with suppress(OSError):  # only a pod has the file
        if message := _TERMINATION_MESSAGE.read_bytes():
            _TERMINATION_MESSAGE.write_bytes(secrets.redact_bytes(message))


def _show(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def _device() -> str | None:
    """What the script was given. Whether it uses a GPU, only the script knows."""
    if os.getenv(contract.GPUS_VARIABLE, "0") == "0":
        return "cpu"
    return next(iter(query_gpus("name")), None)
