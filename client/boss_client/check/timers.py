"""The two ways to shorten a trial, and to infer from short trials what any trial takes."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from statistics import fmean, linear_regression
from typing import NamedTuple

from boss_client.check.attempts import Run
from boss_core.api.augsearch import AugSearchSpec
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.budget import TEACHER_COST, cost_in_epochs
from boss_core.api.spec import StudySpec
from boss_core.programs.recipe.probing import ProbeResult
from boss_operator.ledger.records import Trial, Work
from boss_trainer.jobs.pace import PACE_FILE, Pace

_TARGET_SECONDS = 10  # what a longer trial may add to a single epoch
_SAFE_SHARE = 0.75  # of the time limit
_NOISE = 0.2  # the share by which two start-ups may differ
_CLEAR_SECONDS = 3  # a smaller difference between two runs may be one of their start-ups


@dataclass(frozen=True, kw_only=True)
class Timing:
    trial_seconds: Callable[[Trial], float]
    first_seconds: float = 0
    """What only the first trials take, on top."""
    export_seconds: float = 0
    """A guess, for an export that takes too long to try."""
    snapshot_bytes: int
    facts: list[str]
    notes: list[str]


def with_baseline(timing: Timing | None, run: Run[Work] | None) -> Timing:
    """Return the timing with that of the probes which the baseline's rehearsal has planned."""
    rest = timing or Timing(trial_seconds=lambda _: 0, snapshot_bytes=0, facts=[], notes=[])
    if not (run and (probes := ProbeResult.model_validate(run.result()).probes)):
        return rest
    seconds = run.seconds + sum(probe.seconds for probe in probes.tried)
    planned = ", ".join(f"{probe.model} at {probe.side} px" for probe in probes.tried)
    has_rivals = timing and any(probe.model != probes.chosen.title for probe in probes.tried)
    note = f"Trials are timed with {probes.chosen.name}. Another choice makes an epoch longer."
    return replace(
        rest,
        trial_seconds=lambda t: seconds if t.assignment.is_baseline else rest.trial_seconds(t),
        facts=[f"The budget allows probes of {planned}.", *rest.facts],
        notes=[*rest.notes, *([note] if has_rivals else [])],
    )


class Timer(ABC):
    def __init__(self, spec: StudySpec, limit: float) -> None:
        self._spec = spec
        self._limit = limit
        self.rounds: list[list[Run[Trial]]] = []
        """The trials that have succeeded, in groups that ran side by side."""

    @abstractmethod
    def shorten(self, trials: Sequence[Trial]) -> list[Trial]:
        """Return the trials as the next round is to run them."""

    @abstractmethod
    def needs_another_round(self) -> bool: ...

    @abstractmethod
    def timing(self) -> Timing: ...

    @abstractmethod
    def describe(self, trial: Trial) -> str:
        """Return how the trial was shortened, in words that follow "a trial"."""

    def advice(self, trial: Trial) -> str:
        """Return what to do if the trial does not end within the time limit."""
        return "Raise --seconds."

    def _range_of(self, parameter: str) -> list[int]:
        assert isinstance(self._spec, BossStudySpec | AugSearchSpec)
        numbers = self._spec.parameters[parameter].numbers()
        return sorted({int(min(numbers)), int(max(numbers))})


class StepTimer(Timer):
    """Times a trainer by a few of its own steps, at the smallest and the largest batch size."""

    def shorten(self, trials: Sequence[Trial]) -> list[Trial]:
        timed = Counter(_batch_size(run.work) for run in self._runs(taught=False))
        sizes = cycle(sorted(self._range_of("batchSize"), key=lambda size: timed[size]))
        return [_with_parameter(trial, "batchSize", next(sizes)) for trial in trials]

    def needs_another_round(self) -> bool:
        # Only the first round waits for torch to be imported.
        timed = {_batch_size(run.work) for run in self._runs(taught=False)}
        return len(self.rounds) < 2 or len(timed) < len(self._range_of("batchSize"))

    def timing(self) -> Timing:
        first, *later = ([*map(_overhead, runs)] for runs in self.rounds)
        overhead = fmean([seconds for each in later for seconds in each] or first)
        epoch, pace = self._epoch_seconds(), _pace(self.rounds[0][0])
        shape = f" of {'x'.join(map(str, pace.input_shape))}" if pace.input_shape else ""
        classes = f", in {pace.classes:,} classes" if (pace.classes or 0) > 1 else ""
        unaudited = "Not tried: the audit of the data, which is too large to read now."
        return Timing(
            trial_seconds=lambda trial: overhead + trial.epochs * epoch(trial),
            first_seconds=max(0, max(first) - overhead) + pace.remaining_audit,
            export_seconds=overhead + 2 * pace.scoring,
            snapshot_bytes=pace.snapshot_bytes,
            facts=[f"The model trains on {pace.items:,} items{shape}{classes}."],
            notes=[unaudited] if pace.remaining_audit else [],
        )

    def describe(self, trial: Trial) -> str:
        return f"with a batch of {_batch_size(trial):,}"

    def _runs(self, *, taught: bool) -> list[Run[Trial]]:
        runs = (run for each in self.rounds for run in each)
        return [run for run in runs if bool(run.work.assignment.teachers) == taught]

    def _epoch_seconds(self) -> Callable[[Trial], float]:
        """Fit an epoch's time to a cost for each item, one for each step and one for teachers."""
        plain = self._runs(taught=False)
        steps, times = [1 / _batch_size(r.work) for r in plain], [_pace(r).epoch for r in plain]
        slope, level = linear_regression(steps, times) if len({*steps}) > 1 else (0, fmean(times))

        def untaught(trial: Trial) -> float:
            return min(max(level + slope / _batch_size(trial), min(times)), max(times))

        extras = [_pace(run).epoch / untaught(run.work) - 1 for run in self._runs(taught=True)]
        extra = max(0, fmean(extras or [TEACHER_COST]))
        return lambda trial: untaught(trial) * (1 + extra * len(trial.assignment.teachers))


