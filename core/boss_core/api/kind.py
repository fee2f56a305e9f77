"""A kind of study as users see it: its spec, status, trial rows and printer columns."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any, Literal, NamedTuple

from boss_core.api.budget import cost_in_epochs
from boss_core.api.parameters import ParameterValues
from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.documents import Document
from boss_core.formatting import few_digits, format_trials

TrialState = Literal["Succeeded", "Failed", "Pruned", "Running", "Queued"]
BASELINE_STAGE = "Baseline"  # of the row of a first trial that is no part of the search
STOPPED = "Stopped:"  # starts the message of a trial that the end of its study cut short
# Each starts the message of a trial that a pruner found unpromising.
BEHIND, PLATEAUED = "Scored worse than other trials", "Had stopped improving"


class TrialRow(Document):
    """A row of trials.json."""

    trial: int
    stage: str
    state: TrialState
    score: float | None = None
    parameters: ParameterValues
    student: int | None = None
    teacher: int | None = None
    attempts: int
    seconds: float | None = None
    message: str | None = None
    key: str | None = None
    """The folder of its last attempt."""
    device: str | None = None
    """What that attempt ran on, such as cpu or the GPU's name."""
    node: str | None = None
    metrics: dict[str, float] | None = None
    """What a script reported beside the score that counts."""
    epochs: int | None = None
    """Its length or, if it ended early, as many as it started. None if a script decides that."""
    more_teachers: list[int] | None = None
    """The trials that taught together with `teacher`."""
    continues: int | None = None
    """The trial of the earlier study whose weights it started from."""
    held_seconds: float | None = None
    """The GPU time that its ended attempts held, the lost ones too."""
    training_seconds: float | None = None
    """The part of that which went to training and scoring."""
    nodes: int | None = None
    """How many pods its last attempt had, if several. `node` is that of the first."""

    @property
    def ended(self) -> bool:
        return self.state not in ("Running", "Queued")

    @property
    def was_stopped(self) -> bool:
        """Whether the end of the study cut it short, which says nothing of its parameters."""
        return self.state == "Pruned" and (self.message or "").startswith(STOPPED)

    @property
    def went_wrong(self) -> bool:
        """Whether it failed, diverged, or ran out of memory or time."""
        was_planned = (self.message or "").startswith((STOPPED, BEHIND, PLATEAUED))
        return self.state == "Failed" or (self.state == "Pruned" and not was_planned)

    @property
    def teachers(self) -> list[int]:
        return [] if self.teacher is None else [self.teacher, *(self.more_teachers or [])]

    @property
    def shown_stage(self) -> str:
        """Its stage, for people. With no teacher, the second stage distils nothing."""
        return "WarmStart" if self.stage == "Distillation" and not self.teachers else self.stage

    @property
    def cost(self) -> float:
        """The trial's cost, measured in epochs without a teacher."""
        return float(cost_in_epochs(self.epochs or 0, len(self.teachers)))

    def cells(self) -> dict[str, object]:
        """Return the row's cells in the table of `boss trials`, without device and node."""
        shown = "trial stage state score student teacher attempts seconds epochs"
        fields = self.model_dump()
        own = {name: fields[name] for name in shown.split()} | {"stage": self.shown_stage}
        # A name that has the prefix gets it again, so no two parameters can share a column.
        taken, prefix = {*own, "device", "node", "heldSeconds", "trainingSeconds"}, "parameters."
        return own | {
            prefix + name if name in taken or name.startswith(prefix) else name: value
            for name, value in self.parameters.items()
        }


def interruption(rows: Sequence[TrialRow]) -> str:
    """Name the trials that were running when their study was stopped."""
    if not (numbers := [row.trial for row in rows if row.state == "Running"]):
        return ""
    return f"{format_trials(numbers).capitalize()} {'were' if numbers[1:] else 'was'} interrupted."


class Column(NamedTuple):
    """A column of `kubectl get`."""

    name: str
    type: str
    path: str
    wide: bool = False

    @property
    def shown_path(self) -> str:
        """The path that kubectl reads. A number has a rounded copy, as it prints every digit."""
        return f".status.rounded.{self.key}" if self.type == "number" else self.path

    @property
    def key(self) -> str:
        return self.name[0].lower() + self.name[1:].replace("-", "")


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: str
    plural: str
    description: str
    spec: type[StudySpec]
    status: type[Status]
    row: type[TrialRow] = TrialRow
    columns: tuple[Column, ...]
    suffix: str
    """What its folder's name ends in, as two kinds may share a name. No name has a _."""
    achievement: str
    """What a study has done once it has a result, as in "it has not ... yet"."""

    def folder_of(self, name: str) -> str:
        return name + self.suffix

    def with_rounded_columns(self, status: Status) -> Status:
        resource, rounded = {"status": status.to_dict()}, {}
        for column in self.columns:
            if column.type == "number":
                with suppress(KeyError):
                    number: Any = reduce(getitem, column.path.split(".")[1:], resource)
                    rounded[column.key] = few_digits(number)
        return status.replace(rounded=rounded or None)
