"""Reads a running script's scores, from its calls of `trial.report` or else from its output."""

from collections.abc import Callable
from contextlib import suppress

from boss_trial.launcher.scores.output import Output
from boss_trial.launcher.scores.parsing import Reading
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
    ) -> None:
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
        if chunk:
            self.output.feed(chunk, at)

    def close(self) -> None:
        self._reported += self._new_reports()
        self.output.close()

    def scores(self) -> Scores:
        """Return the scores, or raise `AmbiguousScoreError` if the output leaves them in doubt."""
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
        return None if self._reported else self.output.trained_on_at

    def last_lines(self) -> str:
        return self.output.terminal.last_lines()

    def explain_no_score(self) -> str:
        looked_for = f"{self._metric}, then = or :, then a number"
        if self._pattern:
            looked_for = f"the pattern {self._pattern}"
        found = self.output.parser.unreadable
        near_miss = f" It found {found!r}, which is not a plain number." if found else ""
        return f"The script gave no score. script.score looks for {looked_for}.{near_miss}"
