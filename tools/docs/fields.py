"""Flattens a JSON Schema, or the OpenAPI subset of a CRD, into a list of fields."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]


@dataclass(frozen=True)
class Field:
    path: str  # As in `pool[].trial`, or `parameters.NAME.min` for the entries of a map.
    schema: Schema
    required: bool
    default: Any  # None if it has none.


def resolved(schema: Schema, root: Schema) -> Schema:
    """Return the schema with its references inlined and its null alternatives removed."""
    schema = dict(schema)
    parts = [resolved(part, root) for part in schema.pop("allOf", [])]
    if reference := schema.pop("$ref", None):
        _, section, name = reference.split("/")
        parts.append(resolved(root[section][name], root))
    options = [
        resolved(each, root) for each in schema.pop("anyOf", []) if each != {"type": "null"}
    ]
    if len(options) == 1:
        parts += options
    elif options:
        schema["anyOf"] = options
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = resolved(schema[key], root)
    if "properties" in schema:
        properties = schema["properties"].items()
        schema["properties"] = {name: resolved(each, root) for name, each in properties}
    for part in parts:
        schema = part | schema
    return schema


def fields(schema: Schema, defaults: Any = None, path: str = "") -> Iterator[Field]:
    """Yield every field of a resolved schema, parents first. `defaults` override the schema's."""
    for name, child in schema.get("properties", {}).items():
        here = f"{path}.{name}" if path else name
        given = defaults if isinstance(defaults, dict) else {}
        default = given.get(name, child.get("default"))
        required = name in schema.get("required", []) and default is None
        # An object's default is shown field by field.
        yield Field(here, child, required, None if "properties" in child else default)
        yield from fields(child, default, here)
    for key, suffix in (("items", "[]"), ("additionalProperties", ".NAME")):
        if isinstance(entries := schema.get(key), dict):
            yield from fields(entries, None, path + suffix)
