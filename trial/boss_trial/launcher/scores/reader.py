"""Reads a running script's scores, from script.scoreFile, `trial.report` or its output."""

from collections.abc import Callable
from contextlib import suppress

from boss_trial.launcher.scores.output import Output
from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.score_file import ScoreFile
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores, select
from boss_trial.launcher.scores.terminal import Interval
from boss_trial.launcher.start import Start


class ScoreReader:
    """Collects the scores of one attempt."""

    def __init__(
        self,
        start: Start,
        new_reports: Callable[[], list[Reading]],
        has_saved_between: Callable[[float, float], bool],
        file: ScoreFile | None,
    ) -> None:
        self._file = file
        self._start, assignment = start, start.assignment
        self._metric, self._pattern = assignment.metric.name, assignment.script.score
        self._new_reports = new_reports
        self._has_saved_between = has_saved_between
        self._reported: list[Reading] = []
        self.output = Output(self._metric, self._pattern)
        self.planned_epochs = assignment.length or 0
        self.epochs = (assignment.length or None) if assignment.script.takes_a_length else None
        """The length of the trial, if the script was told it."""

    def feed(self, chunk: bytes, at: Interval) -> None:
        """Take in a chunk of output, which may be empty, and any new reports."""
        self._reported += self._new_reports()
        if self._file:
            self._file.poll()
        if chunk:
            self.output.feed(chunk, at)

    def close(self, *, has_finished: bool) -> None:
        if self._file:
            self._file.close(has_finished=has_finished)
        self._reported += self._new_reports()
        self.output.close()

    def scores(self) -> Scores:
        """Return the scores, or raise `AmbiguousScoreError` if the output leaves them in doubt."""
        if self._file:
            return self._start.without_a_rescore(self._file.scores(self.epochs))
        if self._reported:  # a script that reports its scores may well print them too
            return Scores([*self._reported])
        readings = self.output.readings(self.epochs, self._has_saved_between)
        scores = select(readings, self.epochs, is_trusted=self._pattern is not None)
        return self._start.without_a_rescore(scores)

    def scores_so_far(self) -> Scores:
        """Return the scores, or none while they are in doubt, which later lines may clear up."""
        with suppress(AmbiguousScoreError):
            return self.scores()
        return Scores()

    @property
    def trained_on_at(self) -> Interval | None:
        """When the script first logged a training step that came after its last score."""
        if self._file:
            return self._file.trained_on_at
        return None if self._reported else self.output.trained_on_at

    def last_lines(self) -> str:
        return self.output.terminal.last_lines()

    def explain_no_score(self) -> str:
        if self._file:
            return self._file.explain_no_score()
        looked_for = f"{self._metric}, then = or :, then a number"
        if self._pattern:
            looked_for = f"the pattern {self._pattern}"
        found = self.output.parser.unreadable
        near_miss = f" It found {found!r}, which is not a plain number." if found else ""
        return f"The script gave no score. script.score looks for {looked_for}.{near_miss}"