class _Round(NamedTuple):
    length: int
    cost: float
    """The length, and what teachers add to it."""
    seconds: float

    @classmethod
    def of(cls, runs: Sequence[Run[Trial]]) -> "_Round":
        cost, seconds = fmean(_cost(run.work) for run in runs), fmean(run.seconds for run in runs)
        return cls(_length(runs[0].work) or 1, cost, seconds)


class EpochTimer(Timer):
    """Times the user's program over one epoch and then more, to separate start-up time."""

    def shorten(self, trials: Sequence[Trial]) -> list[Trial]:
        length = self._next_length() if self.rounds and self.needs_another_round() else 1
        if self.rounds and any(trial.assignment.own_inputs for trial in trials):
            length = max(length, min(2, self._next_length()))
        return [with_length(trial, length) for trial in trials]

    def needs_another_round(self) -> bool:
        return not self._shows_the_pace() and self._next_length() > self._extremes()[1].length

    def timing(self) -> Timing:
        short, long = self._extremes()
        pace, notes, run = long.seconds / long.cost, [], self.rounds[0][0]
        if not self._shows_the_pace():
            notes.append("The estimate is high: it counts a trial's start-up for each epoch.")
        elif long.length > 1:
            pace = min(pace, max(0, (long.seconds - short.seconds) / (long.cost - short.cost)))
        score = f"{run.work.score:.4g} in a trial {self.describe(run.work)}"
        facts = [f"The {self._spec.program.noun} starts, and gives a score: {score}."]
        if run.work.has_checkpoint:
            facts.append("It writes its checkpoint.")
        return Timing(
            trial_seconds=lambda trial: long.seconds + pace * (_cost(trial) - long.cost),
            snapshot_bytes=run.checkpoint_bytes,
            facts=facts,
            notes=notes,
        )

    def describe(self, trial: Trial) -> str:
        epochs = _length(trial)
        return f"of {epochs:,} epoch{'s' * (epochs != 1)}" if epochs else "of its full length"

    def advice(self, trial: Trial) -> str:
        if _length(trial):
            return super().advice(trial)
        return "Raise --seconds, or let the study set the length by {epochs}."

    def _extremes(self) -> tuple[_Round, _Round]:
        """Return the first round and the longest."""
        rounds = [*map(_Round.of, self.rounds)]
        return rounds[0], max(rounds, key=lambda each: each.length)

    def _full_length(self) -> int:
        trial = self.rounds[0][0].work
        if trial.assignment.has_a_length:
            return self._spec.program.training.epochs
        return self._range_of("epochs")[-1] if _length(trial) else 1

    def _shows_the_pace(self) -> bool:
        short, long = self._extremes()
        is_clear = long.seconds - short.seconds >= max(_CLEAR_SECONDS, short.seconds / 2)
        return is_clear or 2 * long.length > self._full_length()

    def _next_length(self) -> int:
        """Return a length that is safe even at the slowest pace that the runs so far allow."""
        short, long = self._extremes()
        slowest = long.seconds / long.length
        if long.length > 1:
            added = max(0, long.seconds - short.seconds) + _NOISE * short.seconds
            slowest = min(slowest, added / (long.length - 1))
        wanted = max(_TARGET_SECONDS, 2 * short.seconds)
        room = max(0, min(wanted, _SAFE_SHARE * self._limit - short.seconds))
        return min(self._full_length(), 1 + int(room / slowest))


def _pace(run: Run[Trial]) -> Pace:
    return Pace.model_validate_json((run.folder / PACE_FILE).read_bytes())


def _overhead(run: Run[Trial]) -> float:
    """Return the seconds of a trial that do not depend on its length."""
    return max(0, run.seconds - _pace(run).measuring) + _pace(run).warm_up


def _batch_size(trial: Trial) -> int:
    return int(trial.assignment.parameters["batchSize"])


def _with_parameter(trial: Trial, name: str, value: int) -> Trial:
    values = trial.assignment.parameters | {name: value}
    return trial.replace(assignment=trial.assignment.replace(parameters=values))


def _length(trial: Trial) -> int | None:
    """Return the trial's epochs, or None if the study does not set them."""
    if trial.assignment.has_a_length:
        return trial.assignment.training.epochs
    searched = trial.assignment.parameters.get("epochs")
    return searched if isinstance(searched, int) else None


def with_length(trial: Trial, epochs: int) -> Trial:
    if trial.assignment.has_a_length:
        training = trial.assignment.training.lasting(epochs)
        return trial.replace(assignment=trial.assignment.replace(training=training))
    return _with_parameter(trial, "epochs", epochs) if _length(trial) else trial


def _cost(trial: Trial) -> float:
    return float(cost_in_epochs(_length(trial) or 1, len(trial.assignment.teachers)))
