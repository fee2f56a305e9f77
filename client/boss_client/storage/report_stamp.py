"""Tells a page that `boss report` wrote from any other file, and from one that was edited."""

import re
from pathlib import Path

from boss_core.documents import digest_of

_START = b'<!DOCTYPE html>\n<html lang="en">'
_ENDING = re.compile(
    rb"<footer>\n  Made by <code>boss report</code>[^<]*</footer>\n</body>\n</html>"
    rb"(\n<!-- (\S+) -->)?\s*\Z"
)
_MAX_BYTES = 2**28


def stamped(page: str) -> bytes:
    """Return a page that ends with its own digest."""
    text = page.encode()
    return text + f"\n<!-- {digest_of(text)} -->\n".encode()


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
