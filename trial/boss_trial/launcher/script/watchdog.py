"""Tells a script that hangs from one that works in silence."""

import os
import re
import threading
from collections.abc import Callable
from typing import NamedTuple, Self

from boss_trial.errors import MisconfiguredError
from boss_trial.launcher.script.usage import Usage

STALL_VARIABLE = "BOSS_STALL_SECONDS"
DEFAULT_STALL_SECONDS = 600
CHECKS = 60  # in that time. Counting them, and not seconds, leaves out a laptop's sleep
DOUBTFUL_CHECKS = 6 * CHECKS

# Threads that only poll, log or send metrics stay below these rates.
_CPU_SHARE = 0.02
_BYTES_A_SECOND = 2**11

_NAMES_PROGRESS = re.compile(r"(?i)epoch|step|iter|batch|loss|\d%|\d ?(/|of) ?\d")
_TIMES = re.compile(
    r"\d{4}[-/]\d\d[-/]\d\d|\d+(:\d\d)+([.,]\d+)?|\d{10,}(\.\d+)?|\d[\d.]* ?(m?s|sec|min|\w+/s)\b"
)
_NUMBERS = re.compile(r"\d+")


class Printed(NamedTuple):
    """What a script has printed so far."""

    size: int = 0
    scores: int = 0
    last_lines: str = ""


class Liveness:
    """Decides at each check whether a script is still working.

    Some leave doubt: output that says nothing new, a GPU that cannot be asked, and a busy CPU
    beside a GPU that spins. With only those, a script gets six times as long.
    """

    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._printed = Printed()
        self._lines: set[int] = set()
        self._checks = self._idle_checks = 0
        self._cpu_seconds = self._moved_bytes = 0.0

    def check(self, printed: Printed, measure: Callable[[], Usage]) -> str | None:
        """Return why the script counts as stalled, if it does."""
        before, self._printed = self._printed, printed
        lines = {hash(_gist(line)) for line in printed.last_lines.splitlines()} - self._lines
        self._lines |= lines
        if lines or printed.scores > before.scores:
            self._note_progress()
            return None
        usage, output = measure(), printed.size - before.size
        self._moved_bytes += max(0, usage.moved_bytes - output)
        self._cpu_seconds += 0 if usage.gpu == "Spinning" else usage.cpu_seconds
        if (
            usage.gpu == "Working"
            or self._cpu_seconds > _CPU_SHARE * self._stall_seconds
            or self._moved_bytes > _BYTES_A_SECOND * self._stall_seconds
        ):
            self._note_progress()
            return None
        self._checks += 1
        self._idle_checks = 0 if output or usage.gpu != "Idle" else self._idle_checks + 1
        if self._checks % CHECKS == 0:  # or a trickle would add up
            self._cpu_seconds = self._moved_bytes = 0
        if self._idle_checks >= CHECKS:
            return self._why("printed nothing and used no CPU, GPU or disk", CHECKS)
        if self._checks < DOUBTFUL_CHECKS:
            return None
        if usage.gpu == "Spinning":
            return self._why("only kept a GPU waiting, as in an NCCL deadlock,", DOUBTFUL_CHECKS)
        return self._why("printed nothing new and used no CPU or disk", DOUBTFUL_CHECKS)

    def _note_progress(self) -> None:
        self._checks = self._idle_checks = 0
        self._cpu_seconds = self._moved_bytes = 0.0

    def _why(self, what: str, checks: int) -> str:
        return f"The script {what} for {self._stall_seconds * checks / CHECKS:g} s."


def _gist(line: str) -> str:
    """Return the line without what changes while nothing happens."""
    line = _TIMES.sub("", line)
    return line if _NAMES_PROGRESS.search(line) else _NUMBERS.sub("", line)


class Watchdog:
    """Checks a script from a thread, as nvidia-smi may be slow to answer."""

    def __init__(self, printed: Callable[[], Printed], measure: Callable[[], Usage]) -> None:
        self.why_stalled: str | None = None
        self._printed = printed
        self._measure = measure
        self._stall_seconds = _stall_seconds()
        self._stopped = threading.Event()

    def __enter__(self) -> Self:
        if self._stall_seconds:
            threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        liveness = Liveness(self._stall_seconds)
        while not (self.why_stalled or self._stopped.wait(self._stall_seconds / CHECKS)):
            self.why_stalled = liveness.check(self._printed(), self._measure)


def _stall_seconds() -> int:
    text = os.getenv(STALL_VARIABLE) or str(DEFAULT_STALL_SECONDS)
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise MisconfiguredError(f"{STALL_VARIABLE} is {text}. Give whole seconds, or 0 for none.")
    return int(text)
