"""What the reconciler needs of a method. Each is a folder in `methods`.

Its functions are pure: they map a spec and the trials so far to an answer, and do no I/O.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic

from boss_core.api.kind import Kind, TrialRow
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


@dataclass(frozen=True, kw_only=True)
class Pool(Generic[SpecT, TrialT]):
    """For a method that keeps its networks."""

    worth_keeping: Callable[[SpecT, Sequence[TrialT]], list[Checkpoint]]
    """The checkpoints that a later trial or the export may need."""
    retry: Callable[[SpecT, TrialT, Sequence[TrialT]], TrialT]
    """A trial as its next attempt is to run it, as it may have lost a parent."""
    export: Callable[[SpecT, Sequence[TrialT]], Exporting | None]
    """The export of the winner, once it is due."""
    continuing: Callable[[SpecT, SpecT, Sequence[TrialT], list[Checkpoint]], SpecT]
    """A spec that starts from an earlier one, given its trials and the copies of its pool."""


@dataclass(frozen=True, kw_only=True)
class Pruning(Generic[SpecT, TrialT]):
    """For a method that can stop a trial by its learning curve."""

    is_wanted: Callable[[SpecT], bool]
    epoch_to_judge: Callable[[SpecT, int, int], int | None]
    """Of a trial's number and the epochs that it has ended."""
    is_behind: Callable[[SpecT, TrialT, int, Sequence[TrialT], Curves], bool]


@dataclass(frozen=True, kw_only=True)
class Method(Generic[SpecT, TrialT]):
    kind: Kind
    layout: Layout[SpecT, TrialT]

    with_defaults: Callable[[SpecT], SpecT]
    with_defaults_of: Callable[[SpecT, SpecT], SpecT]
    """An edited spec, with the defaults of the spec that the study began with."""
    next_trial: Callable[[SpecT, Sequence[TrialT], Background], TrialT | None]
    """The trial to start now, if there is one."""
    all_begun: Callable[[SpecT, Sequence[TrialT]], bool]
    """Whether the sampler has no more to propose."""
    cut_short: Callable[[SpecT, Sequence[TrialT]], SpecT]
    """The spec, changed so that it asks for no more than these trials."""

    status: Callable[[SpecT, summary.Facts[TrialT]], Status]
    row: Callable[[TrialT, Mapping[str, Observation]], TrialRow] = summary.row
    origin: Callable[[Any], str]
    """For `boss run`: where the trial of a row comes from, in a few words."""
    closing_lines: Callable[[Any], Iterator[str]]
    """For `boss run`: what a study with this status has achieved."""

    fitted: Callable[[SpecT, SpecT, int | None], SpecT] | None = None
    """A spec with those defaults of the written one that follow from the number of images."""
    needs_every_result: Callable[[SpecT, Sequence[TrialT]], bool] | None = None
    """Whether the next trial is worth a wait for those that are about to end."""
    billed: Callable[[SpecT, Sequence[TrialT], float, datetime], SpecT] | None = None
    """A spec that knows for how many seconds the study has held GPUs."""
    unused_parameters: Callable[[SpecT, TrialT, Sequence[TrialT]], list[str]] | None = None
    """The parameters that had no effect on a trial that has just ended."""
    pool: Pool[SpecT, TrialT] | None = None
    pruning: Pruning[SpecT, TrialT] | None = None
    goal: Callable[[SpecT, Sequence[TrialT], datetime], Limit | None] | None = None
    """Why the whole study may end before all its trials have run, if so."""
    files: Callable[[SpecT, Sequence[TrialT]], dict[str, bytes]] | None = None
    """The results that need no Job, by key, once they are due."""


AnyMethod = Method[StudySpec, Trial]
