"""Works out which of a script's scores belongs to a file that it saved.

The order and the times of scores and saves are used, so the script may keep its best model, its
last, every tenth, or the best by another metric. Numbers in a file's name narrow the choice.
"""

import itertools
import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from boss_trial.launcher.checkpoints.best_weights import RestoreHints
from boss_trial.launcher.checkpoints.names import scores_named
from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores
from boss_trial.launcher.scores.terminal import Interval

Merit = Callable[[float], float]

_LONGEST_QUICK_SAVE = 0.1
_FLUSH = "flush script.scoreFile after each row."
_JITTER = 0.02  # seconds by which a busy machine may hold a script up


@dataclass(frozen=True)
class SavedFile:
    name: str
    written: Interval
    """When its present content was written."""
    saves: Sequence[Interval] = ()
    """When it was saved, each time, if that is known."""
    is_silent_since: bool = False
    """Whether the script is known to have printed nothing since."""
    saved_as: str = ""
    """The path under which its content was first saved."""
    series: Sequence[str] = ()
    """If that is numbered, the paths of all saves that differ from it only in their numbers."""

    @property
    def is_called_best(self) -> bool:
        return "best" in self.name.lower()

    def precedes(self, score: Reading) -> bool:
        return self.written.latest < score.at.earliest


@dataclass(frozen=True)
class Matcher:
    """Pairs saved files with the scores of one attempt."""

    scores: Scores
    merit: Merit
    select_epoch: Literal["Auto", "Best", "Last"]
    """What the user says that the script keeps. It decides only where the evidence does not."""
    hints: RestoreHints
    has_finished: bool
    trained_on_at: Interval | None = None
    """When the script first logged a training step that came after its last score."""

    def score_of(self, file: SavedFile) -> Reading | None:
        """Return the file's score, or None if the script had not scored it."""
        scores = self.scores.all
        neighbours = _neighbours(scores, file)
        scheduled = [last for last in self._schedules(file) if last in neighbours]
        is_after_the_epochs = neighbours[-1] in (self.scores.epochs[-1], self.scores.final)
        if not self.has_finished and is_after_the_epochs and not self._was_scored(file, scheduled):
            return None
        named = scores_named(
            file.saved_as, file.series, self.scores.epochs, has_finished=self.has_finished
        )
        if named == []:
            return None
        candidates = self._by_time(file, neighbours, scheduled, is_after_the_epochs)
        if possible := [r for r in named or () if r in neighbours]:
            candidates = [r for r in candidates if r in possible] or possible
        score = self._choose(candidates, file)
        return None if score is scores[-1] and self._follows_more_training(file) else score

    def _by_time(
        self,
        file: SavedFile,
        neighbours: Sequence[Reading],
        scheduled: list[Reading],
        is_after_the_epochs: bool,
    ) -> list[Reading]:
        """Return the scores that the times of the file's saves allow."""
        nearest = _nearest(neighbours, file.written)
        first = [r for r in scheduled if r in nearest]
        if self._may_be_from_the_end(file, nearest) and self._is_an_extra_save(file, first):
            # A single save is also what a script makes whose first epoch stays its best.
            first = first if len(file.saves) == 1 and not file.is_silent_since else []
            at_the_end = [] if first and file.is_called_best else self._saved_at_the_end(file)
            candidates = [*first, *at_the_end]
        elif file.is_silent_since and is_after_the_epochs:
            candidates = self.scores.all[-1:]
        elif first:
            candidates = first
        elif scheduled:
            # Scoring or saving takes longer than training, or the number of saves fits by chance.
            is_sure = file.is_called_best or len(file.saves) > 2 or self._saves_first(file)
            candidates = scheduled if is_sure else [*scheduled, *nearest]
        elif self._saves_first(file) and not file.is_called_best:
            candidates = [*nearest, *[r for r in neighbours if file.precedes(r)][:1]]
        else:
            candidates = nearest
        return candidates

    def _is_an_extra_save(self, file: SavedFile, scheduled: list[Reading]) -> bool:
        """Whether the last save is the only one, or follows one for each improvement."""
        better = self._improvements(self.scores.epochs, ties=False)
        is_open = not scheduled or self.hints.may_restore
        follows = is_open and _fits(file.saves[:-1], better, self.scores.all)
        is_last = file.is_silent_since or self.scores.epochs[-1].at.latest < file.written.earliest
        return len(file.saves) == 1 or (follows and is_last)

    def _follows_more_training(self, file: SavedFile) -> bool:
        logged = self.trained_on_at
        if logged and (file.is_silent_since or logged.latest < file.written.earliest):
            return True
        if len(self.scores.epochs) < 2 or self.scores.final:
            return False
        # Where scores come only now and then, training may go on after the last without a word.
        before, last = self.scores.epochs[-2:]
        is_sparse = (last.epoch or last.step or 0) - (before.epoch or before.step or 0) > 1
        delay = file.written.earliest - last.at.latest
        return is_sparse and delay > _gap(before.at, last.at) / 3 + _LONGEST_QUICK_SAVE

    def _may_be_from_the_end(self, file: SavedFile, nearest: list[Reading]) -> bool:
        last = self.scores.epochs[-1]
        if len(file.series) > 1 or (last.is_late and file.written.latest < sum(last.at) / 2):
            return False
        return last in nearest or last.at.latest < file.written.earliest

    def _saves_first(self, file: SavedFile) -> bool:
        return bool(file.saves) and file.saves[0].latest < self.scores.all[0].at.earliest

    def _schedules(self, file: SavedFile) -> Iterator[Reading]:
        """Yield the last score of each usual saving schedule that fits all of the file's saves."""
        scores, epochs = self.scores.all, self.scores.epochs
        schedules = [epochs, scores[:-1] if self.scores.final else scores]
        for series in [*schedules]:
            for ties in (False, True):
                better = self._improvements(series, ties)
                schedules += [better, [r for r in better if r is not self.scores.initial]]
        # A best model may be saved once before training, which looks like a save in every epoch.
        if file.is_called_best and _fits(file.saves[1:], schedules[2], scores):
            yield schedules[2][-1]
            if self._saves_first(file):
                return
        yield from (schedule[-1] for schedule in schedules if _fits(file.saves, schedule, scores))

    def _improvements(self, scores: Sequence[Reading], ties: bool) -> list[Reading]:
        found, best = [], -math.inf
        for reading in scores:
            if (merit := self.merit(reading.value)) > best or (ties and merit == best):
                found.append(reading)
                best = merit
        return found

    def _was_scored(self, file: SavedFile, scheduled: list[Reading]) -> bool:
        """Whether a save at about the time of the last score is not that of the next epoch."""
        scores = self.scores.all
        if scheduled or file.precedes(scores[-1]):
            return True
        epoch = _gap(scores[-2].at, scores[-1].at) if len(scores) > 1 else math.inf
        return (
            not self._saves_first(file) and _gap(file.written, scores[-1].at) < epoch / 3 + _JITTER
        )

    def _saved_at_the_end(self, file: SavedFile) -> list[Reading]:
        """Return the scores that a final save may have, as the best weights may be restored."""
        epochs, hints = self.scores.epochs, self.hints
        if self.scores.final or not self.has_finished or self.select_epoch == "Last":
            return [self.scores.final or epochs[-1]]
        best = self._improvements(epochs, ties=False)[-1:] or epochs[-1:]
        logged = hints.logged_at
        has_logged_it = bool(
            logged and (file.is_silent_since or logged.latest < file.written.earliest)
        )
        if hints.epoch and hints.epoch <= len(epochs):
            return [epochs[hints.epoch - 1]]
        is_named = file.is_called_best and len(file.saves) == 1
        weak_hints = is_named + self.scores.announces_its_best + hints.may_restore
        is_sure = hints.does_restore or has_logged_it or weak_hints > 1
        if (is_sure and not hints.by_another_metric) or self.select_epoch == "Best":
            return best
        may_have_logged_it = logged and logged.earliest <= file.written.latest
        return [*best, epochs[-1]] if weak_hints or may_have_logged_it else epochs[-1:]

    def _choose(self, candidates: list[Reading], file: SavedFile) -> Reading:
        """Return the only possible score, or raise `AmbiguousScoreError`."""
        if len({str(r.value) for r in candidates}) == 1:
            return candidates[-1]
        best = self._improvements(self.scores.all, ties=False)[-1:]
        stated = {"Best": best, "Last": self.scores.all[-1:], "Auto": []}[self.select_epoch]
        if stated and stated[0] in candidates:
            return stated[0]
        raise AmbiguousScoreError(
            f"It is not clear which epoch {file.name} holds.",
            candidates,
            "Set training.selectEpoch to Best or Last, whichever the script keeps, or have it "
            + (_FLUSH if candidates[0].is_late else "print the score of the model that it saves."),
        )


