"""Ways to change a JSON document that leave it well-formed, and so get past the parser."""

import copy
import json

from hypothesis import strategies as st

from tests.fuzz.harness import damaged

_NUMBERS = [0, -1, 1, 2, 0.5, 1e-320, 1e308, -1e308, 2**31, 2**63, 10**400, float("nan")]
_TEXTS = ["", " ", ".", "..", "/", "a\0", "~nobody-at-all/a", "s3://", "{", "(", "\x1b[2J", "猫"]
_ODD = [*_NUMBERS, *_TEXTS, "x" * 300, "x" * 5000, None, True, [], {}, [[]], [None], {"": {}}]
_TOKENS = [b'"', b"{", b"[" * 2000, b"]", b",", b"NaN", b"1e999", b"9" * 5000, b"\\ud800", b"\xff"]


def _places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


@st.composite
def altered(draw, document):
    """Return a copy with a few values removed, or replaced mostly by odd ones of their type."""
    document = copy.deepcopy(document)
    # Hypothesis's own draws would favour the first field, and the first value.
    chance = draw(st.randoms(use_true_random=True))
    for _ in range(chance.choice([1, 1, 2, 3])):
        if not (places := [*_places(document)]):
            break
        owner, key = chance.choice(places)
        how = chance.choice(["alike", "alike", "alike", "any", "remove"])
        if how == "remove":
            del owner[key]
        else:
            alike = {int: _NUMBERS, float: _NUMBERS, str: _TEXTS}.get(type(owner[key]), _ODD)
            owner[key] = copy.deepcopy(chance.choice(alike if how == "alike" else _ODD))
    return document


def bad_json(document):
    """The bytes of the document, altered or damaged."""
    well_formed = altered(document).map(lambda each: json.dumps(each).encode())
    broken = damaged(json.dumps(document).encode(), _TOKENS)
    return st.integers(0, 3).flatmap(lambda draw: well_formed if draw < 3 else broken)
