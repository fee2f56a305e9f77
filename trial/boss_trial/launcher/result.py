"""Turns a script's scores and checkpoint into the attempt's result, or says what is missing."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boss_core.api.status import StudyWarning
from boss_core.programs.script.assignments import ScriptResult, TrainScript
from boss_trial.errors import InterruptionError
from boss_trial.launcher import snapshot, warm_start
from boss_trial.launcher.checkpoints.discovery import CheckpointFiles
from boss_trial.launcher.checkpoints.scoring import CheckpointScorer
from boss_trial.launcher.scores.history import History
from boss_trial.launcher.scores.reader import ScoreReader
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores
from boss_trial.launcher.script.library import LibraryChannel
from boss_trial.launcher.start import Start
from boss_trial.workspace import Workspace

STARTS_OVER = "The trial starts over, as the script gave no result after it had resumed."
_MAX_MESSAGE = 1024
_UNSCORED = (
    "The script gave no score for the checkpoint that it saved last. Have it validate after its "
    "last step of training."
)
_NEVER_EXITED = (
    "The script hung after its last score, and was stopped. The trial keeps that score, though "
    "its training may be incomplete. Look for a thread or a child process that never ends."
)

Fields = dict[str, Any]


@dataclass(frozen=True)
class ResultWriter:
    """Writes the result of a script that has ended. Each public method is one way to end."""

    workspace: Workspace
    assignment: TrainScript
    reader: ScoreReader
    checkpoint: CheckpointFiles
    scorer: CheckpointScorer
    library: LibraryChannel
    start: Start
    is_restored: bool
    """Whether the script was given a snapshot's files."""

    def completed(self) -> None:
        """Write the result of a script that exited with 0."""
        try:
            scores = self.reader.scores()
            found = self.checkpoint.find(scores)
            earlier = self.start.earlier
            if not (scores.epochs or (earlier.chosen and earlier.curve)):
                if self.assignment.student and (
                    scores.initial or self.assignment.script.warm_start
                ):
                    return self._fail(warm_start.TRAINED_NOTHING)
                return self._fail(self.reader.explain_no_score())
            if problem := self.checkpoint.why_unusable(found):
                return self._fail(problem)
            history = self.scorer.history(scores, has_finished=True)
        except AmbiguousScoreError as error:
            return self._fail(
                str(error), error.lines and f"The lines that matched:\n{error.lines}"
            )
        if not history.chosen:
            return self._fail(_UNSCORED)
        if self._trained_nothing(scores, history, found):
            return self._fail(warm_start.TRAINED_NOTHING)
        return self._finish(outcome="Succeeded", **self._upload(history, found))

    def hung(self) -> bool:
        """Write the result of a script that hung after its last epoch. Return whether it had."""
        with suppress(AmbiguousScoreError):
            scores = self.reader.scores()
            found = self.checkpoint.find(scores)
            history = self.scorer.history(scores, has_finished=True)
            if (
                history.chosen
                and _epochs_done(scores, self.start) >= (self.reader.epochs or 1)
                and not self.checkpoint.why_unusable(found)
                and not self._trained_nothing(scores, history, found)
            ):
                warnings = [StudyWarning(reason="ScriptHung", message=_NEVER_EXITED)]
                fields = {"message": _NEVER_EXITED, **self._upload(history, found)}
                self._finish(outcome="Succeeded", warnings=warnings, **fields)
                return True
        return False

    def ended_early(self, outcome: str, message: str, **fields: Any) -> None:
        """Write the result of a script that diverged or ran out of memory."""
        self._finish(outcome=outcome, **self._upload_so_far() | {"message": message}, **fields)

    def refused(self, problem: str) -> None:
        """Write the result of a script whose checkpoint cannot be kept."""
        self._finish(outcome="Failed", message=problem[:_MAX_MESSAGE])

    def interrupted(self) -> None:
        """Write a partial result for a script that was stopped or crashed, if it has a score."""
        if fields := self._upload_so_far():
            self.workspace.finish_partly(ScriptResult, **fields)

    def _finish(self, **fields: Any) -> None:
        self.workspace.finish(ScriptResult, **fields)

    def _fail(self, problem: str, evidence: str | None = None) -> None:
        redact = self.workspace.secrets.redact  # first, as half of a secret is not recognised
        problem, lines = redact(problem)[:700], redact(self.reader.last_lines())
        if self.is_restored:  # the stop may have come between a save and its score
            snapshot.discard(self.workspace)
            raise InterruptionError(f"{STARTS_OVER} {problem}")
        room = _MAX_MESSAGE - len(problem) - 20
        printed = f"Its last lines:\n{lines[-room:]}" if lines else "It printed nothing."
        message = f"{problem} {redact(evidence) if evidence else printed}"
        self._finish(outcome="Failed", message=message[:_MAX_MESSAGE])

    def _trained_nothing(self, scores: Scores, history: History, found: dict[str, Path]) -> bool:
        student = self.assignment.student
        if not (student and self._uses_student) or self.start.earlier.curve:
            return False
        file = history.chosen and history.chosen.file
        return warm_start.trained_nothing(
            scores,
            self.reader.epochs,
            student,
            self.workspace.store,
            has_its_weights=bool(file and self.checkpoint.equals_student(found[file])),
        )

    @property
    def _uses_student(self) -> bool:
        return self.assignment.script.takes_a_student or self.library.was_read("student")

    def _upload_so_far(self) -> Fields:
        """Upload the checkpoint of a script that did not finish, if its score is known."""
        history = self.scorer.history_so_far()
        found = self.checkpoint.find(self.reader.scores_so_far())
        is_new = history.chosen and history.chosen.file and not history.chosen.is_the_students
        if not is_new or self.checkpoint.why_unusable(found):
            return {}
        return self._upload(history, found, has_finished=False)

    def _upload(
        self, history: History, found: dict[str, Path], *, has_finished: bool = True
    ) -> Fields:
        """Upload the checkpoint, and return the fields of its result."""
        assert history.chosen
        script, scored_file = self.assignment.script, history.chosen.file
        unread = self.library.unread_parameters(self.assignment.parameters)
        told = ["command", "files", *["warmStart.args"] * bool(self.assignment.student)]
        passed = script.placeholders_of(*told) + ["epochs"] * bool(script.steps)
        fields: Fields = {
            "score": history.chosen.score,
            "metrics": history.chosen.metrics or None,
            "epochs": history.curve,
            "ignores_student": not self._uses_student or None,
            "unused_parameters": [n for n in unread if n not in passed] or None,
            "position": history.chosen.position,
        }
        if history.chosen.is_the_students:
            fields["message"] = warm_start.NEVER_IMPROVED
        if not found:
            return fields
        name, archive_name = self.assignment.checkpoint_files
        with self.workspace.stopwatch.timing("upload"):
            kept = self.checkpoint.kept(found, scored_file, has_finished=has_finished)
            content = kept if isinstance(kept, Path) else self.checkpoint.pack(kept)
            if not isinstance(kept, Path):
                name = archive_name
                if scored_file and len(self.checkpoint.models(kept, Scores())) > 1:
                    fields["message"] = f"The score is that of {scored_file[-500:]}."
            digest = self.workspace.write_checkpoint(name, content)
            return fields | {"checkpoint": name, "weights": digest}


def _epochs_done(scores: Scores, start: Start) -> int:
    """Count epochs. Earlier attempts count only if the script's numbering shows it resumed."""
    number = int(scores.epochs[-1].epoch or 0) if scores.epochs else 0
    theirs = start.student_epochs if start.assignment.script.counts_a_total else 0
    return max(len(scores.epochs), number - theirs)
