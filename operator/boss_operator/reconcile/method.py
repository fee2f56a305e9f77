"""The interface of a search method, which decides which trial comes next."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, ClassVar, Generic, Protocol

from boss_core.api.kind import TrialRow
from boss_core.api.resources import SpecT
from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.contract import Checkpoint
from boss_operator.ledger.layout import Layout
from boss_operator.ledger.records import Exporting, Trial, TrialT
from boss_operator.reconcile.limits import Limit
from boss_operator.reconcile.status import summary
from boss_operator.runners import Observation
from boss_operator.samplers.background import Background

Curves = Mapping[int, Sequence[float]]  # the score after each epoch, by trial


@dataclass(frozen=True)
class State(Generic[SpecT, TrialT]):
    """All that a method knows of a study."""

    spec: SpecT
    trials: Sequence[TrialT]
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    held_seconds: float = 0
    """The bill: how long the study has held GPUs, times their number."""
    stopping: bool = False
    """Whether a limit has been reached, so that the study must end with the trials it has."""
    training_images: int | None = None
    """The size of the training split, if that is known."""


class Pruner(Protocol):
    """Stops unpromising trials by their learning curves."""

    reason: ClassVar[str]
    """How the message of a stopped trial starts."""
    counts_epochs: ClassVar[bool]
    """Whether it stops only trials that report one score for each epoch."""

    def epoch_to_judge(self, trial: int, finished_epochs: int) -> int | None:
        """Return the latest epoch at which to consider pruning this trial, if any."""

    def is_behind(self, work: Trial, epoch: int, trials: Sequence[Trial], live: Curves) -> bool:
        """Whether to prune the trial. `live` has the curves of all running trials."""


class Method(ABC, Generic[SpecT, TrialT]):
    """A search method. It keeps no state and does no I/O, so a restart changes no answer.

    Three members are required. The others' defaults suit a search that keeps no checkpoints.
    """

    layout: Layout[SpecT, TrialT]

    @abstractmethod
    def suggest(self, state: State[SpecT, TrialT], background: Background) -> TrialT | None:
        """Return the trial to start now, or None if there is none or it must wait for a result."""

    @abstractmethod
    def is_exhausted(self, state: State[SpecT, TrialT]) -> bool:
        """Whether there are no more points to suggest, whatever the active trials score."""

    @abstractmethod
    def status(self, state: State[SpecT, TrialT], facts: summary.Facts) -> Status: ...

    def expects_more(self, state: State[SpecT, TrialT]) -> bool:
        """Whether idle workers are worth keeping for further trials."""
        return not self.is_exhausted(state)

    def needs_every_result(self, state: State[SpecT, TrialT]) -> bool:
        """Whether the next trial is worth a wait for those that are about to end."""
        return False

    def limit(self, state: State[SpecT, TrialT]) -> Limit | None:
        """Return the method's own reason to end the study early, if it has one."""
        return None

    def pruner(self, spec: SpecT) -> Pruner | None:
        return None

    def before_retry(self, state: State[SpecT, TrialT], work: TrialT) -> TrialT:
        """Return the trial as its next attempt is to run it."""
        return work

    def after_trial(self, state: State[SpecT, TrialT], work: TrialT) -> TrialT:
        """Return a trial that has just ended as it is to be recorded."""
        return work

    def row(self, work: TrialT, seen: Mapping[str, Observation]) -> TrialRow:
        """Return the trial's row of the trial table."""
        return summary.row(work, seen)

    def checkpoints(self, spec: SpecT, trials: Sequence[TrialT]) -> list[Checkpoint]:
        """Return the checkpoints that a later trial or the export may need, best first."""
        return []

    def export(self, state: State[SpecT, TrialT]) -> Exporting | None:
        """Return the export of the winner, once it is due."""
        return None

    def result_files(self, state: State[SpecT, TrialT]) -> dict[str, bytes]:
        """Return the results that need no Job, by key, once they are due."""
        return {}

    def continuing(
        self, spec: SpecT, earlier: SpecT, trials: Sequence[TrialT], pool: list[Checkpoint]
    ) -> SpecT:
        """Return the spec with what it inherits from an earlier study's trials and pool."""
        return spec


AnyMethod = Method[Any, Any]
MethodFor = Callable[[StudySpec], AnyMethod]
