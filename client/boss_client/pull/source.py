"""Finds out where the result of a study is, and which digests it should have."""

from dataclasses import dataclass
from typing import Any

from boss_client.errors import BadInputError, NoResultError
from boss_core import migrations
from boss_core.api.augsearch import AUG_SEARCH
from boss_core.api.bossstudy import ExportedModel
from boss_core.api.policy import POLICY_KEY
from boss_core.api.resources import KINDS
from boss_core.contract import MAX_CARD_BYTES, RESULT_FILE, WEIGHTS_FILE, Result
from boss_core.programs.script.assignments import ScriptResult
from boss_core.programs.script.spec import CARD_FILE
from boss_core.published import EXPORTED_CHECKPOINT, OVERVIEW_KEY, Overview
from boss_core.store import MissingError, Store


@dataclass(frozen=True)
class Source:
    folder: Store
    key: str
    """The key of the weights, the policy or a script's checkpoint."""
    digest: str | None
    card: str | None = None
    """The digest of model.json or winner.json, which only a status has."""


def find_source(name: str, store: Store, resource: dict[str, Any] | None) -> Source:
    """Return where the result is. A trial can rewrite study.json, so a resource comes first."""
    if resource:
        return _in_status(name, store, resource)
    if text := read_if_there(store, OVERVIEW_KEY):
        return _in_overview(name, store, migrations.load(Overview, text))
    return _in_export(store)


def _in_status(name: str, store: Store, resource: dict[str, Any]) -> Source:
    status = resource["status"]
    if resource["kind"] == AUG_SEARCH.name and "policy" in status:
        return Source(store, POLICY_KEY, status["policy"]["digest"])
    if "export" not in status:
        raise _no_result(name, resource["kind"], status.get("phase"))
    export = ExportedModel.model_validate(status["export"])
    script = EXPORTED_CHECKPOINT.fullmatch(export.uri)
    folder, key = script.groups() if script else export.uri.rsplit("/", 1)
    store = store.within(folder.removeprefix(f"{store.uri}/"))
    return Source(store, key, export.digest, export.card_digest)


def _in_overview(name: str, store: Store, overview: Overview) -> Source:
    if winner := overview.export:
        folder = store.within(winner.key)
        return Source(folder, winner.checkpoint or WEIGHTS_FILE, winner.weights)
    if overview.policy:
        return Source(store, POLICY_KEY, overview.policy.digest)
    raise _no_result(name, overview.kind, overview.phase)


def _in_export(store: Store) -> Source:
    text = read_if_there(store, RESULT_FILE)
    if text and store.has(CARD_FILE):
        result = ScriptResult.model_validate_json(text)
        if result.checkpoint and result.weights:
            return Source(store, result.checkpoint, result.weights)
    if not store.has(WEIGHTS_FILE):
        raise BadInputError(f"{store.uri} has neither {OVERVIEW_KEY} nor {WEIGHTS_FILE}.")
    return Source(store, WEIGHTS_FILE, Result.model_validate_json(text).weights if text else None)


def _no_result(name: str, kind: str, phase: str | None) -> NoResultError:
    if phase == "Succeeded":
        return NoResultError(f"{name} keeps no model, as its best trial wrote no file.")
    result = KINDS[kind].achievement if kind in KINDS else "finished"
    return NoResultError(f"{name} has not {result} yet. `boss trials` shows its progress.")


def read_if_there(store: Store, key: str) -> bytes | None:
    try:
        return store.read(key, limit=MAX_CARD_BYTES)
    except MissingError:
        return None
