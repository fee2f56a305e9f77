"""Writes a schema's fields in place of a page's `<!-- fields: FILE [PART] -->`."""

import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import yaml

from tools.docs.fields import Field, Schema, fields, resolved
from tools.docs.values import descriptions
from tools.docs.wording import code, takes

_MARKER = re.compile(r"^<!-- fields: (?P<file>\S+)(?: (?P<part>\w+))? -->$", re.MULTILINE)


def expand(markdown: str, root: Path) -> str:
    return _MARKER.sub(lambda found: _section(root / found["file"], found["part"]), markdown)


def _section(file: Path, part: str | None) -> str:
    """Return a schema's fields as Markdown. For a CRD, `part` is spec or status."""
    if part:
        [version] = yaml.safe_load(file.read_text())["spec"]["versions"]
        schema = version["schema"]["openAPIV3Schema"]["properties"][part]
    else:
        schema = json.loads(file.read_text())
    schema = resolved(schema, schema)
    found = _chart_values(schema, file) if file.name == "values.schema.json" else fields(schema)
    groups = [list(group) for _, group in itertools.groupby(found, _top)]
    scope = part or file.name.partition(".")[0]
    # Lone fields come first, or they would seem to belong under the heading above them.
    entries = [_entry(group[0], scope) for group in groups if len(group) == 1]
    for parent, *children in (group for group in groups if len(group) > 1):
        entries += [f"### {parent.path} {_anchor(parent, scope)}", "\n\n".join(_about(parent))]
        entries += [_entry(child, scope) for child in children]
    return "\n\n".join(entries)


def _chart_values(schema: Schema, file: Path) -> Iterator[Field]:
    """Yield a chart's values, with the defaults and comments of the values.yaml beside `file`."""
    values = file.with_name("values.yaml").read_text()
    comments = descriptions(values)
    for field in fields(schema, yaml.safe_load(values)):
        description = comments.get(field.path, field.schema.get("description", ""))
        yield replace(field, schema=field.schema | {"description": description})


def _top(field: Field) -> str:
    return re.split(r"[.\[]", field.path)[0]


def _anchor(field: Field, scope: str) -> str:
    return f"{{#{scope}.{field.path.replace('[]', '')}}}"


def _entry(field: Field, scope: str) -> str:
    return "\n\n".join([f"#### `{field.path}` {_anchor(field, scope)}", *_about(field)])


def _about(field: Field) -> list[str]:
    facts = f"Type: {takes(field.schema)}."
    if field.required:
        facts += " Required."
    if field.default is not None:
        facts += f" Default: {code(field.default)}."
    description = _escaped(field.schema.get("description", ""))
    return [text for text in (description, f"<small>{facts}</small>") if text]


def _escaped(description: str) -> str:
    """Escape the Markdown and HTML in a description, except inside backticks."""
    return re.sub(
        r"(`[^`]*`)|[<&\\*_{}\[\]]",
        lambda found: found[1] or f"&#{ord(found[0])};",
        description,
    )
