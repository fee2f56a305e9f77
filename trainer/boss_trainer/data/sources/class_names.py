"""Normalises class names, however a file system or a keyboard spelled them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from boss_trainer.data.problems import NOT_UTF_8, Problems, is_printable

# A soft hyphen, spaces of no width and marks of direction: they come along with pasted text.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d_])[ _-]+(?=[^\W\d_])")
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(2**16)
def class_name(text: str) -> str:
    """Return one name for all texts that look the same, with unprintable characters escaped."""
    name = unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()) or text)
    return "".join(c if is_printable(c) else _escaped(c) for c in name)


def check_spellings(classes: Iterable[tuple[str, str]], problems: Problems) -> None:
    """Report class names that are clearly different spellings of one class."""
    spellings = defaultdict(list)
    for name, shown in classes:
        spellings[_plain_spelling(name)].append(shown)
    for same in spellings.values():
        if len(same) > 1:
            advice = "Give them one name, or names that differ more."
            problems.add("Classes with two spellings", " and ".join(same), advice)


def _plain_spelling(name: str) -> str:
    """Return the same for Sea lion and sea_lion, or for 01 and 1."""
    if len(name) > 1:  # classes of characters may differ in nothing but width
        name = unicodedata.normalize("NFKC", name)
    return without_leading_zeros(_BETWEEN_WORDS.sub(" ", _WORD.sub(_without_case, name)))


def words_of(name: str) -> list[str]:
    """Return its words and numbers in lower case, as patient, id and 2 for patientID_2."""
    return re.findall(r"[^\W\d_]+|\d+", _CAMEL_HUMP.sub(" ", name).lower())


def without_leading_zeros(text: str) -> str:
    return text.lstrip("0") or "0" if text.isdecimal() else text


def _without_case(word: re.Match[str]) -> str:
    """Lower a word's case, unless that is all that tells it apart, as with A and a, or Aa."""
    lower = word[0].lower()
    return lower if len(set(lower)) > 1 else word[0]


def _escaped(character: str) -> str:
    if NOT_UTF_8.match(character):
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()
