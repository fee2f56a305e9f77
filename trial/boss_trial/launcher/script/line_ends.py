"""Finds a script that was saved with Windows line ends, which a shell cannot run."""

import contextlib
import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from boss_trial.errors import MisconfiguredError

_SHELLS = {"sh", "bash", "dash", "ash", "ksh", "zsh", "source"}
_LONGEST_LINE = 2**12


def refuse_crlf(command: Sequence[str], folder: Path) -> None:
    """Raise if the command runs such a script, directly or through a shell.

    A shell takes the CR for part of each line's last word, so it may even run, with other paths.
    """
    words = [part for word in command for part in re.split(r"[\s;&|]+", word) if part]
    by_a_shell = False
    for place, word in enumerate(words):
        file = folder / (word if place or "/" in word else shutil.which(word) or word)
        is_run = not place or by_a_shell or (word.startswith("./") and word.endswith(".sh"))
        if is_run and _has_crlf(file):
            raise MisconfiguredError(
                f"script.command: {word} has Windows line ends (CRLF), with which it cannot run. "
                f"Save it with LF, or run: sed -i 's/\\r$//' {word}"
            )
        by_a_shell = PurePosixPath(word).name in _SHELLS or (by_a_shell and _is_an_option(word))


def _is_an_option(word: str) -> bool:
    return word.startswith(("-", "+")) or word in ("pipefail", "errexit", "exec")


def _has_crlf(file: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):
        if file.is_file():
            with file.open("rb") as opened:
                first = opened.readline(_LONGEST_LINE)
            return first.endswith(b"\r\n") and b"\0" not in first
    return False
