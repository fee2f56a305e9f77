"""Reads a study's status, overview and trials, and writes the status of a local study."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from botocore.exceptions import BotoCoreError
from pydantic import SerializeAsAny, ValidationError

from boss_client.errors import BadInputError
from boss_client.storage.run_lock import stop_message
from boss_core import migrations
from boss_core.api.kind import TrialRow, interruption
from boss_core.api.resources import KINDS
from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.documents import Document, problems
from boss_core.migrations import read_if_valid
from boss_core.programs.registry import parse_program
from boss_core.published import OVERVIEW_KEY, TRIAL_TABLE_KEY, Overview, TrialTable
from boss_core.store import MissingError, Store, StoreError, TooLargeError

STATUS_KEY = "status.json"

_MAX_BYTES = 2**26
_S3_ADVICE = (
    "Only a cluster's bundled store, found by NAME, needs no AWS settings. Otherwise check your "
    "credentials, AWS_ENDPOINT_URL_S3 and AWS_CA_BUNDLE."
)


@dataclass(frozen=True)
class OpenStudy:
    """A study whose store can be read."""

    name: str
    store: Store
    resource: dict[str, Any] | None = None
    """Its resource in a cluster, whose status is out of the trials' reach, unlike the store."""

    def status(self) -> Status:
        return resource_status(self.resource) if self.resource else read_status(self.store)


class _StoredStatus(Document):
    version: Literal[1] = 1
    id: str | None = None
    """Tells the study from an earlier one at the same path, and moves with its folder."""
    status: SerializeAsAny[Status]


class StatusFile:
    """status.json, where `boss run` keeps the status that a cluster keeps in the resource."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._written: Status | None = None
        stored = _stored_status(store)
        is_new = not store.has(TRIAL_TABLE_KEY)
        self._id = uuid.uuid4().hex if is_new else stored.id if stored else None

    def write(self, status: Status) -> None:
        if status != self._written:
            self._store.write(STATUS_KEY, _StoredStatus(id=self._id, status=status).to_bytes())
            self._written = status


def identity_of(store: Store) -> str:
    """Return a text that tells this study from any other."""
    stored = _stored_status(store)
    return stored.id if stored and stored.id else store.uri


def resource_status(resource: dict[str, Any]) -> Status:
    """Return a resource's status, which is Pending until the operator has seen the latest spec."""
    if not resource.get("status"):
        return Status.of("Pending", "NotSeen", "No operator has picked up the study yet.")
    with explaining_store_errors():
        status = Status.model_validate(resource["status"])
    if status.observed_generation == resource["metadata"]["generation"]:
        return status
    return status.transition("Pending", "NotSeen", "No operator has picked up the last edit yet.")


def read_status(store: Store) -> Status:
    """Return the status of a study that has no resource."""
    stop = stop_message(store)  # first, or a run that ends meanwhile would seem stopped
    if stored := _stored_status(store):
        fields, old_uri = stored.status.to_dict(), stored.status.uri or store.uri
        status = Status.model_validate(_relocated(fields, old_uri, store.uri))
    elif overview := read_overview(store):
        rows = read_trials(store) if store.has(TRIAL_TABLE_KEY) else []
        status = overview.status(spec_of(overview), rows, store.uri)
    else:
        raise BadInputError(f"{store.uri} has no {OVERVIEW_KEY}, so it is not a study's folder.")
    if stop and status.in_progress:
        names = interruption(_stored_trials(store)) if status.trials.active else ""
        return status.stopped(f"{names} {stop}".strip())
    return status


def read_overview(store: Store) -> Overview | None:
    if not store.has(OVERVIEW_KEY):
        return None
    return migrations.load(Overview, store.read(OVERVIEW_KEY, limit=_MAX_BYTES))


def spec_of(overview: Overview) -> StudySpec:
    if overview.kind not in KINDS:
        raise BadInputError(f"This version of boss does not know the kind {overview.kind}.")
    spec = migrations.load(KINDS[overview.kind].spec, overview.spec)
    try:
        parse_program(spec)
    except ValueError as error:
        raise BadInputError(f"{OVERVIEW_KEY} is damaged. {error}") from error
    return spec


def read_trials(store: Store) -> Sequence[TrialRow]:
    """Return the trials. Those that were running when their run was stopped are queued."""
    rows = _stored_trials(store)
    if any(row.state == "Running" for row in rows) and stop_message(store):
        return [row.replace(state="Queued") if row.state == "Running" else row for row in rows]
    return rows


@contextmanager
def explaining_store_errors() -> Iterator[None]:
    """Raise what goes wrong in reading a study as a `BadInputError`."""
    try:
        yield
    except (MissingError, TooLargeError, StoreError, BotoCoreError) as error:
        unreachable = isinstance(error, StoreError) and str(error).startswith("s3://")
        advice = f"\n{_S3_ADVICE}" if unreachable else ""
        raise BadInputError(f"Could not read the study: {error}{advice}") from error
    except ValidationError as error:
        raise BadInputError(
            f"Could not read the study: its files are damaged, or from a newer version of boss. "
            f"{problems(error)[0]}"
        ) from error


def _stored_trials(store: Store) -> Sequence[TrialRow]:
    return migrations.load(TrialTable, store.read(TRIAL_TABLE_KEY, limit=_MAX_BYTES)).trials


def _stored_status(store: Store) -> _StoredStatus | None:
    return read_if_valid(store, STATUS_KEY, _StoredStatus, _MAX_BYTES)


def _relocated(value: Any, old: str, new: str) -> Any:
    """Return JSON in which the paths under the folder `old` are under `new`."""
    if isinstance(value, dict):
        return {name: _relocated(each, old, new) for name, each in value.items()}
    is_inside = isinstance(value, str) and f"{value}/".startswith(f"{old}/")
    return new + value.removeprefix(old) if is_inside else value
