"""Follows script.scoreFile as it grows, and works out which rows are new and when they came."""

import contextlib
import difflib
import itertools
import operator
import re
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from boss_trial.launcher.checkpoints.files import CLOCK_TICK, Stamp, stamps
from boss_trial.launcher.scores.parsing import NUMBER, Reading, split_in
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores
from boss_trial.launcher.scores.tables import MalformedError, Row, rows_in
from boss_trial.launcher.scores.terminal import Interval
from boss_trial.launcher.script.folders import Folders, matches_name, shown

MAX_BYTES = 2**26
_PAUSE = 10  # times as long as a look took, so that a large file costs a tenth of a core
# A file that has lost rows for this long was started over, and is not just being rewritten.
_SECONDS_TO_REWRITE = 0.05
_SECONDS_EMPTY = 1
_NAMES_SHOWN = 12
_NO_ROWS = "It has no whole row of CSV under a header, and no whole JSON object."

_VALUE = re.compile(rf"(?:[\w.]+\()?({NUMBER})(?: ?%|(?:, \w+=.*)?\))?")  # also in tensor()
_NO_VALUE = ("na", "n/a", "none", "null", "-")
_EPOCH = ("epoch", "epochs")
_STEP = ("step", "steps", "global_step", "iter", "iteration")
_SPLIT = ("split", "phase", "mode", "stage")

_Mark = tuple[float | None, int | None, str]
"""What identifies a score: its epoch, its step and its value."""


@dataclass
class _File:
    stamp: Stamp | None = None
    marks: list[_Mark] = field(default_factory=list)
    restored: bytes = b""
    """What it held before the script started."""
    names: list[str] = field(default_factory=list)
    problem: str | None = None


