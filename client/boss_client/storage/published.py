"""Reads what the operator has published about a study."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import ValidationError

from boss_client.errors import BadInputError
from boss_client.storage.run_lock import Stop, find_stop
from boss_core.api.kind import TrialRow
from boss_core.api.resources import KINDS
from boss_core.api.spec import StudySpec
from boss_core.contract import MAX_DOCUMENT_BYTES, PROGRESS_FILE, RESULT_FILE, Progress, Result
from boss_core.documents import Document
from boss_core.published import OVERVIEW_KEY, TRIAL_TABLE_KEY, Overview, TrialTable
from boss_core.redaction import Secrets
from boss_core.store import MissingError, Store, TooLargeError

MAX_PUBLISHED_BYTES = 2**26

DocumentT = TypeVar("DocumentT", bound=Document)


def read_overview(store: Store) -> Overview | None:
    if not store.has(OVERVIEW_KEY):
        return None
    return Overview.model_validate_json(store.read(OVERVIEW_KEY, limit=MAX_PUBLISHED_BYTES))


def spec_of(overview: Overview) -> StudySpec:
    if overview.kind not in KINDS:
        raise BadInputError(f"This version of boss does not know the kind {overview.kind}.")
    return KINDS[overview.kind].spec.model_validate(overview.spec)


def read_progress(store: Store, row: TrialRow) -> Progress | None:
    return _if_sound(store, f"{row.key}/{PROGRESS_FILE}", Progress)


def read_result(store: Store, row: TrialRow) -> Result | None:
    return _if_sound(store, f"{row.key}/{RESULT_FILE}", Result)


def _if_sound(store: Store, key: str, kind: type[DocumentT]) -> DocumentT | None:
    """A trainer wrote it, if anything did, so it may hold anything."""
    try:
        return kind.model_validate_json(store.read(key, limit=MAX_DOCUMENT_BYTES))
    except (MissingError, TooLargeError, ValidationError):
        return None


def read_trials(store: Store) -> Sequence[TrialRow]:
    text = store.read(TRIAL_TABLE_KEY, limit=MAX_PUBLISHED_BYTES)
    hide = Secrets().redact_document  # an older operator has hidden fewer
    rows = [hide(r) if r.message else r for r in TrialTable.model_validate_json(text).trials]
    is_running = any(row.state == "Running" for row in rows)
    return as_after(find_stop(store, "Running") if is_running else None, rows)


def as_after(stop: Stop | None, rows: Sequence[TrialRow]) -> Sequence[TrialRow]:
    """The trials that were running when their run was stopped wait for the next one."""
    if stop is None:
        return rows
    return [row.replace(state="Queued") if row.state == "Running" else row for row in rows]
