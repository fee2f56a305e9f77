"""Reads a study's store for the report. Every file that a trainer wrote is optional."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from boss_cli.report.study import Study
from boss_client.errors import BadInputError
from boss_client.monitor.progress import read_running
from boss_client.storage.published import (
    explaining_store_errors,
    read_overview,
    read_status,
    read_trials,
    spec_of,
)
from boss_core.migrations import DocumentT, read_if_valid
from boss_core.published import OVERVIEW_KEY, TRIAL_TABLE_KEY
from boss_core.store import Store, StoreRefusedError

_READERS = 16


def read_study(store: Store) -> Study:
    with explaining_store_errors():
        if (overview := read_overview(store)) is None:
            raise BadInputError(
                f"{store.uri} has no {OVERVIEW_KEY}. The operator writes it when it picks up the "
                "study; for a local study, run its manifest again."
            )
        spec, status = spec_of(overview), read_status(store)
        rows = read_trials(store) if store.has(TRIAL_TABLE_KEY) else []
        ahead = {each.row.trial: each.cost_ahead for each in read_running(store, rows)}
    return Study(overview, spec, rows, status, ahead)


def read_optional(store: Store, key: str, kind: type[DocumentT]) -> DocumentT | None:
    """Return a trainer's document, or None if it cannot be read. An outage is an error."""
    with suppress(StoreRefusedError):
        return read_if_valid(store, key, kind)
    return None


def read_each(store: Store, keys: Sequence[str], kind: type[DocumentT]) -> list[DocumentT | None]:
    """Read documents side by side, as the store may lie behind a slow port-forward."""
    with ThreadPoolExecutor(_READERS) as readers:
        return list(readers.map(lambda key: read_optional(store, key, kind), keys))