class ScoreFile:
    """The scores that one attempt adds to the files that match a pattern.

    Rows that came with a snapshot or a student are not its own, even copied.
    """

    def __init__(self, pattern: str, key: str, folders: Folders, student: Path | None) -> None:
        self.key, self._pattern, self._folders = key, pattern, folders
        self.trained_on_at: Interval | None = None
        """When, since its last score, the script first logged a later training step."""
        self._files: dict[Path, _File] = {}
        self._readings: list[Reading] = []
        self._looked_at = self._scored_at = self._next_look = time.time()
        self._old: dict[Path, list[_Mark]] = {}
        name = Path(pattern).name
        theirs = [f for f in (stamps(student) if student else ()) if matches_name(name, f)]
        for path in [*theirs, *folders.matches(pattern, with_inputs=True)]:
            with contextlib.suppress(OSError, MalformedError):
                data = _read(path)
                marks = [*map(_mark, _parse(data, key, is_complete=True).readings)]
                # A trial with the settings of the user's own run repeats that run's very scores.
                if marks and folders.discard_input(path):
                    continue
                self._old[path] = marks
                self._files[path] = _File(stamps(path).get(path), marks, data)

    def may_be(self, file: Path) -> bool:
        return matches_name(self._pattern, file)

    def _find(self) -> list[Path]:
        return [path for path in self._folders.matches(self._pattern) if path.is_file()]

    def poll(self) -> None:
        if time.time() >= self._next_look:
            started = time.thread_time()
            self._look()
            self._next_look = time.time() + _PAUSE * (time.thread_time() - started)

    def close(self, *, has_finished: bool) -> None:
        """Read the rest. Only a script that has finished leaves a whole last line with no end."""
        self._look(is_last=True, is_complete=has_finished)

    def scores(self, epochs: int | None) -> Scores:
        """Return the scores. `epochs` is the length of the trial, if the script was told it."""
        for path, file in [*self._files.items()]:
            if file.problem:
                raise AmbiguousScoreError(f"script.scoreFile: {path.name}", [], file.problem)
        readings, initial, final = [*self._readings], None, None
        if len(readings) > 1:
            *earlier, last = readings
            has_one_more = len(earlier) == epochs
            is_a_repeat = last.value in [r.value for r in earlier]
            if has_one_more and readings[0].step == 0 and readings[1].step != 1:
                initial = readings.pop(0)
            elif _are_at_one_place(earlier[-1], last) or (has_one_more and is_a_repeat):
                final = readings.pop()  # as after the best weights were restored
        for pair in itertools.pairwise(readings):
            if _are_at_one_place(*pair):
                why = f"script.scoreFile has several values of {self.key} for one epoch or step."
                advice = "Name one file, and a key that has only the validation score."
                raise AmbiguousScoreError(why, pair, advice)
        return Scores(readings, initial, final)

    def explain_no_score(self) -> str:
        if not (paths := [path for path in self._find() if path in self._files]):
            where, there = shown(self._pattern), self._folders.describe(self._pattern)
            return f"script.scoreFile.path: the script wrote no file at {where}. {there}"
        name, file = paths[-1].name, self._files[paths[-1]]
        if file.marks:
            return f"script.scoreFile: the script added no {self.key} to those that {name} had."
        if self.key in file.names:
            return (
                f"script.scoreFile: {name} has {self.key} only for training, or not as a number."
            )
        close = difflib.get_close_matches(self.key, file.names, _NAMES_SHOWN, cutoff=0)
        more = ", …" * (len(file.names) > len(close))
        there = f"It has {', '.join(n[:40] for n in close)}{more}." if close else _NO_ROWS
        return f"script.scoreFile.key: {name} has no value of {self.key}. {there}"

    def _look(self, *, is_last: bool = False, is_complete: bool = False) -> None:
        started = time.time()
        found = [item for path in self._find() for item in stamps(path).items()]
        for path, stamp in sorted(found, key=lambda item: item[1].modified_ns):
            file = self._files.setdefault(path, _File())
            if stamp != file.stamp or is_complete:
                try:
                    self._update(path, stamp, is_last, is_complete)
                except MalformedError as error:
                    file.stamp, file.problem = stamp, str(error)
                except OSError:  # the script has just deleted it
                    continue
        self._looked_at = started

    def _update(self, path: Path, stamp: Stamp, is_last: bool, is_complete: bool) -> None:
        file, data = self._files[path], _read(path)
        now = stamps(path).get(path, stamp)  # the script may have written meanwhile
        stamp = now if now.size == len(data) else stamp
        written_at = min(time.time(), now.modified_ns / 1e9 + CLOCK_TICK)
        if not data.startswith(cut := file.restored):
            file.restored = b""
        elif cut[-1:] not in b"\n\0":  # a new row may follow half of an old one
            data = b"%b\n%b" % (cut, data[len(cut) :])
        readings, names, rows = _parse(data, self.key, is_complete=is_complete)
        marks = [*map(_mark, readings)]
        if len(marks) < len(file.marks) and marks == file.marks[: len(marks)]:
            patience = _SECONDS_TO_REWRITE if data else _SECONDS_EMPTY
            if not is_last and time.time() - written_at < patience:
                return  # as when a logger writes it again, with more columns
            self._old.pop(path, None)
            file.marks = []
        is_rewritten = file.stamp and stamp != file.stamp and stamp.size == file.stamp.size
        is_one_again = is_rewritten and len(rows) == 1 and marks == file.marks
        known = 0 if is_one_again else self._count_known(marks, file.marks)
        file.stamp, file.marks, file.names, file.problem = stamp, marks, names, None
        since = self._scored_at
        self._add(readings[known:], written_at)
        if known < len(readings):
            self.trained_on_at = None
        if self._readings and not self.trained_on_at and _trains_on(rows, self._readings[-1]):
            at = since if known < len(readings) and self._readings[-1].is_late else written_at
            self.trained_on_at = Interval(at, at)

    def _count_known(self, marks: list[_Mark], before: list[_Mark]) -> int:
        """Return how many of a file's first scores are not news."""
        if before and marks[: len(before)] == before:
            return len(before)
        lists = [before, *self._old.values()]
        count = max(_in_common(marks, other) for other in lists)
        # A script that starts over with the same seed gives the same scores again.
        starts_over = count == len(marks) and (count == 1 or marks not in lists)
        return 0 if starts_over else count

    def _add(self, readings: list[Reading], written_at: float) -> None:
        seen = {_mark(r) for r in self._readings if (r.epoch, r.step) != (None, None)}
        if not (new := [r for r in readings if _mark(r) not in seen]):
            return
        # Rows that come together were held in a buffer, and so may the next have been.
        is_late = len(new) > 1 or any(
            a.at == b.at for a, b in itertools.pairwise(self._readings[-2:])
        )
        earliest = self._scored_at if is_late else self._looked_at
        at = Interval(min(earliest, written_at - CLOCK_TICK), written_at)
        for reading in new:
            if not (self._readings and _is_a_repeat(reading, self._readings[-1])):
                number = len(self._readings)
                self._readings.append(replace(reading, at=at, is_late=is_late, line_number=number))
        self._scored_at = written_at


