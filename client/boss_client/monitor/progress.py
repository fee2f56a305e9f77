"""How far a study has come: its trials under way, and the time that is left."""

import math
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from boss_client.backends import DeletedError, FoundStudy, InCluster, Notify, Place
from boss_client.errors import BadInputError
from boss_client.monitor import polling
from boss_client.monitor.listing import Summary, summary_of
from boss_client.storage.published import read_overview, read_progress, read_trials, spec_of
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.kind import TrialRow
from boss_core.api.spec import StudySpec
from boss_core.store import Store

_READERS = 8
_UNDER_WAY = ("Running", "Queued")


@dataclass(frozen=True)
class UnderWay:
    row: TrialRow
    epoch: int
    """How many it has finished."""
    score: float | None
    """After the last of them."""

    @property
    def done(self) -> float:
        return min(1, self.epoch / self.row.epochs) if self.row.epochs else 0

    def to_dict(self) -> dict[str, Any]:
        fields = self.row.model_dump(include={"trial", "state", "epochs"})
        return fields | {"epoch": self.epoch, "score": self.score}


@dataclass(frozen=True)
class Standing:
    status: dict[str, Any]
    under_way: Sequence[UnderWay] = ()
    seconds_left: float | None = None
    may_end_sooner: bool = False

    @property
    def summary(self) -> Summary:
        return summary_of(self.status)

    def to_dict(self) -> dict[str, Any]:
        left = None if self.seconds_left is None else round(self.seconds_left)
        under_way = [trial.to_dict() for trial in self.under_way]
        return self.status | {"underWay": under_way, "secondsLeft": left}


def standings(place: Place, notify: Notify, *, watch: bool) -> Iterator[Standing]:
    """One or, to `watch`, as many as it takes the study to end or to get stuck."""
    for standing in _endless_standings(place, notify):
        yield standing
        if not watch or standing.summary.finished or standing.summary.is_stuck(place):
            return
        time.sleep(polling.pause_for(place))


def _endless_standings(place: Place, notify: Notify) -> Iterator[Standing]:
    """The store is opened only once a trial is under way, and a viewer can do without it."""
    statuses = polling.through_outages(place, lambda: iter(place.status, None), notify)
    for standing in map(Standing, statuses):
        if standing.summary.trials.running or standing.summary.trials.queued:
            break
        yield standing
    try:
        yield from polling.looks_at(place, _read_standing, notify)
    except BadInputError as error:
        if isinstance(error, DeletedError) or not isinstance(place, InCluster):
            raise
        notify(f"The trials under way are not shown. {error}")
        yield from map(Standing, statuses)


def _read_standing(study: FoundStudy) -> Standing:
    status = study.status()
    summary = summary_of(status)
    if not (summary.trials.running or summary.trials.queued):
        return Standing(status)
    if (overview := read_overview(study.store)) is None:
        return Standing(status)
    trials = read_trials(study.store)
    rows = [row for row in trials if row.state in _UNDER_WAY]
    with ThreadPoolExecutor(_READERS) as readers:  # the store may lie behind a slow port-forward
        under_way = list(readers.map(partial(_under_way, study.store), rows))
    spec = spec_of(overview)
    limits = spec.trials.target_score, spec.trials.patience, spec.active_deadline_seconds
    return Standing(
        status,
        under_way,
        seconds_left(summary, trials, under_way, spec, overview.gpus),
        may_end_sooner=any(limit is not None for limit in limits),
    )


def seconds_left(
    summary: Summary,
    trials: Sequence[TrialRow],
    under_way: Sequence[UnderWay],
    spec: StudySpec,
    gpus: int,
) -> float | None:
    """If the rest goes at the pace of the work so far, on as many GPUs as it has now."""
    running = sum(trial.row.state == "Running" for trial in under_way)
    if not (running and summary.gpu_time and summary.gpu_time.held_seconds):
        return None
    held, budget = summary.gpu_time.held_seconds, summary.budget
    ended = [row for row in trials if row.state not in _UNDER_WAY]
    ahead = sum(trial.row.cost * (1 - trial.done) for trial in under_way)
    if budget and budget.unit == "gpuHours":
        done, left = budget.spent, budget.left
    elif budget:
        done, left = budget.spent - ahead, budget.left + ahead
    elif summary.planned_trials:
        done = summary.ended_trials + sum(trial.done for trial in under_way)
        left = summary.planned_trials - done
    else:
        return None
    if done <= 0:
        return None
    pace = held / done
    costs = [row.held_seconds for row in ended if row.held_seconds]
    if costs and not budget:  # the first trials paid for start-up, and had no teachers
        pace = fmean(costs[len(costs) // 2 :])
    to_hold = pace * left
    trained = sum(row.cost for row in [*ended, *(trial.row for trial in under_way)]) - ahead
    if budget and trained > 0:  # a study's limits may keep it from spending all of it
        assert isinstance(spec, BossStudySpec)
        unstarted = max(0, spec.trials.total - len(ended) - len(under_way))
        to_hold = min(to_hold, held / trained * (ahead + unstarted * spec.training.epochs))

    def gpus_of(count: int) -> float:
        return max(1, gpus) * max(1, count / spec.trials_per_gpu)

    # No more trials have run side by side, so at least this much of the deadline has passed.
    passed = held / gpus_of(max(running, spec.trials.parallel))
    deadline = spec.active_deadline_seconds or math.inf
    return max(0, min(to_hold / gpus_of(running), deadline - passed))


def _under_way(store: Store, row: TrialRow) -> UnderWay:
    if progress := read_progress(store, row):
        return UnderWay(row, progress.epoch, progress.scores[-1] if progress.scores else None)
    return UnderWay(row, 0, None)
