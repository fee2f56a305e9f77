"""Conditions on a manifest, each written once for the API server (CEL) and for Python.

A path is dotted, in camelCase, and relative to the document that has the rule. CEL sees a field in
`late_defaults` as missing where Python sees its default, so ask only about its other values,
or whether it is `written`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

from pydantic.alias_generators import to_snake

from boss_core.documents import Rule


class Predicate(NamedTuple):
    """A condition, which combines with others by `|`, `&` and `~`."""

    cel: str
    holds: Callable[[Any], bool]

    def __or__(self, other: Predicate) -> Predicate:
        return Predicate(f"{self.cel} || {other.cel}", lambda x: self.holds(x) or other.holds(x))

    def __and__(self, other: Predicate) -> Predicate:
        cel = " && ".join(f"({p.cel})" if "||" in p.cel else p.cel for p in (self, other))
        return Predicate(cel, lambda x: self.holds(x) and other.holds(x))

    def __invert__(self) -> Predicate:
        cel = f"!({self.cel})" if " " in self.cel else f"!{self.cel}"
        return Predicate(cel, lambda x: not self.holds(x))


def require(field: str, message: str, predicate: Predicate) -> Rule:
    return Rule(field, message, *predicate)


def exactly_one(*predicates: Predicate) -> Predicate:
    cel = f"[{', '.join(p.cel for p in predicates)}].exists_one(holds, holds)"
    return Predicate(cel, lambda x: sum(p.holds(x) for p in predicates) == 1)


def given(path: str, *others: str) -> Predicate:
    """Whether any of these fields is set."""
    first = _field(path, "", lambda _: True)
    return first | given(*others) if others else first


def written(path: str) -> Predicate:
    """Whether the manifest itself gives this field of `late_defaults`."""
    owner, _, name = f".{path}".rpartition(".")

    def holds(found: Any) -> bool:
        for step in owner.split(".")[1:]:
            found = getattr(found, to_snake(step))
        return to_snake(name) in found.model_fields_set

    return Predicate(given(path).cel, holds)


def among(path: str, *values: str) -> Predicate:
    return _field(path, f"{{}} in {[*values]}", lambda value: value in values)


def is_true(path: str) -> Predicate:
    return _field(path, "{}", bool)


def is_positive(path: str) -> Predicate:
    return _field(path, "{} > 0", lambda number: number > 0)


def matches(path: str, pattern: str) -> Predicate:
    """Whether the pattern is found anywhere in the field."""
    return _field(path, f"{{}}.matches('{pattern}')", lambda s: bool(re.search(pattern, s)))


def has_key(path: str, *keys: str) -> Predicate:
    """Whether the map has any of these keys."""
    return _field(path, f"{[*keys]}.exists(key, key in {{}})", lambda m: bool(m.keys() & keys))


def keys_among(path: str, *keys: str) -> Predicate:
    """Whether the map has no other keys."""
    return _field(path, f"{{}}.all(key, key in {[*keys]})", lambda m: m.keys() <= {*keys})


def _field(path: str, cel: str, holds: Callable[[Any], bool]) -> Predicate:
    """Whether the field is set and its value passes a test. In `cel`, {} stands for the value."""
    steps = path.split(".")

    def of_owner(found: Any) -> bool:
        for step in steps:
            if (found := getattr(found, to_snake(step))) is None:
                return False
        return holds(found)

    guards = [f"has(self.{prefix})" for prefix in accumulate(steps, "{}.{}".format)]
    test = [cel.replace("{}", f"self.{path}")] if cel else []
    return Predicate(" && ".join([*guards, *test]), of_owner)
