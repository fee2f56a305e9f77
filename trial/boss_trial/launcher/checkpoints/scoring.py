"""Gives a script's checkpoint the score of the epoch that it holds."""

import contextlib
import filecmp
import itertools
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from boss_core.contract import Epoch
from boss_core.documents import digest_of_file
from boss_trial.launcher.checkpoints.best_weights import RestoreHints
from boss_trial.launcher.checkpoints.discovery import CheckpointFiles, Scored, precedes
from boss_trial.launcher.checkpoints.matching import Matcher
from boss_trial.launcher.checkpoints.save_watcher import SaveWatcher
from boss_trial.launcher.scores.history import History, Report
from boss_trial.launcher.scores.reader import ScoreReader
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores
from boss_trial.launcher.start import Start

_SECONDS_TO_DIE = 2  # from an error in a save to the exit


class CheckpointScorer:
    def __init__(
        self,
        start: Start,
        reader: ScoreReader,
        checkpoint: CheckpointFiles,
        saves: SaveWatcher,
        source: str,
    ) -> None:
        self._start = start
        self._assignment = assignment = start.assignment
        self._reader = reader
        self._checkpoint = checkpoint
        self._saves = saves
        self._earlier = start.earlier
        # Hashed now, as the script may save the same weights over this file.
        scored = start.earlier.chosen.file if start.earlier.chosen else None
        self._restored = checkpoint.digest_of(scored) if scored else None
        self._hints = RestoreHints.in_source(source, assignment.metric.name)
        self._stopped_at = self._crashed_at = math.inf

    def note_stop(self) -> None:
        self._stopped_at = min(self._stopped_at, time.time())

    def note_crash(self) -> None:
        self._crashed_at = time.time() - _SECONDS_TO_DIE

    def history(self, scores: Scores, *, has_finished: bool) -> History:
        """Return the curve, and the score of the checkpoint as it is now, if it has one."""
        models = self._checkpoint.models(self._checkpoint.find(scores), scores)
        if models:
            reports = [*self._scores_of_files(models, scores, has_finished)]
        else:
            finite = [Report.of(r) for r in scores.epochs if math.isfinite(r.value)]
            reports = [*filter(None, [self._earlier.chosen]), *finite]
            if self._assignment.training.select_epoch == "Last":
                reports = reports[-1:]
        merit = self._assignment.metric.merit
        chosen = max(reports, key=lambda report: merit(report.score), default=None)
        return History(curve=self._curve(scores), chosen=chosen, epochs=self._epochs(scores))

    def history_so_far(self) -> History:
        """Return the history of a script that has not finished, with no score if in doubt."""
        scores = self._reader.scores_so_far()
        with contextlib.suppress(AmbiguousScoreError):
            return self.history(scores, has_finished=False)
        return History(curve=self._curve(scores), epochs=self._epochs(scores))

    def _epochs(self, scores: Scores) -> int | None:
        if not scores.epochs:
            return self._earlier.epochs
        return self._start.trained(scores.epochs[-1], scores, has_finished=False)

    def _curve(self, scores: Scores) -> list[Epoch]:
        return self._earlier.continued(scores.epochs, self._reader.planned_epochs)

    def _scores_of_files(
        self, models: Mapping[str, Path], scores: Scores, has_finished: bool
    ) -> Iterator[Report]:
        new = {n: file for n, file in models.items() if not self._checkpoint.is_as_restored(file)}
        if earlier := self._earlier.chosen:
            is_kept = earlier.file in models.keys() - new.keys() if earlier.file else not new
            yield from [earlier] * is_kept
            # A script that resumed may end by saving an earlier attempt's best weights again.
            for name in [n for n in new if self._equals_restored(new[n])]:
                del new[name]
                yield earlier.replace(file=name)
        if not scores.all:
            return
        new = {name: file for name, file in new.items() if not self._is_suspect(file, scores)}
        loaded = self._start.loaded
        if not scores.epochs:
            yield from (loaded.replace(file=file) for file in new if loaded)
            return
        logged_at, epoch = self._reader.output.restoring or (None, None)
        matcher = Matcher(
            scores,
            self._assignment.metric.merit,
            self._assignment.training.select_epoch,
            replace(self._hints, logged_at=logged_at, epoch=epoch),
            has_finished,
            self._reader.trained_on_at,
        )
        scored = self._checkpoint.score(new, matcher, self._saves)
        if self._checkpoint.is_a_pattern:
            if has_finished and len(scores.all) == 1 and self._reader.epochs != 1:
                self._refuse_rivals(scored, new)
            scored = _nearest_to_each_score(scored, new)
        for file, reading in scored:
            is_untrained = precedes(new[file], scores.epochs[0])
            if is_untrained and not scores.initial and self._checkpoint.equals_student(new[file]):
                student = self._assignment.own_student
                yield from [Report.of_student(student).replace(file=file)] if student else []
            elif reading is scores.initial and loaded:  # a second score would differ only by noise
                yield loaded.replace(file=file)
            elif math.isfinite(reading.value):
                position = self._start.position(reading, scores, has_finished=has_finished)
                yield Report.of(reading, file).replace(position=position)

    def _equals_restored(self, file: Path) -> bool:
        return self._restored is not None and digest_of_file(file) == self._restored

    def _refuse_rivals(self, scored: list[Scored], models: Mapping[str, Path]) -> None:
        """Raise if a script's only score may as well be that of its best model as of its last."""
        for a, b in itertools.pairwise(scored):
            one_is_best = ("best" in a.file.lower()) != ("best" in b.file.lower())
            may_be_either = one_is_best or self._hints.may_restore
            if may_be_either and not filecmp.cmp(models[a.file], models[b.file], shallow=False):
                raise AmbiguousScoreError(
                    f"script.checkpoint matches {a.file} and {b.file}, and the script gave only "
                    "one score.",
                    [a.reading],
                    "Name only the model that it scores.",
                )

    def _is_suspect(self, file: Path, scores: Scores) -> bool:
        """Whether a stop made the script save the file unscored, or a crash cut the save short."""
        last = scores.all[-1]
        if precedes(file, last) or last.at.earliest > self._stopped_at:
            return False
        closed = max([file.stat().st_mtime, *(save.latest for save in self._saves.times(file))])
        return closed >= min(self._stopped_at, self._crashed_at)


def _nearest_to_each_score(scored: list[Scored], models: Mapping[str, Path]) -> list[Scored]:
    """Keep one file for each score, as a script may save more often than it validates."""

    def distance(each: Scored) -> float:
        return abs(models[each.file].stat().st_mtime - each.reading.at.latest)

    farthest_first = sorted(scored, key=distance, reverse=True)
    return [*{id(each.reading): each for each in farthest_first}.values()]
