"""Reads a study's store. The page can do without any file that a trainer wrote."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from pydantic import ValidationError

from boss_cli.report.study import Study
from boss_client.errors import BadInputError
from boss_client.storage.published import as_after
from boss_client.storage.run_lock import find_stop
from boss_core.api.resources import KINDS
from boss_core.contract import MAX_DOCUMENT_BYTES
from boss_core.documents import Document, problems
from boss_core.published import OVERVIEW_KEY, TRIAL_TABLE_KEY, Overview, TrialTable
from boss_core.store import MissingError, Store, StoreError, TooLargeError

_MAX_PUBLISHED_BYTES = 2**26
_READERS = 16

DocumentT = TypeVar("DocumentT", bound=Document)


def read_study(store: Store) -> Study:
    try:
        overview = _published(store, OVERVIEW_KEY, Overview)
        if overview is None:
            raise BadInputError(
                f"{store.uri} has no {OVERVIEW_KEY}. The operator writes it when it takes up "
                "the study; for a local study, run its manifest again."
            )
        if overview.kind not in KINDS:
            raise BadInputError(f"This version of boss cannot report on the kind {overview.kind}.")
        spec = KINDS[overview.kind].spec.model_validate(overview.spec)
        table = _published(store, TRIAL_TABLE_KEY, TrialTable)
    except ValidationError as error:
        raise BadInputError(
            f"The files in {store.uri} are damaged, or from a newer version: {problems(error)[0]}"
        ) from error
    except (StoreError, TooLargeError) as error:
        raise BadInputError(f"Could not read the study: {error}") from error
    if not (spec.own_script or (spec.dataset and spec.model)):
        raise BadInputError(
            f"{OVERVIEW_KEY} in {store.uri} is damaged: it names nothing to train."
        )
    # The run of a blocked study has left its trials behind too, though its phase says why.
    rows = as_after(find_stop(store, "Running"), table.trials if table else [])
    return Study(overview, spec, rows, find_stop(store, overview.phase))


def read_if_sound(store: Store, key: str, kind: type[DocumentT]) -> DocumentT | None:
    try:
        return kind.model_validate_json(store.read(key, limit=MAX_DOCUMENT_BYTES))
    except (MissingError, StoreError, TooLargeError, ValidationError):
        return None


def read_each(store: Store, keys: Sequence[str], kind: type[DocumentT]) -> list[DocumentT | None]:
    """Side by side, as the store may lie behind a slow port-forward."""
    with ThreadPoolExecutor(_READERS) as readers:
        return list(readers.map(lambda key: read_if_sound(store, key, kind), keys))


def _published(store: Store, key: str, kind: type[DocumentT]) -> DocumentT | None:
    try:
        return kind.model_validate_json(store.read(key, limit=_MAX_PUBLISHED_BYTES))
    except MissingError:
        return None
