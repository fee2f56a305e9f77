"""Describes a schema's type and bounds in words."""

import json
from collections.abc import Iterator
from typing import Any

from tools.docs.fields import Schema

_SIZES = {"Length": "character", "Items": "item", "Properties": "key"}


def code(value: Any) -> str:
    plain = isinstance(value, str) and value
    return f"`{value if plain else json.dumps(value)}`"


def takes(schema: Schema) -> str:
    """Return the type and its bounds, as in "integer, from 1 to 64"."""
    if "const" in schema:
        return code(schema["const"])
    if "enum" in schema:
        return _either([code(value) for value in schema["enum"]])
    if "anyOf" in schema:
        return _either([takes(option) for option in schema["anyOf"]])
    for key, name in (("items", "list"), ("additionalProperties", "map")):
        if isinstance(entries := schema.get(key), dict) and entries:
            return ", ".join([f"{name} of ({takes(entries)})", *_bounds(schema)])
    types = schema.get("type", "any value")
    types = [types] if isinstance(types, str) else [each for each in types if each != "null"]
    return ", ".join([_either(types), *_bounds(schema)])


def _bounds(schema: Schema) -> Iterator[str]:
    ends = {"minimum": ("at least", "above"), "maximum": ("at most", "below")}
    for key, (inclusive, exclusive) in ends.items():
        # JSON Schema gives an exclusive bound as a number, and OpenAPI as a flag.
        strict = schema.get(f"exclusive{key.title()}")
        if key in schema:
            yield f"{exclusive if strict else inclusive} {_number(schema[key])}"
        elif strict is not None:
            yield f"{exclusive} {_number(strict)}"
    for key, unit in _SIZES.items():
        least, most = schema.get(f"min{key}"), schema.get(f"max{key}")
        if most is not None:
            start = "" if least == most else f"{least} to " if least else "at most "
            yield start + _count(most, unit)
        elif least:
            yield f"at least {_count(least, unit)}"
    if schema.get("uniqueItems"):
        yield "none twice"
    if "format" in schema:
        yield f"as a {schema['format']}"
    if "pattern" in schema:
        yield f"matching {code(schema['pattern'])}"


def _either(words: list[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last


def _count(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'' if number == 1 else 's'}"


def _number(value: float) -> str:
    return f"{int(value) if value == int(value) else value:,}"
