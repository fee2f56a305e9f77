"""A study's progress: its status, its running trials and the time that is left."""

import math
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean
from typing import Any

from boss_client.advice import Findings, failures, read_findings
from boss_client.backends import Backend, ResourceBackend
from boss_client.errors import BadInputError, DeletedError
from boss_client.monitor import polling
from boss_client.storage.published import OpenStudy, read_overview, read_trials, spec_of
from boss_client.terminal import Notify
from boss_core import contract
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.kind import TrialRow
from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.migrations import read_if_valid
from boss_core.published import TRIAL_TABLE_KEY
from boss_core.store import Store

_READERS = 8  # the store may lie behind a slow port-forward


@dataclass(frozen=True)
class RunningTrial:
    """A trial that is running, or queued for another attempt."""

    row: TrialRow
    epoch: int
    """The number of epochs that it has finished."""
    score: float | None
    """The score of the latest finished epoch."""

    @property
    def done(self) -> float:
        """The fraction of its epochs that it has finished."""
        return min(1, self.epoch / self.row.epochs) if self.row.epochs else 0

    @property
    def cost_ahead(self) -> float:
        """The part of its cost, in epochs, that it has yet to spend."""
        return self.row.cost * (1 - self.done)

    def to_dict(self) -> dict[str, Any]:
        fields = self.row.model_dump(include={"trial", "state", "epochs"})
        return fields | {"epoch": self.epoch, "score": self.score}


@dataclass(frozen=True)
class Progress:
    """A study's status, with its running trials, the time that is left and what it has found."""

    status: Status
    running: Sequence[RunningTrial] = ()
    seconds_left: float | None = None
    may_end_sooner: bool = False
    findings: Findings = field(default_factory=Findings)
    failures: str | None = None
    """How many trials went wrong and why, if they are many."""

    def to_dict(self) -> dict[str, Any]:
        left = None if self.seconds_left is None else round(self.seconds_left)
        running = [trial.to_dict() for trial in self.running]
        own = {"underWay": running, "secondsLeft": left}
        return self.status.to_dict() | own | self.findings.to_dict()


def watch_progress(backend: Backend, notify: Notify, *, watch: bool) -> Iterator[Progress]:
    """Yield the study's progress once or, with `watch`, until it ends or needs its user."""
    for progress in _poll(backend, notify):
        yield progress
        if not watch or progress.status.finished or backend.needs_user(progress.status):
            return
        time.sleep(polling.interval(backend))


def _poll(backend: Backend, notify: Notify) -> Iterator[Progress]:
    """Yield the progress for ever. A user who may read only the resource gets only the status."""
    found: dict[int, dict[str, Any]] = {0: {}}  # by the number of trials that have ended

    def read(study: OpenStudy) -> Progress:
        progress = _read_progress(study)
        if (ended := progress.status.trials.ended) not in found:
            rows = read_trials(study.store) if study.store.has(TRIAL_TABLE_KEY) else []
            found[ended] = {"findings": read_findings(study), "failures": failures.summary(rows)}
        return replace(progress, **found[ended])

    statuses = polling.poll_status(backend, notify)
    for status in statuses:
        if status.trials.active or status.trials.ended:
            break
        yield Progress(status)
    try:
        yield from polling.poll(backend, read, notify)
    except BadInputError as error:
        has_the_status = isinstance(backend, ResourceBackend) or status.finished
        if isinstance(error, DeletedError) or not has_the_status:
            raise
        notify(f"The running trials and the advice are not shown. {error}")
        yield from map(Progress, statuses)


def _read_progress(study: OpenStudy) -> Progress:
    status = study.status()
    if not (status.trials.active and (overview := read_overview(study.store))):
        return Progress(status)
    trials, spec = read_trials(study.store), spec_of(overview)
    running = read_running(study.store, trials)
    limits = spec.trials.target_score, spec.trials.patience, spec.active_deadline_seconds
    return Progress(
        status,
        running,
        seconds_left(status, trials, running, spec, overview.gpus),
        may_end_sooner=any(limit is not None for limit in limits),
    )


def read_running(store: Store, trials: Sequence[TrialRow]) -> list[RunningTrial]:
    """Return the trials that have not ended, each with how far it has come."""
    with ThreadPoolExecutor(_READERS) as pool:
        return [*pool.map(partial(_running_trial, store), (r for r in trials if not r.ended))]


def _running_trial(store: Store, row: TrialRow) -> RunningTrial:
    if report := read_if_valid(store, f"{row.key}/{contract.PROGRESS_FILE}", contract.Progress):
        return RunningTrial(row, report.epoch, report.scores[-1] if report.scores else None)
    return RunningTrial(row, 0, None)


def seconds_left(
    status: Status,
    trials: Sequence[TrialRow],
    active: Sequence[RunningTrial],
    spec: StudySpec,
    gpus: int,
) -> float | None:
    """Estimate the time left, at the pace of the work so far and on as many GPUs as now."""
    running = sum(trial.row.state == "Running" for trial in active)
    if not (running and status.gpu_time and status.gpu_time.held_seconds):
        return None
    held, budget = status.gpu_time.held_seconds, status.budget
    ended = [row for row in trials if row.ended]
    ahead = sum(trial.cost_ahead for trial in active)
    if budget and budget.unit == "gpuHours":
        done, left = budget.spent, budget.left
    elif budget:
        done, left = budget.spent - ahead, budget.left + ahead
    elif status.planned_trials:
        done = status.trials.ended + sum(trial.done for trial in active)
        left = status.planned_trials - done
    else:
        return None
    if done <= 0:
        return None
    pace = held / done
    costs = [row.held_seconds for row in ended if row.held_seconds]
    if costs and not budget:  # the first trials paid for start-up, and had no teachers
        pace = fmean(costs[len(costs) // 2 :])
    to_hold = pace * left
    trained = sum(row.cost for row in [*ended, *(trial.row for trial in active)]) - ahead
    if budget and trained > 0:  # a study's limits may keep it from spending all of it
        assert isinstance(spec, BossStudySpec)
        unstarted = max(0, spec.trials.total - len(ended) - len(active))
        epochs_left = ahead + unstarted * spec.program.training.epochs
        to_hold = min(to_hold, held / trained * epochs_left)

    def gpus_of(count: int) -> float:
        return max(1, gpus) * max(1, count / spec.trials_per_gpu)

    # No more trials have run side by side, so at least this much of the deadline has passed.
    passed = held / gpus_of(max(running, spec.trials.parallel))
    deadline = spec.active_deadline_seconds or math.inf
    nodes = sum(trial.row.nodes or 1 for trial in active if trial.row.state == "Running")
    return max(0, min(to_hold / gpus_of(max(running, nodes // spec.nodes)), deadline - passed))
