"""Runs a study's jobs with the runner of `boss run`, and keeps what they bring to light."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Generic, TypeVar

from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.spec import StudySpec
from boss_core.api.status import StudyWarning
from boss_core.contract import ASSIGNMENT_FILE, RESULT_FILE
from boss_core.documents import digest_of
from boss_core.rounding import few_digits
from boss_core.store import FolderStore
from boss_operator.ledger.records import Fault, Trial, Work
from boss_operator.methods.shared import unused
from boss_operator.reconcile.attempts.results import read_result
from boss_operator.reconcile.method import AnyMethod
from boss_operator.runners import Observation
from boss_operator.runners.local.runner import LocalRunner

WorkT = TypeVar("WorkT", bound=Work)

REVISION = digest_of(b"boss check")

_POLL_SECONDS = 0.02
_NO_RESULT = "The trainer exited with 0, and wrote no result."


class RehearsalError(Exception):
    """The study would not work. The message is that of its job."""


@dataclass(frozen=True)
class Ran(Generic[WorkT]):
    work: WorkT
    """It has no outcome if it was stopped at the time limit."""
    seconds: float
    """From the start of its process to the end."""
    folder: Path

    @property
    def is_pruned(self) -> bool:
        return bool(self.work.outcome) and not self.work.succeeded


@dataclass
class Stage:
    method: AnyMethod
    runner: LocalRunner
    folder: Path
    limit: float
    say: Callable[[str], None]
    warnings: dict[str, StudyWarning] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What the check could not show, and what makes its estimate unsure."""
    _trials: list[Trial] = field(default_factory=list)

    @property
    def store(self) -> FolderStore:
        return FolderStore(self.folder)

    def warn(self, warnings: Sequence[StudyWarning] | None) -> None:
        for warning in warnings or []:
            self.warnings.setdefault(warning.reason, warning)

    def run_trials(self, spec: StudySpec, trials: Sequence[Trial]) -> list[Ran[Trial]]:
        """Numbers them anew, as the same trial may run again at another length."""
        numbered = [
            work.replace(assignment=work.assignment.replace(trial=number))
            for number, work in enumerate(trials, len(self._trials))
        ]
        ended = self.run(spec, numbered, self.limit)
        for outcome in (ran.work.outcome for ran in ended if ran.work.outcome):
            self.warn(outcome.warnings)
        if isinstance(spec, BossStudySpec):
            self.warn(unused.warnings(spec, [_as_recorded(spec, ran.work) for ran in ended]))
        self.notes += [_pruning_of(ran.work) for ran in ended if ran.is_pruned]
        return ended

    def run(self, spec: StudySpec, works: Sequence[WorkT], limit: float) -> list[Ran[WorkT]]:
        """Side by side, as far as there are slots. The first fault ends them all."""
        now = datetime.now(UTC)
        begun = [work.replace(attempts=[]).with_new_attempt(REVISION, now) for work in works]
        try:
            for work in begun:
                key = f"{work.attempt.key}/{ASSIGNMENT_FILE}"
                self.store.write(key, work.assignment.to_bytes())
                self.runner.start(work, spec)
            last_seen = self._wait(limit)
        finally:
            self.runner.interrupt_all()
            self.runner.stop_all()
        return [self._collect(work, last_seen[work.attempt.key], limit) for work in begun]

    def _wait(self, limit: float) -> dict[str, Observation]:
        last_seen: dict[str, Observation] = {}
        while attempts := self.runner.observe():
            for key, seen in attempts.items():
                if seen.fault and not self.store.has(f"{key}/{RESULT_FILE}"):
                    raise RehearsalError(seen.fault.message)
                if seen.state == "Ended" or _seconds(seen) > limit:
                    last_seen[key] = seen
                    self.runner.stop(key)
            time.sleep(_POLL_SECONDS)
        return last_seen

    def _collect(self, work: WorkT, seen: Observation, limit: float) -> Ran[WorkT]:
        found = read_result(self.store, work, self._trials, with_scores=False)
        if isinstance(found, Fault) or (found and found.state == "Failed"):
            raise RehearsalError(str(found.message))
        if found is None and seen.state == "Ended":
            raise RehearsalError(_NO_RESULT)
        work = work.with_attempt(ended_at=datetime.now(UTC)).replace(outcome=found)
        if isinstance(work, Trial):
            self._trials.append(work)
        return Ran(work, min(_seconds(seen), limit), self.folder / work.attempt.key)


def _as_recorded(spec: BossStudySpec, work: Trial) -> Trial:
    if work.outcome is None:
        return work
    names = unused.of_trial(spec, work, [])
    return work.replace(outcome=work.outcome.replace(unused_parameters=names))


def _pruning_of(work: Trial) -> str:
    assert work.outcome
    values = [
        f"{name}={few_digits(value) if isinstance(value, float) else value}"
        for name, value in work.assignment.parameters.items()
    ]
    traits = ", ".join([*values, *["a teacher"] * bool(work.assignment.teacher)])
    return f"A trial{f' with {traits}' * bool(traits)} would be pruned. {work.outcome.message}"


def size_of(path: Path) -> int:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file())


def _seconds(seen: Observation) -> float:
    now = datetime.now(UTC)
    return ((seen.ended_at or now) - (seen.started_at or now)).total_seconds()
