"""Decides how an attempt starts: from scratch, from its student, or where the last one stopped."""

import filecmp
import itertools
import math
import shutil
import statistics
from dataclasses import dataclass, replace
from pathlib import Path

from boss_core.contract import Position
from boss_core.programs.script.assignments import TrainScript
from boss_core.programs.script.placeholders import escaped
from boss_trial.launcher.checkpoints import files
from boss_trial.launcher.scores.history import History, Report
from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.selection import Scores
from boss_trial.launcher.script.folders import Folders


@dataclass(frozen=True)
class Start:
    assignment: TrainScript
    earlier: History
    """The earlier attempts' scores, and that of the checkpoint which the script finds in place."""
    arguments: list[str]
    """What is added to the command."""
    resumes: bool
    """Whether the script goes on from what an earlier attempt saved."""

    @property
    def epochs(self) -> int | None:
        """The value of {epochs}, unless that is a parameter and no whole number."""
        script, own = self.assignment.script, self.assignment.length
        if own is None:
            return None
        if script.counts_a_total:
            return self.student_epochs + own
        is_on_top = script.resumes_as_it_warm_starts or not script.resume
        return max(1, own - self._done) if is_on_top else own

    @property
    def student_epochs(self) -> int:
        student = self.assignment.student
        return student.position.epochs if student and student.position else 0

    @property
    def _done(self) -> int:
        """The epochs that earlier attempts have trained, and that this one builds on."""
        return (self.earlier.epochs or len(self.earlier.curve)) if self.resumes else 0

    @property
    def loaded(self) -> Report | None:
        """The score of the network that the script starts from, if that is known."""
        saved = self.earlier.chosen
        if self.resumes or (saved and saved.is_the_students):
            return saved
        student = self.assignment.own_student
        is_sure = self.assignment.script.takes_a_student and not self.earlier.curve
        return Report.of_student(student) if student and is_sure else None

    def without_a_rescore(self, scores: Scores) -> Scores:
        """Tell a new score of the loaded checkpoint from an epoch's, by the step in its line."""
        loaded = self.earlier.chosen if self.resumes else self.assignment.student
        step = loaded.position.step if loaded and loaded.position else None
        if step and not scores.initial and scores.epochs and scores.epochs[0].step == step:
            return replace(scores, initial=scores.epochs[0], epochs=scores.epochs[1:])
        return scores

    def trained(self, reading: Reading, scores: Scores, *, has_finished: bool) -> int:
        """Return how many of its own epochs the trial had trained at that score, rounded up."""
        if reading is scores.initial:
            return self._done
        planned = self.assignment.length or len(scores.epochs)
        count = next(
            (n for n, r in enumerate(scores.epochs, 1) if r is reading), len(scores.epochs)
        )
        script, stride = self.assignment.script, self._stride(scores)
        if script.counts_a_total and script.steps and reading.step and reading.epoch is None:
            total = math.ceil((reading.step - (script.steps.plus or 0)) / script.steps.per_epoch)
            if self.student_epochs <= total <= self.student_epochs + planned:
                return total - self.student_epochs
        if has_finished and (self.earlier.curve or not stride):
            # Only the end is known. Too high a count costs a child time, and too low its training.
            stride = stride or max(1, planned - self._done) / len(scores.epochs)
            return max(0, math.ceil(planned - (len(scores.epochs) - count) * stride - 1e-6))
        return min(planned, math.ceil(self._done + count * (stride or 1) - 1e-6))

    def position(self, reading: Reading, scores: Scores, *, has_finished: bool) -> Position | None:
        """Return how far the network that has this score was trained, if the script needs it."""
        script = self.assignment.script
        if not (script.warm_start or script.resume or script.steps):
            return None
        epochs = self.student_epochs + self.trained(reading, scores, has_finished=has_finished)
        may_rescore = reading.epoch is None and (scores.initial or script.counts_a_total)
        return Position(epochs=epochs, step=reading.step if may_rescore else None)

    def _stride(self, scores: Scores) -> float:
        """Return the epochs between two scores, or 0 if their lines do not tell."""
        steps, places = self.assignment.script.steps, []
        for reading in scores.all:
            if reading.epoch is not None:
                places.append(reading.epoch)
            elif steps and reading.step is not None:
                places.append(reading.step / steps.per_epoch)
        gaps = [later - place for place, later in itertools.pairwise(places)]
        return max(0, statistics.median(gaps or [0]))


def prepare(
    assignment: TrainScript, earlier: History, student: Path | None, folders: Folders
) -> Start:
    """Apply script.resume or script.warmStart. So far, `folders` hold only a snapshot's files."""
    resume, warm_start = assignment.script.resume, assignment.script.warm_start
    matches = folders.matches(resume.if_exists) if resume else []
    if student and warm_start and warm_start.copy_to:
        # A resume from the student's files might restore its settings and its count of epochs.
        copy = folders.path(warm_start.copy_to)
        matches = [
            match
            for match in matches
            if not (
                match.is_relative_to(copy) and _is_a_copy(student / match.relative_to(copy), match)
            )
        ]
    if resume and matches:
        newest = _newest_whole(matches, folders)
        pattern, name = resume.if_exists.removeprefix("./").rstrip("/"), folders.name(newest)
        arguments = [word.replace(pattern, escaped(name)) for word in resume.args]
        return Start(assignment, earlier, arguments, resumes=True)
    if not (warm_start and student):
        return Start(assignment, earlier, [], resumes=False)
    resumes = False
    if warm_start.copy_to and folders.matches(warm_start.copy_to):
        resumes = not _is_a_copy(student, folders.path(warm_start.copy_to))
    elif warm_start.copy_to:
        _copy(student, folders.path(warm_start.copy_to))
        own = assignment.own_student
        earlier = earlier.replace(chosen=earlier.chosen or (own and Report.of_student(own)))
    return Start(assignment, earlier, warm_start.args or [], resumes)


def _newest_whole(matches: list[Path], folders: Folders) -> Path:
    """Return the newest match, or the one before it if the stop left that with fewer files."""
    times = {m: [stamp.modified_ns for stamp in folders.stamps(m).values()] for m in matches}
    newest_first = sorted(matches, key=lambda match: max(times[match]), reverse=True)
    return max(newest_first[:2], key=lambda match: len(times[match]))


def _is_a_copy(student: Path, target: Path) -> bool:
    pairs = [(student / file.relative_to(target), file) for file in files.stamps(target)]
    return all(theirs.is_file() and filecmp.cmp(theirs, own, False) for theirs, own in pairs)


def _copy(student: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_dir():  # what the user's own runs have left in the working folder
        shutil.rmtree(target)
    target.unlink(missing_ok=True)
    (shutil.copytree if student.is_dir() else shutil.copy2)(student, target)
