"""Writes a schema's fields in place of a page's `<!-- fields: FILE [PART] -->`."""

import itertools
import json
import re
from pathlib import Path

import yaml

from tools.docs.fields import Field, fields, resolved
from tools.docs.wording import code, takes

_MARKER = re.compile(r"^<!-- fields: (?P<file>\S+)(?: (?P<part>\w+))? -->$", re.MULTILINE)


def expand(markdown: str, root: Path) -> str:
    return _MARKER.sub(lambda found: _section(root / found["file"], found["part"]), markdown)


def _section(file: Path, part: str | None) -> str:
    """`part` is the spec or the status, if the file is a CRD."""
    if part:
        [version] = yaml.safe_load(file.read_text())["spec"]["versions"]
        schema = version["schema"]["openAPIV3Schema"]["properties"][part]
    else:
        schema = json.loads(file.read_text())
    is_chart = file.name == "values.schema.json"
    defaults = yaml.safe_load(file.with_name("values.yaml").read_text()) if is_chart else None
    found = fields(resolved(schema, schema), defaults)
    groups = [list(group) for _, group in itertools.groupby(found, _top)]
    scope = part or file.name.partition(".")[0]
    # Lone fields come first, or they would seem to belong under the heading above them.
    entries = [_entry(group[0], scope) for group in groups if len(group) == 1]
    for parent, *children in (group for group in groups if len(group) > 1):
        entries += [f"### {parent.path} {_anchor(parent, scope)}", "\n\n".join(_about(parent))]
        entries += [_entry(child, scope) for child in children]
    return "\n\n".join(entries)


def _top(field: Field) -> str:
    return re.split(r"[.\[]", field.path)[0]


def _anchor(field: Field, scope: str) -> str:
    return f"{{#{scope}.{field.path.replace('[]', '')}}}"


def _entry(field: Field, scope: str) -> str:
    about = "\n\n    ".join(_about(field))
    return f"`{field.path}` {_anchor(field, scope)}\n:   {about}"


def _about(field: Field) -> list[str]:
    facts = f"Type: {takes(field.schema)}."
    if field.required:
        facts += " Required."
    if field.default is not None:
        facts += f" Default: {code(field.default)}."
    description = _escaped(field.schema.get("description", ""))
    return [text for text in (description, f"<small>{facts}</small>") if text]


def _escaped(description: str) -> str:
    """A description is plain text, except for what it has in backticks."""
    return re.sub(
        r"(`[^`]*`)|[<&\\*_{}\[\]]",
        lambda found: found[1] or f"&#{ord(found[0])};",
        description,
    )
