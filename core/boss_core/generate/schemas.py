"""Generates the contract's JSON Schemas: `python -m boss_core.generate.schemas FOLDER`."""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic import Field, create_model
from pydantic.json_schema import GenerateJsonSchema

from boss_core import contract
from boss_core.documents import Document
from boss_core.programs.recipe import Recipe
from boss_core.programs.recipe.assignments import Export, Prepare, Train
from boss_core.programs.recipe.model_card import ModelCard
from boss_core.tasks import TASKS


class _Shared(contract.Assignment, Recipe):
    """The fields that all assignments of a trainer have."""


# On disk, the three assignments are one document, whose fields are optional unless all have them.
_OWN: dict[str, Any] = {
    name: (field.annotation | None, Field(None, description=field.description))  # type: ignore[operator]
    for tagged in (Export, Prepare, Train)
    for name, field in tagged.model_fields.items()
    if name not in _Shared.model_fields
}
_ASSIGNMENT = create_model("Assignment", __base__=_Shared, **_OWN)
_DOCUMENTS: dict[str, tuple[type[Document], str]] = {
    contract.ASSIGNMENT_FILE: (_ASSIGNMENT, "What the operator asks of a trainer."),
    contract.PROGRESS_FILE: (contract.Progress, "The progress of a running trainer."),
    contract.RESULT_FILE: (contract.Result, "The result of an attempt, which is written last."),
    contract.MODEL_CARD_FILE: (ModelCard, "All that is needed to use the exported weights."),
    **{name: document for task in TASKS for name, document in task.documents.items()},
}


def _plain(value: Any) -> Any:
    """Return a schema without what only the CRDs need, and with one-line descriptions."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {k: _plain(v) for k, v in value.items() if not k.startswith("x-kubernetes-")}
    return " ".join(value.splitlines()) if isinstance(value, str) else value


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def files() -> dict[str, str]:
    generated = {}
    for name, (document, description) in _DOCUMENTS.items():
        header = {
            "$schema": _Generator.schema_dialect,
            "$comment": "Generated from the types in boss_core by `make schemas`.",
            "title": name,
            "description": description,
        }
        body = _plain(document.model_json_schema(schema_generator=_Generator))
        schema = header | {key: value for key, value in body.items() if key not in header}
        generated[f"{Path(name).stem}.schema.json"] = f"{json.dumps(schema, indent=2)}\n"
    return generated


if __name__ == "__main__":
    for file_name, text in files().items():
        Path(sys.argv[1], file_name).write_text(text)
