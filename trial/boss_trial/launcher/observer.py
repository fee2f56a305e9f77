"""Follows a running script's scores and saves, and says what they amount to."""

import contextlib
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from boss_core.programs.script.assignments import TrainScript
from boss_trial.launcher.checkpoints.best_weights import Signs
from boss_trial.launcher.checkpoints.discovery import CheckpointFiles, precedes
from boss_trial.launcher.checkpoints.matching import Matcher
from boss_trial.launcher.checkpoints.save_watcher import SaveWatcher
from boss_trial.launcher.scores.history import History, Report
from boss_trial.launcher.scores.output import Output
from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores, select
from boss_trial.launcher.scores.terminal import Interval
from boss_trial.launcher.script.library import Channel

_SECONDS_TO_DIE = 2  # from an error in a save to the exit


class Observer:
    def __init__(
        self,
        assignment: TrainScript,
        channel: Channel,
        checkpoint: CheckpointFiles,
        earlier: History,
        terminal: Path,
        source: str,
    ) -> None:
        self._assignment = assignment
        self._channel = channel
        self._checkpoint = checkpoint
        self._earlier = earlier
        self._signs = Signs.in_source(source, assignment.metric.name)
        self._reported: list[Reading] = []
        self._stopped_at = self._crashed_at = math.inf
        self.output = Output(assignment.metric.name, assignment.script.score)
        self.watcher = SaveWatcher(checkpoint.folders_to_watch, [terminal, channel.reports])
        planned = assignment.parameters.get("epochs", assignment.training.epochs)
        self._planned = planned if isinstance(planned, int) else 0
        is_told = "epochs" in assignment.script.placeholders
        self.epochs = (self._planned or None) if is_told else None
        """The length of the trial, if the script was told it."""

    def take(self, chunk: bytes, at: Interval) -> None:
        self.watcher.poll()
        self._reported += self._channel.new_reports()
        if chunk:
            self.output.feed(chunk, at)

    def close(self) -> None:
        self.take(b"", Interval(0, 0))
        self.output.close()

    def note_stop(self) -> None:
        self._stopped_at = min(self._stopped_at, time.time())

    def note_crash(self) -> None:
        self._crashed_at = time.time() - _SECONDS_TO_DIE

    def scores(self) -> Scores:
        """Those of this attempt. A script that reports its scores may well print them too."""
        if self._reported:
            return Scores([*self._reported])
        readings = self.output.readings(self.epochs, self.watcher.has_seen_a_save)
        return select(readings, self.epochs, is_trusted=self.output.parser.has_own_pattern)

    def scores_so_far(self) -> Scores:
        with contextlib.suppress(AmbiguousScoreError):  # the next lines may clear it up
            return self.scores()
        return Scores()

    def files(self, scores: Scores) -> dict[str, Path]:
        return self._checkpoint.find(next(iter(scores.all), None))

    def history(self, scores: Scores, *, has_finished: bool) -> History:
        """The curve, and the score of the checkpoint as it is now, if it has one."""
        models = self._checkpoint.models(self.files(scores), scores)
        if models:
            reports = [*self._of_the_files(models, scores, has_finished)]
        else:
            finite = [Report.of(r) for r in scores.epochs if math.isfinite(r.value)]
            reports = [*filter(None, [self._earlier.chosen]), *finite]
            if self._assignment.training.select_epoch == "Last":
                reports = reports[-1:]
        merit = self._assignment.metric.merit
        chosen = max(reports, key=lambda report: merit(report.score), default=None)
        return History(curve=self._earlier.continued(scores.epochs, self._planned), chosen=chosen)

    def history_so_far(self) -> History:
        scores = self.scores_so_far()
        with contextlib.suppress(AmbiguousScoreError):
            return self.history(scores, has_finished=False)
        return History(curve=self._earlier.continued(scores.epochs, self._planned))

    def _of_the_files(
        self, models: Mapping[str, Path], scores: Scores, has_finished: bool
    ) -> Iterator[Report]:
        new = {n: file for n, file in models.items() if not self._checkpoint.is_as_restored(file)}
        if earlier := self._earlier.chosen:
            is_kept = earlier.file in models.keys() - new.keys() if earlier.file else not new
            yield from [earlier] * is_kept
        if not scores.epochs:
            return
        new = {name: file for name, file in new.items() if not self._is_suspect(file, scores)}
        said_at, epoch = self.output.restoring or (None, None)
        matcher = Matcher(
            scores,
            self._assignment.metric.merit,
            self._assignment.training.select_epoch,
            replace(self._signs, said_at=said_at, epoch=epoch),
            has_finished,
            None if self._reported else self.output.trained_on_at,
        )
        for file, reading in self._checkpoint.score(new, matcher, self.watcher):
            is_untrained = precedes(new[file], scores.epochs[0])
            if is_untrained and not scores.initial and self._checkpoint.is_the_students(new[file]):
                student = self._assignment.own_student
                yield from [Report(score=student.score, file=file)] if student else []
            elif math.isfinite(reading.value):
                yield Report.of(reading, file)

    def _is_suspect(self, file: Path, scores: Scores) -> bool:
        """What a signal made the script save has no score, and a save cut short is no model."""
        last = scores.all[-1]
        if precedes(file, last) or last.at.earliest > self._stopped_at:
            return False
        closed = max([file.stat().st_mtime, *(save.latest for save in self.watcher.times(file))])
        return closed >= min(self._stopped_at, self._crashed_at)
