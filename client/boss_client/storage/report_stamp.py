"""Tells a page that `boss report` wrote from any other file, and from one that was edited."""

import os
import re
import shutil
from pathlib import Path

from boss_client.errors import BadInputError, writing
from boss_core.documents import digest_of

_START = b'<!DOCTYPE html>\n<html lang="en">'
_ENDING = re.compile(
    rb"<footer>\n  Made by <code>boss report</code>[^<]*</footer>\n</body>\n</html>"
    rb"(\n<!-- (\S+) -->)?\s*\Z"
)
_MAX_BYTES = 2**28


def save_report(page: str, out: Path) -> None:
    """Write the page, followed by its digest, in place of nothing but an earlier report."""
    with writing(out):
        # An empty file, or one such as /dev/stdout, has nothing to lose.
        if out.is_file() and out.stat().st_size and not is_report(out):
            raise BadInputError(
                f"{out} is in the way, and is no report as `boss report` left it. Choose another "
                "--out, or move that file."
            )
        out.parent.mkdir(parents=True, exist_ok=True)
        text = page.encode()
        text += f"\n<!-- {digest_of(text)} -->\n".encode()
        if out.exists() and not out.is_file():
            out.write_bytes(text)
        else:
            _replace(out.resolve(), text)


def is_report(path: Path) -> bool:
    """Whether the file is a report that nobody has edited."""
    with path.open("rb") as file:
        if _START not in (start := file.read(2 * len(_START))):
            return False
        text = start + file.read(_MAX_BYTES)
    ending = _ENDING.search(text)
    return bool(
        ending and (not ending[1] or ending[2] == digest_of(text[: ending.start(1)]).encode())
    )


def _replace(path: Path, text: bytes) -> None:
    """Write the file in one step, so that a browser never loads half of it."""
    draft = path.with_name(f".report-{os.getpid()}~")  # `boss run` takes no such file for an input
    try:
        draft.write_bytes(text)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
