"""Prints text from a trainer, a file or a server without its terminal control codes."""

import codecs
import re
import sys
from collections.abc import Callable, Iterable, Iterator

from rich.console import Console

Notify = Callable[[str], None]
"""Tells the user something that is no error."""

# Colours, and the codes with which progress bars clear their line or move to another.
_DECORATION = re.compile(r"\x1b\[[0-9;:]{0,64}[mKA]|\x1b\[\?25[hl]")
_UNFINISHED = re.compile(r"\x1b(\[[0-9;:?]{0,64})?\Z")
# Control codes, marks that reverse the direction of text, and bytes that were not UTF-8.
_CONTROLS = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_BREAKS = re.compile("[\t\n\r\u2028\u2029]")

# A notebook asks for colours, but cannot move a cursor. It gets plain lines.
stderr = Console(
    stderr=True,
    force_jupyter=False,
    force_terminal=False if "ipykernel" in sys.modules else None,
    markup=False,
    emoji=False,
    highlight=False,
    soft_wrap=True,
)


def say(text: str) -> None:
    stderr.print(plain(text))


def plain(text: str) -> str:
    """Return safe text, in which a carriage return ends a line and overwrites nothing."""
    return re.sub("\r\n?", "\n", _sanitized(text))


def one_line(text: str) -> str:
    return _BREAKS.sub(" ", _sanitized(text))


def plain_log(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield a safe log, with its carriage returns. A character or a code may span two chunks."""
    decoder, held = codecs.getincrementaldecoder("utf-8")(errors="replace"), ""
    for chunk in chunks:
        text = held + decoder.decode(chunk)
        end = unfinished.start() if (unfinished := _UNFINISHED.search(text)) else len(text)
        held = text[end:]
        yield _sanitized(text[:end]).encode()
    yield _sanitized(held + decoder.decode(b"", final=True)).encode()


def _sanitized(text: str) -> str:
    return _CONTROLS.sub("?", _DECORATION.sub("", text))
