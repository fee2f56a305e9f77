"""A study as MLflow has it: one run for the study, with a child run for each trial."""

import hashlib
import os
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from mlflow.utils.mlflow_tags import MLFLOW_PARENT_RUN_ID

from boss_client.errors import BadInputError, NoResultError, ServerError
from boss_client.mirror import artifacts
from boss_client.mirror.runs import Contents, runs_with, update_run
from boss_client.pull import pull_result
from boss_client.pull.source import find_source
from boss_client.storage.published import OpenStudy, identity_of, read_overview, read_trials
from boss_client.terminal import Notify
from boss_core.api.kind import TrialRow
from boss_core.api.status import Status
from boss_core.contract import PROGRESS_FILE, RESULT_FILE, Progress, Result
from boss_core.file_names import without_file_names
from boss_core.migrations import read_if_valid
from boss_core.redaction import redacted
from boss_core.store import Store

_STUDY_TAG, _TRIAL_TAG, _RESULT_TAG = "boss.id", "boss.trial", "boss.resultDigest"
_RESULT_FOLDER = "winner"
_CONFLICTS = {"BAD_REQUEST", "INVALID_PARAMETER_VALUE", "INVALID_STATE", "RESOURCE_ALREADY_EXISTS"}
_MAX_RETRIES, _MAX_PAUSE_SECONDS = 8, 0.5
_STATUS_OF_TRIAL = {
    "Succeeded": "FINISHED",
    "Failed": "FAILED",
    "Pruned": "KILLED",
    "Running": "RUNNING",
    "Queued": "SCHEDULED",
}
_STATUS_OF_STUDY = {"Succeeded": "FINISHED", "Failed": "FAILED", "Running": "RUNNING"}


@dataclass(frozen=True)
class Mirrored:
    run_id: str
    status: Status
    trials: int


class Mirror:
    """Updates MLflow from a study. It keeps no state, so it can stop or move at any point."""

    def __init__(self, notify: Notify) -> None:
        self._notify = notify

    def update(self, study: OpenStudy) -> Mirrored:
        status = study.status()  # first, so that no trial is older than it
        rows = read_trials(study.store) if status.trials.ended or status.trials.active else []
        try:
            run = _retry_on_conflict(lambda: self._update(study, status, rows))
        except (MlflowException, OSError) as error:  # those of `requests` are OSErrors
            raise ServerError(f"Could not write to MLflow: {redacted(str(error))}") from error
        return Mirrored(run.info.run_id, status, len(rows))

    def _update(self, study: OpenStudy, status: Status, rows: Sequence[TrialRow]) -> Run:
        client = MlflowClient()
        run = _run_of(client, study)
        try:
            _update_trials(client, run, study.store, rows)
            update_run(client, run, _study_contents(study.store, status))
            if status.finished:
                self._update_result(client, run, study)
        except MlflowException as error:
            if _is_conflict(error) and not _is_active(client.get_run(run.info.run_id)):
                _delete_children(client, run)  # those that we made after another mirror deleted it
            raise
        return run

    def _update_result(self, client: MlflowClient, run: Run, study: OpenStudy) -> None:
        try:
            digest = find_source(study.name, study.store, study.resource).digest
        except NoResultError:
            return
        if digest and run.data.tags.get(_RESULT_TAG) != digest:
            with tempfile.TemporaryDirectory() as folder:
                pull_result(study, Path(folder), force=False, notify=self._notify)
                artifacts.upload(client, run, folder, _RESULT_FOLDER, self._notify)
            client.set_tag(run.info.run_id, _RESULT_TAG, digest, synchronous=True)


def _retry_on_conflict(update: Callable[[], Run]) -> Run:
    """Retry an update. MLflow has no locks, so another mirror may have written the same row."""
    for _ in range(_MAX_RETRIES):
        try:
            return update()
        except MlflowException as error:
            if not _is_conflict(error):
                raise
        time.sleep(random.uniform(0, _MAX_PAUSE_SECONDS))
    return update()


def _is_conflict(error: MlflowException) -> bool:
    return error.error_code in _CONFLICTS


def _is_active(run: Run) -> bool:
    return bool(run.info.lifecycle_stage == "active")


