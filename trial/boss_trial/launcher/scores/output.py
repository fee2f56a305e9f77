"""Collects the readings in a script's output. A progress bar gives one for each epoch."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from boss_trial.launcher.scores.parsing import LineParser, Reading, position_in
from boss_trial.launcher.scores.terminal import Drawing, Interval, Terminal

_MOST_CHANGES = 10_000
_FEW_LINES = 3  # a bar over the epochs, and perhaps a score before it and one after
_SLACK = 0.1  # seconds by which a save may come before its score
_SAYS_IT_RESTORES = re.compile(
    r"(?i)\b(?:restor|(?:re)?load)(?:ing|ed)\b.*\bbest\b(?: epoch: (\d+))?|\bshrink model\b"
)
_NAMES_A_POSITION = re.compile(r"(?i)epoch|step|iter")


@dataclass
class _Line:
    """A row of the terminal, for as long as it shows the same epoch and split."""

    row: int
    changes: list[list[Reading]]
    """Its readings, each time that it was drawn with other values."""
    epoch: float | None
    """The epoch that it showed last."""


class Output:
    def __init__(self, metric: str, pattern: str | None) -> None:
        self.parser = LineParser(metric, pattern)
        self.terminal = Terminal()
        self.restoring: tuple[Interval, int | None] | None = None
        """When, since its last score, the script logged that it restores an epoch, and which."""
        self.trained_on_at: Interval | None = None
        """When, since its last score, it first logged the loss of a later epoch or step."""
        self._furthest = self._scored_at = (-1.0, -1)
        self._lines: list[_Line] = []
        self._on_screen: dict[tuple[int, str | None], _Line] = {}
        self._has_validation = False

    def feed(self, chunk: bytes, at: Interval) -> None:
        self._draw(self.terminal.feed(chunk, at))

    def close(self) -> None:
        self._draw(self.terminal.close())

    def readings(
        self, epochs: int | None, has_saved: Callable[[float, float], bool] = lambda *_: False
    ) -> list[Reading]:
        """Return all readings so far.

        `epochs` is the length of the trial, if the script was told it. `has_saved` says
        whether the script saved a file between two times.
        """
        lines, found = [*self._lines], []
        bars = sum(len(line.changes) > 1 for line in lines)
        for line in lines:
            *earlier, last = line.changes
            if not earlier:
                found += last
                continue
            now = last[0]
            if bars == 1 and len(lines) <= _FEW_LINES and now.epoch is None:
                saved = has_saved(earlier[0][0].at.earliest - _SLACK, now.at.earliest)
                if saved or _runs_over_epochs(now, epochs):
                    found += [reading for change in earlier for reading in change]
            elif len(earlier) == 1 and now.split == "validation" and now.epoch and now.steps:
                # Lightning's bar shows a score during the next epoch, so its last one shows two.
                found += [
                    replace(r, epoch=now.epoch - 1) for r in earlier[0] if r.step == now.step
                ]
            is_running = line.row == self.terminal.row and now.step != now.steps
            found += [] if is_running else last
        return found

    def _draw(self, drawings: Iterable[Drawing]) -> None:
        for row, text, at in drawings:
            if readings := self._relevant([*self.parser.readings(text, at)]):
                self._show(row, readings)
            position = position_in(text[:300]) if _NAMES_A_POSITION.search(text) else (-1, -1)
            self._furthest = max(self._furthest, position)
            if any(reading.split != "train" for reading in readings):
                self.restoring = self.trained_on_at = None
                self._scored_at = self._furthest
            elif match := _SAYS_IT_RESTORES.search(text[:300]):
                self.restoring = at, int(match[1]) if match[1] else None
            elif _is_later(position, self._scored_at) and "loss" in text.lower():
                self.trained_on_at = self.trained_on_at or at

    def _relevant(self, readings: list[Reading]) -> list[Reading]:
        """Drop other splits once validation has appeared, or batches would fill the memory."""
        self._has_validation |= any(r.split == "validation" for r in readings)
        if not self._has_validation:
            return readings
        if self._lines and self._lines[-1].changes[-1][0].is_a_part:
            readings = [
                replace(r, split="validation") if r.is_a_mean and not r.split else r
                for r in readings
            ]
        return [r for r in readings if r.split == "validation"]

    def _show(self, row: int, readings: list[Reading]) -> None:
        slot, new = (row, readings[0].split), readings[0]
        if line := self._on_screen.get(slot):
            shown = line.changes[-1]
            if new.is_in_a_bar and (new.epoch or 0) > (line.epoch or 0) + 1:
                line.changes[-1] = shown = [replace(r, precedes_a_gap=True) for r in shown]
            line.epoch = new.epoch
            starts_over = new.epoch is None and (new.step or 0) < (shown[0].step or 0)
            is_the_same_pass = new.epoch == shown[0].epoch and not starts_over
            if [r.value for r in readings] == [r.value for r in shown]:
                if is_the_same_pass:  # it keeps the time at which the value first showed
                    line.changes[-1] = [replace(r, step=new.step) for r in shown]
                return
            if is_the_same_pass:
                line.changes.append(readings)
                del line.changes[:-_MOST_CHANGES]
                return
        if len(self._lines) > _FEW_LINES and len(previous := self._lines[-1].changes) > 2:
            del previous[:-1]  # the running values of a pass over batches
        self._on_screen[slot] = _Line(row, [readings], new.epoch)
        self._lines.append(self._on_screen[slot])


def _runs_over_epochs(bar: Reading, epochs: int | None) -> bool:
    """Whether a script's only bar counts its epochs, and not batches."""
    if epochs:
        return epochs > 1 and bar.steps in (epochs, None)
    is_an_evaluation = any(word.startswith(("valid", "eval", "test")) for word in bar.label)
    return bar.split == "validation" and not is_an_evaluation


def _is_later(position: tuple[float, int], than: tuple[float, int]) -> bool:
    """Compare two positions by their epochs if both name one, and otherwise by their steps."""
    return next((a > b for a, b in zip(position, than, strict=True) if min(a, b) >= 0), False)
