"""Generates the CustomResourceDefinitions: `python -m boss_core.generate.crds FOLDER...`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from boss_core.api import reasons
from boss_core.api.kind import Column, Kind
from boss_core.api.resources import GROUP, KINDS, MAX_NAME, VERSION
from boss_core.documents import Document

Schema = dict[str, Any]

# With these, nothing is frozen yet, or it is an edit that the operator asks for.
_OPEN_TO_EDITS = [
    reasons.CANNOT_CONTINUE,
    reasons.INVALID_SPEC,
    reasons.LEDGER_MISSING,
    reasons.POLICY_UNAVAILABLE,
    reasons.SPEC_CHANGED,
    reasons.STUDY_ID_IN_USE,
    *reasons.WAITING,
]
_UNSETTLED = (
    f"has(oldSelf.status) && oldSelf.status.conditions.exists(c, c.reason in {_OPEN_TO_EDITS})"
)


def _structural(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    """Rewrite pydantic's JSON Schema in the subset of OpenAPI 3.0 that Kubernetes takes."""
    schema = dict(schema)
    if "anyOf" in schema:
        (present,) = (option for option in schema.pop("anyOf") if option != {"type": "null"})
        schema = present | schema
    if "$ref" in schema:
        schema = definitions[schema.pop("$ref").rpartition("/")[2]] | schema
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if exclusive in schema:
            schema[bound], schema[exclusive] = schema[exclusive], True
    if "description" in schema:
        schema["description"] = " ".join(schema["description"].split())
    if schema.get("default") is None:
        schema.pop("default", None)
    else:
        # Spelt out, because the API server runs CEL rules on a default as it is written.
        schema["default"] = _without_nulls(schema["default"])
    schema.pop("title", None)

    for key in ("items", "additionalProperties"):
        if key in schema:
            schema[key] = _structural(schema[key], definitions)
    if "properties" in schema:
        fields = schema["properties"].items()
        schema["properties"] = {name: _structural(field, definitions) for name, field in fields}
    return schema


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: _without_nulls(item) for key, item in value.items() if item is not None}


def _schema_of(document: type[Document], description: str) -> Schema:
    schema = document.model_json_schema()
    definitions = schema.pop("$defs")
    return _structural(schema | {"description": description}, definitions)


def _edit_rules(kind: Kind, schema: Schema, path: str = "") -> Iterator[Schema]:
    """Yield the rules that refuse at `kubectl apply` the edits that would block the study."""
    late = kind.spec.late_defaults
    for name, field in schema["properties"].items():
        if (here := f"{path}{name}") in kind.spec.editable:
            continue
        new, old = f"self.spec.{here}", f"oldSelf.spec.{here}"
        same = f"(has({new}) ? has({old}) && {new} == {old} : !has({old}))"
        has_special = any(one.startswith(f"{here}.") for one in (*kind.spec.editable, *late))
        if has_special and here not in kind.spec.editable_until_a_success:
            yield from _edit_rules(kind, field, f"{here}.")
            if "default" in field:
                continue
            same = f"has({new}) == has({old})"
        rule, message = f"{same} || {_UNSETTLED}", "cannot change"
        if here in kind.spec.editable_until_a_success:
            rule += " || !has(oldSelf.status) || oldSelf.status.trials.succeeded == 0"
            rule += " && !has(oldSelf.status.best)"
            message += " once a trial has a score"
        message += "; give the study a new name, or delete it first"
        yield {"rule": rule, "message": message, "fieldPath": f".spec.{here}"}


def _spec_schema(kind: Kind) -> Schema:
    spec = _schema_of(kind.spec, "What to train and how to search.")
    for path in kind.spec.late_defaults:
        part, name = path.split(".")
        del spec["properties"][part]["default"][name]
        del spec["properties"][part]["properties"][name]["default"]
    return spec


def definition(kind: Kind) -> Schema:
    columns = [
        Column("Phase", "string", ".status.phase"),
        Column("Stage", "string", ".status.stage"),
        Column("Trials", "integer", ".status.trials.succeeded"),
        *kind.columns,
        Column("Reason", "string", '.status.conditions[?(@.type=="Finished")].reason', wide=True),
        Column("Age", "date", ".metadata.creationTimestamp"),
        Column("Warning", "string", ".status.warnings[0].reason"),
    ]
    spec = _spec_schema(kind)
    schema = {
        "description": kind.description,
        "type": "object",
        "required": ["spec"],
        "properties": {
            "metadata": {
                "type": "object",
                "properties": {"name": {"type": "string", "maxLength": MAX_NAME}},
            },
            "spec": spec,
            "status": _schema_of(kind.status, "The progress and the results of the search."),
        },
        "x-kubernetes-validations": list(_edit_rules(kind, spec)),
    }
    version = {
        "name": VERSION,
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "additionalPrinterColumns": [
            {"name": c.name, "type": c.type, "jsonPath": c.shown_path, "priority": int(c.wide)}
            for c in columns
        ],
        "schema": {"openAPIV3Schema": schema},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{GROUP}"},
        "spec": {
            "group": GROUP,
            "names": {"kind": kind.name, "plural": kind.plural, "singular": kind.name.lower()},
            "scope": "Namespaced",
            "versions": [version],
        },
    }


def files() -> dict[str, str]:
    header = "# Generated from the types in boss_core by `make crds`.\n"
    return {
        f"{kind.plural}.{GROUP}.yaml": header
        + yaml.safe_dump(definition(kind), sort_keys=False, width=99)
        for kind in KINDS.values()
    }


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        for file_name, text in files().items():
            Path(folder, file_name).write_text(text)