def _run_of(client: MlflowClient, study: OpenStudy) -> Run:
    """Find or create the study's run. Of duplicates, every mirror keeps the same one."""
    name = os.getenv("MLFLOW_EXPERIMENT_NAME") or study.name
    found = client.get_experiment_by_name(name)
    if found and found.lifecycle_stage != "active":
        raise BadInputError(
            f"The experiment {name} has been deleted in MLflow. Restore it, or name another in "
            "MLFLOW_EXPERIMENT_NAME."
        )
    experiment = found.experiment_id if found else client.create_experiment(name)
    identity = hashlib.sha256(os.fsencode(identity_of(study.store))).hexdigest()
    if not (runs := runs_with(client, experiment, _STUDY_TAG, identity)):
        created = client.create_run(experiment, tags={_STUDY_TAG: identity}, run_name=study.name)
        runs = runs_with(client, experiment, _STUDY_TAG, identity) or [created]
    for duplicate in runs[1:]:
        client.delete_run(duplicate.info.run_id)
        _delete_children(client, duplicate)
    return runs[0]


def _update_trials(
    client: MlflowClient, parent: Run, store: Store, rows: Sequence[TrialRow]
) -> None:
    children = _children(client, parent)
    if missing := [row.trial for row in rows if str(row.trial) not in children]:
        for trial in missing:
            tags = {MLFLOW_PARENT_RUN_ID: parent.info.run_id, _TRIAL_TAG: str(trial)}
            created = client.create_run(
                parent.info.experiment_id, tags=tags, run_name=f"trial {trial}"
            )
            children[str(trial)] = [created]
        children |= _children(client, parent)  # whoever creates last sees the duplicates
    for row in rows:
        run, *duplicates = children[str(row.trial)]
        for duplicate in duplicates:
            client.delete_run(duplicate.info.run_id)
        if not (row.ended and run.info.status == _STATUS_OF_TRIAL[row.state]):
            update_run(client, run, _trial_contents(store, row))


def _children(client: MlflowClient, parent: Run) -> dict[str, list[Run]]:
    """Return the runs of each trial, oldest first, and none that a user has added."""
    children: dict[str, list[Run]] = {}
    experiment, parent_id = parent.info.experiment_id, parent.info.run_id
    for run in runs_with(client, experiment, MLFLOW_PARENT_RUN_ID, parent_id):
        if trial := run.data.tags.get(_TRIAL_TAG):
            children.setdefault(trial, []).append(run)
    return children


def _delete_children(client: MlflowClient, parent: Run) -> None:
    for runs in _children(client, parent).values():
        for run in runs:
            client.delete_run(run.info.run_id)


def _study_contents(store: Store, status: Status) -> Contents:
    best, bill, overview = status.best, status.gpu_time, read_overview(store)
    tags = {
        "kind": overview and overview.kind,
        "uri": store.uri,
        "phase": status.phase,
        "reason": status.reason,
        "bestTrial": best and best.trial,
    }
    return Contents(
        status=_STATUS_OF_STUDY.get(status.phase, "SCHEDULED"),
        tags={f"boss.{name}": value for name, value in tags.items()},
        numbers={
            "score": best.score if best else None,
            "testScore": best.test_score if best else None,
            "heldSeconds": bill.held_seconds if bill else None,
        },
    )


def _trial_contents(store: Store, row: TrialRow) -> Contents:
    message = row.message and without_file_names(redacted(row.message))
    fields = row.replace(message=message).to_dict()
    numbers = {name: fields.pop(name, None) for name in ("score", "testScore", "heldSeconds")}
    numbers |= {f"metrics.{name}": value for name, value in fields.pop("metrics", {}).items()}
    return Contents(
        status=_STATUS_OF_TRIAL[row.state],
        parameters=fields.pop("parameters"),
        tags={f"boss.{name}": value for name, value in fields.items()},
        numbers=numbers,
        curves=_curves(store, row),
        seconds=row.seconds,
    )


def _curves(store: Store, row: TrialRow) -> dict[str, dict[int, float]]:
    """Return a trial's curves by epoch, from 1. One with no result has only its scores."""
    if (result := read_if_valid(store, f"{row.key}/{RESULT_FILE}", Result)) and result.epochs:
        epochs = dict(enumerate(result.epochs, 1))
        return {
            "epochScore": {n: epoch.score for n, epoch in epochs.items()},
            "epochLoss": {n: epoch.loss for n, epoch in epochs.items() if epoch.loss is not None},
        }
    progress = read_if_valid(store, f"{row.key}/{PROGRESS_FILE}", Progress)
    return {"epochScore": dict(enumerate(progress.scores if progress else [], 1))}