def _neighbours(scores: Sequence[Reading], file: SavedFile) -> Sequence[Reading]:
    """Return the scores that may have come just before or just after the file was written."""
    surely_before = sum(r.at.latest < file.written.earliest for r in scores)
    perhaps_before = sum(not file.precedes(r) for r in scores)
    return scores[max(0, surely_before - 1) : perhaps_before + 1]


def _nearest(scores: Sequence[Reading], written: Interval) -> list[Reading]:
    """Return the scores nearest to a save. A whole epoch lies between it and any other."""
    closest = min(_gap(r.at, written) + _width(r.at) for r in scores)
    return [r for r in scores if _gap(r.at, written) <= 2 * closest + _JITTER]


def _fits(
    saves: Sequence[Interval], schedule: Sequence[Reading], scores: Sequence[Reading]
) -> bool:
    """Whether there is a save for each of these scores, and none is an epoch out of step."""
    if not saves or len(saves) != len(schedule):
        return False
    if len(scores) == 1:
        return True
    epoch = statistics.median(b.at.latest - a.at.latest for a, b in itertools.pairwise(scores))
    lags = [save.latest - score.at.latest for save, score in zip(saves, schedule, strict=True)]
    # Epochs this short cannot be timed, but their saves can be counted.
    return epoch < _JITTER or max(lags) - min(lags) <= epoch / 2


def _gap(a: Interval, b: Interval) -> float:
    return max(0, a.earliest - b.latest, b.earliest - a.latest)


def _width(interval: Interval) -> float:
    return interval.latest - interval.earliest
