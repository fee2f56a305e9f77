"""Keeps the words of a trainer, a file or a server from giving orders to the terminal."""

import codecs
import re
import sys
from collections.abc import Iterable, Iterator

from rich.console import Console

# Colours, and the codes with which progress bars clear their line or move to another.
_DECORATION = re.compile(r"\x1b\[[0-9;:]{0,64}[mKA]|\x1b\[\?25[hl]")
_UNFINISHED = re.compile(r"\x1b(\[[0-9;:?]{0,64})?\Z")
# Control codes, marks that turn the order of letters round, and bytes that were not UTF-8.
_ORDERS = re.compile(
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
    """A carriage return ends a line, so that nothing is written over."""
    return re.sub("\r\n?", "\n", _harmless(text))


def one_line(text: str) -> str:
    return _BREAKS.sub(" ", _harmless(text))


def plain_log(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Keeps carriage returns, for progress bars. A letter or a code may span two chunks."""
    decoder, held = codecs.getincrementaldecoder("utf-8")(errors="replace"), ""
    for chunk in chunks:
        text = held + decoder.decode(chunk)
        end = unfinished.start() if (unfinished := _UNFINISHED.search(text)) else len(text)
        held = text[end:]
        yield _harmless(text[:end]).encode()
    yield _harmless(held + decoder.decode(b"", final=True)).encode()


def _harmless(text: str) -> str:
    return _ORDERS.sub("?", _DECORATION.sub("", text))
