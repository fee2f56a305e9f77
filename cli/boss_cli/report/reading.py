"""Reads a study's store. The page can do without any file that a trainer wrote."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from pydantic import ValidationError

from boss_cli.report.study import Study
from boss_client.errors import BadInputError
from boss_client.storage.published import (
    explaining_store_errors,
    read_overview,
    read_status,
    read_trials,
    spec_of,
)
from boss_core.contract import MAX_DOCUMENT_BYTES
from boss_core.documents import Document
from boss_core.published import OVERVIEW_KEY, TRIAL_TABLE_KEY
from boss_core.store import MissingError, Store, StoreError, TooLargeError

_READERS = 16

DocumentT = TypeVar("DocumentT", bound=Document)


def read_study(store: Store) -> Study:
    with explaining_store_errors():
        if (overview := read_overview(store)) is None:
            raise BadInputError(
                f"{store.uri} has no {OVERVIEW_KEY}. The operator writes it when it takes up "
                "the study; for a local study, run its manifest again."
            )
        spec, status = spec_of(overview), read_status(store)
        rows = read_trials(store) if store.has(TRIAL_TABLE_KEY) else []
    if not (spec.own_script or (spec.dataset and spec.model)):
        raise BadInputError(
            f"{OVERVIEW_KEY} in {store.uri} is damaged: it names nothing to train."
        )
    return Study(overview, spec, rows, status)


def read_if_sound(store: Store, key: str, kind: type[DocumentT]) -> DocumentT | None:
    try:
        return kind.model_validate_json(store.read(key, limit=MAX_DOCUMENT_BYTES))
    except (MissingError, StoreError, TooLargeError, ValidationError):
        return None


def read_each(store: Store, keys: Sequence[str], kind: type[DocumentT]) -> list[DocumentT | None]:
    """Side by side, as the store may lie behind a slow port-forward."""
    with ThreadPoolExecutor(_READERS) as readers:
        return list(readers.map(lambda key: read_if_sound(store, key, kind), keys))
