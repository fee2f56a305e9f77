"""Runs attempts on this machine for a limited time, and reads what they leave."""

import json
import time
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any, Generic, TypeVar

from boss_core.api.spec import StudySpec
from boss_core.contract import ASSIGNMENT_FILE, RESULT_FILE, SNAPSHOT_FILE
from boss_core.documents import digest_of
from boss_core.programs.script.assignments import TrainScript
from boss_core.store import FolderStore
from boss_operator.ledger.records import Fault, Trial, Work
from boss_operator.reconcile.attempts.results import (
    read_partial_result,
    read_progress,
    read_result,
)
from boss_operator.runners import Observation
from boss_operator.runners.local.runner import LocalRunner
from boss_trial.launcher.scores.history import History
from boss_trial.launcher.script.folders import matches_name
from boss_trial.launcher.snapshot import HISTORY_FILE

WorkT = TypeVar("WorkT", bound=Work)

_POLL_SECONDS = 0.02


class AttemptError(Exception):
    """An attempt has failed, and not through its trial's parameters."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@dataclass(frozen=True)
class Run(Generic[WorkT]):
    """An attempt that has run. If the time limit stopped it, its work has no outcome."""

    work: WorkT
    seconds: float
    folder: Path
    checkpoint_bytes: int

    def result(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / RESULT_FILE).read_bytes()))


class Attempts:
    def __init__(self, runner: LocalRunner, folder: Path) -> None:
        self._runner = runner
        self._folder = folder
        self._store = FolderStore(folder)
        self._trials: list[Trial] = []

    def run(self, spec: StudySpec, works: Sequence[WorkT], limit: float) -> list[Run[WorkT]]:
        """Run the works side by side, each for at most `limit` seconds, until one fails."""
        started: dict[str, WorkT] = {}
        try:
            for work in works:
                key, assignment = work.attempt.key, work.assignment.to_bytes()
                started[key] = work.with_attempt(assignment=digest_of(assignment))
                self._store.write(f"{key}/{ASSIGNMENT_FILE}", assignment)
                self._runner.start(started[key], spec)
            last_seen: dict[str, Observation] = {}
            while observed := self._runner.observe():
                for key, seen in observed.items():
                    if seen.state == "Ended" and not self._store.has(f"{key}/{RESULT_FILE}"):
                        silence = "The trainer exited with 0, and wrote no result."
                        cause = seen.fault.message if seen.fault else silence
                        raise AttemptError(key, cause)
                    if seen.state == "Ended" or _seconds(seen) > limit:
                        last_seen[key] = seen
                        self._runner.stop(key)
                time.sleep(_POLL_SECONDS)
        finally:
            self._runner.interrupt_all()
            self._runner.stop_all()
        return [self._collect(work, _seconds(last_seen[key])) for key, work in started.items()]

    def progress_of(self, stopped: Run[Trial]) -> tuple[int, bool, str | None]:
        """Return how many scores a trial gave, whether it wrote a checkpoint, and its device."""
        assignment, snapshot = stopped.work.assignment, stopped.folder / SNAPSHOT_FILE
        progress = read_progress(self._store, stopped.work.attempt.key)
        scores = len(progress.scores) if progress else 0
        has_checkpoint = bool(read_partial_result(self._store, stopped.work))
        if isinstance(assignment, TrainScript) and snapshot.exists():
            with zipfile.ZipFile(snapshot) as zipped:  # a script's scores and its {dir}
                history = History.model_validate_json(zipped.read(HISTORY_FILE))
                paths = [PurePosixPath(name.partition("/")[2]) for name in zipped.namelist()]
            scores = max(scores, len(history.curve))
            if checkpoint := assignment.script.checkpoint:
                has_checkpoint |= any(
                    matches_name(checkpoint, each) for p in paths for each in (p, *p.parents)
                )
        return scores, has_checkpoint, progress.device if progress else None

    def _collect(self, work: WorkT, seconds: float) -> Run[WorkT]:
        outcome = read_result(self._store, work, self._trials, with_scores=False)
        if isinstance(outcome, Fault) or (outcome and outcome.state == "Failed"):
            raise AttemptError(work.attempt.key, str(outcome.message))
        work = work.replace(outcome=outcome)
        if isinstance(work, Trial):
            self._trials.append(work)
        checkpoint_bytes = size_of(self._folder / work.weights_key)
        return Run(work, seconds, self._folder / work.attempt.key, checkpoint_bytes)


def size_of(path: Path) -> int:
    """Return the bytes in a file or a folder, or 0 if there is none."""
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file())


def _seconds(seen: Observation) -> float:
    now = datetime.now(UTC)
    return ((seen.ended_at or now) - (seen.started_at or now)).total_seconds()
