"""The status of a study that has no resource to hold one."""

import uuid
from collections import Counter
from contextlib import suppress
from typing import Any, Literal

from pydantic import ValidationError

from boss_client.errors import BadInputError
from boss_client.storage.published import MAX_PUBLISHED_BYTES, read_overview, read_trials, spec_of
from boss_client.storage.run_lock import find_stop
from boss_core.api.status import Status, TrialCounts
from boss_core.documents import Document
from boss_core.published import OVERVIEW_KEY, TRIAL_TABLE_KEY
from boss_core.store import MissingError, Store, TooLargeError

STATUS_KEY = "status.json"
STOPPED = "Stopped"


class _Stored(Document):
    version: Literal[1] = 1
    id: str | None = None
    """Tells the study from an earlier one at the same path, and moves with its folder."""
    status: dict[str, Any]


class StatusFile:
    """The side of `boss run`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._written: Status | None = None
        earlier = _read(store)
        is_new = not store.has(TRIAL_TABLE_KEY)
        self._id = uuid.uuid4().hex if is_new else earlier.id if earlier else None

    def write(self, status: Status) -> None:
        if status != self._written:
            self._store.write(STATUS_KEY, _Stored(id=self._id, status=status.to_dict()).to_bytes())
            self._written = status


def identity_of(store: Store) -> str:
    stored = _read(store)
    return stored.id if stored and stored.id else store.uri


def read_status(store: Store) -> dict[str, Any]:
    stop = find_stop(store, "Running")  # first, or a run that ends meanwhile would seem stopped
    stored = _read(store)
    status = _moved(stored.status, store.uri) if stored else _derived(store)
    if stop and status["phase"] in ("Pending", "Running"):
        counts = status["trials"]
        reason = {"reason": STOPPED, "message": str(stop)}
        return status | {
            "phase": STOPPED,
            "trials": counts | {"running": 0, "queued": counts["queued"] + counts["running"]},
            "conditions": [
                each | reason if each["type"] == "Finished" else each | {"reason": STOPPED}
                for each in status["conditions"]
            ],
        }
    return status


def _read(store: Store) -> _Stored | None:
    """What is missing or damaged can mostly be derived again."""
    with suppress(MissingError, TooLargeError, ValidationError):
        stored = _Stored.model_validate_json(store.read(STATUS_KEY, limit=MAX_PUBLISHED_BYTES))
        _AnyStatus.model_validate(stored.status)
        return stored
    return None


class _AnyStatus(Status):
    @property
    def best_score(self) -> None:
        return None


def _moved(status: dict[str, Any], uri: str) -> dict[str, Any]:
    """With the paths that the folder has now."""
    before = status["uri"]

    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: moved(each) for name, each in value.items()}
        is_inside = isinstance(value, str) and f"{value}/".startswith(f"{before}/")
        return uri + value.removeprefix(before) if is_inside else value

    return dict(moved(status))


def _derived(store: Store) -> dict[str, Any]:
    """As much as study.json and trials.json tell."""
    if (overview := read_overview(store)) is None:
        raise BadInputError(f"{store.uri} has no {OVERVIEW_KEY}, so it is not a study's folder.")
    spec, rows = spec_of(overview), read_trials(store)
    states = Counter(row.state.lower() for row in rows)
    finished = overview.finished
    verdict = {"reason": overview.phase, "message": overview.problem or ""}
    if overview.retention and not finished:
        verdict = {"reason": STOPPED, "message": "Its resource has been deleted."}
        states["queued"] += states.pop("running", 0)
    status: dict[str, Any] = overview.model_dump(
        mode="json",
        include={"retention", "gpu_time", "warnings", "data_changed"},
        exclude_none=True,
    ) | {
        "phase": verdict["reason"],
        "conditions": [{"type": "Finished", "status": str(finished), **verdict}],
        "trials": {state: states[state] for state in TrialCounts.model_fields},
        "selectedOn": spec.selected_on,
        "uri": store.uri,
    }
    if spec.planned_trials:
        status["plannedTrials"] = spec.planned_trials
    export = overview.export
    scored = [row for row in rows if row.score is not None and row.stage != "Comparison"]
    exported = [row for row in scored if export and row.trial == export.trial and finished]
    if scored:
        best = max(exported or scored, key=lambda row: spec.metric.merit(row.score or 0))
        status["best"] = best.model_dump(include={"trial", "score", "parameters"})
        if exported and export and export.test_score is not None:
            status["best"]["testScore"] = export.test_score
    return status
