"""Upgrades stored documents as they are read, so that no other code asks how old a study is.

A step edits a document's JSON in place. It recognises an old document by its shape, and leaves a
current one as it is. Nothing is written back until the document changes for another reason.

No step may edit an assignment: its digest names the attempts and their results.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from boss_core.contract import MAX_DOCUMENT_BYTES
from boss_core.documents import Document
from boss_core.redaction import Secrets
from boss_core.store import MissingError, Store, TooLargeError

Json = dict[str, Any]
Step = Callable[[Json], None]
DocumentT = TypeVar("DocumentT", bound=Document)

_STEPS: defaultdict[str, list[Step]] = defaultdict(list)


def load(model: type[DocumentT], stored: bytes | Json) -> DocumentT:
    """Read a document that any release has stored. Raise `ValidationError` if it is damaged."""
    reader: TypeAdapter[DocumentT] = _reader(model)
    return reader.validate_json(stored if isinstance(stored, bytes) else json.dumps(stored))


def read_if_valid(
    store: Store, key: str, model: type[DocumentT], limit: int = MAX_DOCUMENT_BYTES
) -> DocumentT | None:
    """Return a document, or None if it is missing or damaged, as a trainer's may be."""
    with suppress(MissingError, TooLargeError, ValidationError):
        return load(model, store.read(key, limit=limit))
    return None


@cache
def _reader(model: type[Document]) -> TypeAdapter[Any]:
    steps = [step for base in reversed(model.__mro__) for step in _STEPS[base.__name__]]

    def upgrade(document: Any) -> Any:
        try:
            for step in steps:
                step(document)
        except (AttributeError, LookupError, TypeError):
            pass  # it is damaged, and the model's own validation says where
        return document

    upgraded: Any = Annotated[model, BeforeValidator(upgrade)]
    return TypeAdapter(upgraded)


def _upgrades(model_name: str) -> Callable[[Step], Step]:
    """Register a step for the documents of that class and its subclasses. Steps run in order."""

    def register(step: Step) -> Step:
        _STEPS[model_name].append(step)
        return step

    return register


@_upgrades("Trial")
def _list_the_script_warning(trial: Json) -> None:
    """Move an outcome's single `warning` into its list of `warnings`."""
    for outcome in filter(None, map(trial.get, ("outcome", "pendingOutcome", "partialResult"))):
        if message := outcome.pop("warning", None):
            warning = {"reason": "CheckScript", "message": message}
            outcome["warnings"] = [*outcome.get("warnings", []), warning]


@_upgrades("Trial")
def _estimate_held_seconds(trial: Json) -> None:
    """Give an attempt that has no recorded GPU time the time for which it ran."""
    for attempt in trial["attempts"]:
        if "seconds" in attempt:
            gpus = attempt.get("gpus", 1) * attempt.get("share", 1)
            attempt.setdefault("heldSeconds", round(attempt["seconds"] * gpus, 3))


@_upgrades("TrialTable")
def _redact_the_messages(table: Json) -> None:
    """Redact trials' messages, which early releases published with fewer secrets hidden."""
    secrets = Secrets()
    for row in table["trials"]:
        if row.get("message"):
            row["message"] = secrets.redact(row["message"])


@_upgrades("SplitSettings")
def _keep_the_first_scoring(settings: Json) -> None:
    """Let a study with no splits.json keep scoring a factory's items unchanged."""
    if not settings:
        settings["scoresItemsAsGiven"] = True
