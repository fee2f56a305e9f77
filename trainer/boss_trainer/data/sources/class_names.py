"""What a class is called, however a file system or a keyboard spelled it."""

import re
import unicodedata
from functools import lru_cache

from boss_trainer.data.problems import NOT_UTF_8, is_printable

# A soft hyphen, spaces of no width and marks of direction: they come along with pasted text.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d_])[ _-]+(?=[^\W\d_])")
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(2**16)
def class_name(text: str) -> str:
    """Texts that look the same give the same name. What is not writing is escaped."""
    name = unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()) or text)
    return "".join(c if is_printable(c) else _escaped(c) for c in name)


def plain_spelling(name: str) -> str:
    """The same for names that are surely meant as one: Sea lion and sea_lion, or 01 and 1."""
    if len(name) > 1:  # classes of characters may differ in nothing but width
        name = unicodedata.normalize("NFKC", name)
    return without_leading_zeros(_BETWEEN_WORDS.sub(" ", _WORD.sub(_without_case, name)))


def words_of(name: str) -> list[str]:
    """Return its words and numbers in lower case, as patient, id and 2 for patientID_2."""
    return re.findall(r"[^\W\d_]+|\d+", _CAMEL_HUMP.sub(" ", name).lower())


def without_leading_zeros(text: str) -> str:
    return text.lstrip("0") or "0" if text.isdecimal() else text


def _without_case(word: re.Match[str]) -> str:
    """Case is what tells the letters A and a apart, or the genotypes Aa and aa."""
    lower = word[0].lower()
    return lower if len(set(lower)) > 1 else word[0]


def _escaped(character: str) -> str:
    if NOT_UTF_8.match(character):
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()
