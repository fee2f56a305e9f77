"""Simulates a whole study on a virtual clock, with the attempt times that were measured."""

import math
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from boss_client.check.attempts import Run
from boss_client.check.driver import Driver
from boss_client.check.rehearsal import without_goals
from boss_core.api.augsearch import AugSearchSpec
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.spec import StudySpec
from boss_core.contract import DATA_FILE
from boss_core.documents import digest_of
from boss_operator.ledger.records import Exporting, Preparation, Trial, Work
from boss_operator.methods import method_for
from boss_operator.reconcile.method import State
from boss_operator.samplers.background import WORKERS, PendingError

_MAX_SECONDS = 5  # of this process, after which the rest of the study is extrapolated
_SAMPLED_PROPOSALS = 16


@dataclass(frozen=True)
class Simulation:
    trials: list[Trial]
    share: float
    """Those trials' share of the study: less than 1 if it was too long to play to its end."""
    seconds: float
    """What the trials of the whole study take."""
    kept_checkpoints: int
    peak_checkpoints: int


def at_random(spec: StudySpec) -> StudySpec:
    """Return the spec with a sampler that is quick, and learns nothing from made-up scores."""
    spec = without_goals(spec)
    if isinstance(spec, AugSearchSpec):  # with the random sampler, trials.initial is refused
        spec = spec.replace(trials=spec.trials.replace(initial=None))
    return spec.replace(sampler=type(spec.sampler)(name="random"))  # type: ignore[attr-defined]


def simulate(
    driver: Driver,
    trial_seconds: Callable[[Trial], float],
    sample: Run[Trial] | Run[Work],
    preparation: Run[Work] | None,
    baseline: Run[Work] | None = None,
) -> Simulation:
    """Simulate the study. Each trial ends like `sample`, and beats all no longer than it."""
    give_up_at, share = time.process_time() + _MAX_SECONDS, 1.0
    template: dict[str, object] = sample.result() | {"epochs": [], "timings": None}
    checkpoint_name = sample.work.weights_key.removeprefix(f"{sample.work.attempt.key}/")
    ends_at: dict[str, float] = {}
    lengths: dict[str, float] = {}
    checkpoints: list[str] = []
    peak = 0

    def seconds_of(work: Work) -> float:
        if isinstance(work, Exporting) and work.assignment.epochs:  # at its winner's pace
            winner = driver.ledger.trials[work.trial]
            return trial_seconds(winner) * work.assignment.epochs / winner.epochs
        return trial_seconds(work) if isinstance(work, Trial) else 0

    while works := driver.reconcile():
        checkpoints = [*filter(driver.store.has, checkpoints)]
        for work in works:
            if (key := work.attempt.key) not in ends_at:
                lengths[key] = seconds_of(work)
                ends_at[key] = driver.seconds + lengths[key]
        if driver.seconds and time.process_time() > give_up_at:
            share = _share_of(driver)
            driver.seconds = max(ends_at.values())
            break
        work = min(works, key=lambda work: ends_at[work.attempt.key])
        key = work.attempt.key
        driver.seconds = ends_at[key]
        if preparation and isinstance(work, Preparation):
            driver.store.write(f"{key}/{DATA_FILE}", preparation.folder / DATA_FILE)
            driver.end(work, preparation.result())
            continue
        is_baseline = baseline and isinstance(work, Trial) and work.assignment.is_baseline
        result = (baseline.result() if baseline and is_baseline else template) | {
            "score": driver.spec.metric.merit(getattr(work, "epochs", 0) + work.trial / 1e6),
            "seconds": lengths[key],
        }
        if sample.work.outcome and sample.work.outcome.weights:
            driver.store.write(f"{key}/{checkpoint_name}", key.encode())
            result["weights"] = digest_of(key.encode())
            if isinstance(work, Trial):
                checkpoints.append(f"{key}/{checkpoint_name}")
        driver.end(work, result, neighbours=driver.spec.trials_per_gpu - 1)
        peak = max(peak, len(checkpoints))
    kept = sum(map(driver.store.has, checkpoints))
    return Simulation(driver.ledger.trials, share, driver.seconds / share, kept, peak)


def _share_of(driver: Driver) -> float:
    """Return how far the study has come towards its number of trials, or its budget."""
    spec, trials, spending = driver.spec, driver.ledger.trials, driver.status.budget
    if isinstance(spec, BossStudySpec) and spec.budget and spending:
        return min(1, max(spending.spent / spec.budget.amount, len(trials) / spec.trials.total))
    return len(trials) / (spec.planned_trials or len(trials))


def sampler_seconds(rehearsed: Driver, simulated: Driver) -> tuple[float, float]:
    """Return how long a trial waits for the real sampler on average, and its start-up."""
    spec, trials = rehearsed.spec, simulated.ledger.trials
    if isinstance(spec, BossStudySpec):
        spec = simulated.spec.replace(sampler=spec.sampler)
    counts, slow = range(0, len(trials), math.ceil(len(trials) / _SAMPLED_PROPOSALS)), _Collector()
    for count in counts:
        with suppress(PendingError):
            method_for(spec).suggest(State(spec, trials[:count]), slow)
    if not slow.calls:
        return 0, 0
    cold, warm = (_seconds_of(slow.calls[len(slow.calls) // 2]) for _ in range(2))
    return warm * len(slow.calls) / len(counts), WORKERS * max(0, cold - warm)


class _Collector:
    """Collects the proposals that a method finds too slow to wait for."""

    def __init__(self) -> None:
        self.calls: list[Callable[[], object]] = []

    def result(self, question: Hashable, compute: Callable[[], object]) -> NoReturn:
        self.calls.append(compute)
        raise PendingError


def _seconds_of(compute: Callable[[], object]) -> float:
    started = time.perf_counter()
    compute()
    return time.perf_counter() - started
