"""Finds out where the result of a study is, and which digests it should have."""

from dataclasses import dataclass
from typing import Any

from boss_client.backends import FoundStudy
from boss_client.backends.locator import EXPORTED_CHECKPOINT
from boss_client.errors import BadInputError, NoResultError
from boss_core.api.augsearch import AUG_SEARCH
from boss_core.api.bossstudy import ExportedModel
from boss_core.api.recipe.policy import POLICY_KEY
from boss_core.api.resources import KINDS
from boss_core.api.script import CARD_FILE
from boss_core.contract import RESULT_FILE, WEIGHTS_FILE, Result, ScriptResult
from boss_core.contract.model_card import MAX_CARD_BYTES
from boss_core.published import OVERVIEW_KEY, Overview
from boss_core.store import MissingError, Store


@dataclass(frozen=True)
class Source:
    folder: Store
    key: str
    """Of the weights, the policy or a script's checkpoint."""
    digest: str | None
    card: str | None = None
    """The digest of model.json or winner.json, which only a status has."""


def source_of(study: FoundStudy) -> Source:
    if study.resource:
        return _in_status(study, study.resource)
    if text := read_if_there(study.store, OVERVIEW_KEY):
        return _in_overview(study, Overview.model_validate_json(text))
    return _in_export(study.store)


def _in_status(study: FoundStudy, resource: dict[str, Any]) -> Source:
    """A trial can rewrite study.json along with the weights, so that file has no say here."""
    status, store = resource["status"], study.store
    if resource["kind"] == AUG_SEARCH.name and "policy" in status:
        return Source(store, POLICY_KEY, status["policy"]["digest"])
    if "export" not in status:
        raise _no_result(study.name, resource["kind"], status.get("phase"))
    export = ExportedModel.model_validate(status["export"])
    script = EXPORTED_CHECKPOINT.fullmatch(export.uri)
    folder, key = script.groups() if script else export.uri.rsplit("/", 1)
    store = store.within(folder.removeprefix(f"{store.uri}/"))
    return Source(store, key, export.digest, export.card_digest)


def _in_overview(study: FoundStudy, overview: Overview) -> Source:
    if winner := overview.export:
        folder = study.store.within(winner.key)
        return Source(folder, winner.checkpoint or WEIGHTS_FILE, winner.weights)
    if overview.policy:
        return Source(study.store, POLICY_KEY, overview.policy.digest)
    raise _no_result(study.name, overview.kind, overview.phase)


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
    return NoResultError(f"{name} has not {result} yet. `boss trials` shows how far it is.")


def read_if_there(store: Store, key: str) -> bytes | None:
    try:
        return store.read(key, limit=MAX_CARD_BYTES)
    except MissingError:
        return None