class _Table(NamedTuple):
    readings: list[Reading]
    names: list[str]
    last_rows: list[Row]


def _parse(data: bytes, key: str, *, is_complete: bool) -> _Table:
    readings, names, last_rows = [], set[str](), deque[Row](maxlen=2)
    for row in rows_in(data, key, is_complete=is_complete):
        names.update(row)
        last_rows.append(row)
        if key in row and str(row[key]).lower() not in _NO_VALUE:
            readings.append(_reading(row, key))
    held_out = [r for r in readings if r.split != "train"]
    validation = [r for r in held_out if r.split == "validation"]
    return _Table(validation or held_out, sorted(names), [*last_rows])


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise MalformedError(f"is larger than {MAX_BYTES >> 20} MiB. Have the script log less.")
    return path.read_bytes()


def _reading(row: Row, key: str) -> Reading:
    value, (epoch, step) = _number(row[key]), _place(row)
    if value is None:
        raise MalformedError(f"has {str(row[key])[:40]!r} as {key}, which is not a plain number.")
    others = {n: _number(row[n]) for n in row if n != key and n.lower() not in _EPOCH + _STEP}
    place = "".join(f"{n}={row[n]} " for n in row if n.lower() in _EPOCH + _STEP)
    return Reading(
        value,
        Interval(0, 0),
        line=f"{place}{key}={value}",
        split=split_in(str(_cell(row, _SPLIT) or "")),
        epoch=epoch,
        step=step,
        metrics={name: number for name, number in others.items() if number is not None},
    )


def _number(cell: object) -> float | None:
    found = _VALUE.fullmatch(str(cell).strip())
    return float(found[1]) if found else None


def _cell(row: Row, names: Iterable[str]) -> object:
    return next((cell for name, cell in row.items() if name.lower() in names), None)


def _place(row: Row) -> tuple[float | None, int | None]:
    epoch, step = (_number(_cell(row, names)) for names in (_EPOCH, _STEP))
    return (
        epoch if epoch is not None and 0 <= epoch < 2**63 else None,
        int(step) if step is not None and 0 <= step < 2**63 else None,
    )


def _mark(reading: Reading) -> _Mark:
    return reading.epoch, reading.step, str(reading.value)


def _in_common(a: list[_Mark], b: list[_Mark]) -> int:
    """Return the length of the start that two lists share."""
    return sum(itertools.takewhile(bool, map(operator.eq, a, b)))


def _are_at_one_place(a: Reading, b: Reading) -> bool:
    return (a.epoch, a.step) == (b.epoch, b.step) != (None, None)


def _is_a_repeat(reading: Reading, last: Reading) -> bool:
    """Whether the row was written twice, as by each of several processes."""
    return _are_at_one_place(reading, last) and reading.value == last.value


def _trains_on(rows: list[Row], last: Reading) -> bool:
    """Whether the file ends with the training loss of a later step or epoch than `last`."""
    for row in rows:
        epoch, step = _place(row)
        has_a_loss = any("loss" in n.lower() and "test" not in n.lower() for n in row)
        if step is not None and last.step is not None:
            is_later = step > last.step + 1  # loggers differ on whether a step counts from 0
        else:
            is_later = epoch is not None and last.epoch is not None and epoch > last.epoch
        if has_a_loss and is_later:
            return True
    return False
