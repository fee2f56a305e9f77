"""Splits a script's output into lines, as a terminal would draw them."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_LINE = 2**16  # of a longer one, only the end is looked at
_TAIL = 2**12
_CODES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()].)")
_MOVES = re.compile(r"(\n+|[\r\x08]+|\x1b\[\d{0,4}[ABEFG])")


class Interval(NamedTuple):
    """When something happened, as closely as it was observed. Both are Unix times."""

    earliest: float
    latest: float


class Drawing(NamedTuple):
    """A line of text. A progress bar makes many on the same row."""

    row: int
    text: str
    at: Interval


class Terminal:
    def __init__(self) -> None:
        self.row = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._unfinished = self._tail = ""
        self._written_at = Interval(0, 0)

    def feed(self, chunk: bytes, at: Interval) -> Iterator[Drawing]:
        """Yield the drawings that end in this chunk."""
        text = self._decoder.decode(chunk)
        self._tail = (self._tail + text)[-_TAIL:]
        *ended, unfinished = _MOVES.split(self._unfinished + text)
        for drawn, move in zip(ended[::2], ended[1::2], strict=True):
            # A bar's text ends only when the next one starts, which may be an epoch later.
            is_old = len(drawn) <= len(self._unfinished)
            if drawn:
                yield Drawing(self.row, _CODES.sub("", drawn), self._written_at if is_old else at)
            self._unfinished = ""
            self.row += _rows_down(move)
        self._unfinished, self._written_at = unfinished[-_LONGEST_LINE:], at

    def close(self) -> Iterator[Drawing]:
        return self.feed(b"\n", self._written_at)

    def last_lines(self) -> str:
        lines = _CODES.sub("", self._tail).split("\n")
        shown = (re.split("[\r\x08]", line.rstrip("\r\x08"))[-1] for line in lines)
        return "\n".join([printable(line) for line in shown if printable(line).strip()][-5:])


def printable(line: str) -> str:
    return "".join(c if c.isprintable() else " " for c in line)


def _rows_down(move: str) -> int:
    if not move.startswith("\x1b"):
        return move.count("\n")
    return {"A": -1, "F": -1, "G": 0}.get(move[-1], 1) * int(move[2:-1] or 1)
