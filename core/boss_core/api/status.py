"""A study's status: the one model that the operator, the client, the command and the report share.

A field that is marked `SkipJsonSchema` is in a kind's CRD only if that kind declares it again.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from boss_core.api.budget import Spending
from boss_core.documents import Digest, Document

MAX_MESSAGE = 2048
MAX_WARNINGS = 16
MAX_EXAMPLES = 5
MAX_EXAMPLE = 300

Phase = Literal["Pending", "Running", "Blocked", "Suspended", "Succeeded", "Failed"]
ClientPhase = Literal["Stopped", "Unreadable"]  # no resource has these
ConditionType = Literal["Finished", "Succeeded", "Failed", "Blocked", "Suspended"]
Uri = Annotated[str, Field(max_length=4096)]
Example = Annotated[str, Field(max_length=MAX_EXAMPLE)]

# The client passes on the fields of any kind, while a CRD lists those of its own.
_KEEPS_OTHER_FIELDS = ConfigDict(
    extra="allow", json_schema_extra=lambda schema: schema.pop("additionalProperties")
)


class Condition(Document):
    type: ConditionType
    """The type of the condition. Finished is true once the study has succeeded or failed."""
    status: Literal["True", "False"]
    """Whether the condition holds."""
    reason: str = Field(max_length=128)
    """The cause of the condition, as one CamelCase word."""
    message: str = Field(max_length=MAX_MESSAGE)
    """An explanation of the condition, with advice if you need to act."""
    last_transition_time: datetime | None = None
    """The time at which `status` last changed."""


def conditions_for(
    phase: Phase | ClientPhase,
    reason: str,
    message: str,
    previous: Sequence[Condition] = (),
    now: datetime | None = None,
) -> list[Condition]:
    """Return the conditions of a phase. Those that have not changed keep their times."""
    truths: dict[ConditionType, bool] = {
        "Finished": phase in ("Succeeded", "Failed"),
        "Succeeded": phase == "Succeeded",
        "Failed": phase == "Failed",
        "Blocked": phase == "Blocked",
        "Suspended": phase == "Suspended",
    }
    since = {(c.type, c.status == "True"): c.last_transition_time for c in previous}
    return [
        Condition(
            type=kind,
            status="True" if holds else "False",
            reason=reason,
            message=message[:MAX_MESSAGE] if holds or kind == "Finished" else "",
            last_transition_time=since.get((kind, holds), now and now.replace(microsecond=0)),
        )
        for kind, holds in truths.items()
    ]


class TrialCounts(Document):
    succeeded: int
    """The number of trials that ran to completion."""
    failed: int
    """The number of trials that failed, for example by crashing repeatedly while others
    succeeded."""
    pruned: int
    """The number of trials that diverged, ran out of GPU memory or time, or were stopped early as
    unpromising."""
    running: int
    """The number of trials that are training."""
    queued: int
    """The number of trials that are waiting for a pod, for a retry or for the study to resume."""

    @classmethod
    def of(cls, states: Sequence[str]) -> Self:
        """Count trials, given the state of each."""
        return cls(**{name: states.count(name.capitalize()) for name in cls.model_fields})

    @property
    def ended(self) -> int:
        return self.succeeded + self.failed + self.pruned

    @property
    def active(self) -> int:
        return self.running + self.queued


class PolicyFile(Document):
    uri: Uri
    """The URI of the policy.json file."""
    digest: Digest
    """The SHA-256 digest of the file at `uri`."""


class StudyWarning(Document):
    reason: str = Field(max_length=128)
    """The kind of problem, as one CamelCase word."""
    message: str = Field(max_length=MAX_MESSAGE)
    """What is wrong, and what to do about it."""
    count: int | None = None
    """The number of images or classes that are affected."""
    examples: Annotated[list[Example], Field(max_length=MAX_EXAMPLES)] | None = None
    """The names of a few of the affected images or classes."""


class GpuTime(Document):
    held_seconds: int
    """The seconds for which the study has held GPUs, busy or idle, multiplied by their number."""
    training_seconds: int
    """The part of heldSeconds that finished trials spent on training and evaluation."""
    device: Literal["GPU", "CPU"]
    """The kind of device that is counted. With CPU, the seconds are wall time, summed over the
    trials or workers that run in parallel, however many cores they use."""

    def __str__(self) -> str:
        held, training = (timedelta(seconds=s) for s in (self.held_seconds, self.training_seconds))
        if self.device == "CPU":
            return f"Wall time: {held} summed over parallel trials, {training} of it training"
        return f"GPU time: {held} held, {training} of it training"


class BestTrial(Document):
    model_config = _KEEPS_OTHER_FIELDS

    trial: int
    score: float
    test_score: SkipJsonSchema[float | None] = None


class Retention(Document):
    """The retention state of a study whose resource has been deleted."""

    since: datetime
    """When the operator noticed the deletion."""
    expires_at: datetime | None = None
    expired: bool | None = None
    """Whether only its winner is left."""


class Status(Document):
    """How a study of any kind is doing. Each kind has a subclass, which adds its results."""

    model_config = _KEEPS_OTHER_FIELDS

    phase: Phase | SkipJsonSchema[ClientPhase]
    """A one-word summary of the conditions."""
    stage: str | None = None
    conditions: list[Condition] = Field(max_length=8)
    """The study's conditions: Finished, Succeeded, Failed, Blocked and Suspended."""
    observed_generation: int | None = None
    """The generation of the spec that this status describes."""
    trials: TrialCounts
    """The number of trials in each state."""
    selected_on: Literal["Validation", "Test"] | None = None
    """The split on which trials are scored and ranked. If it is Test, testScore is not an
    independent estimate."""
    uri: Uri | None = None
    """The URI of the study's folder in the store."""
    gpu_time: GpuTime | None = None
    """The GPU time that the study has used. While the study runs, it may be up to a minute old."""
    data_changed: str | None = Field(default=None, max_length=1024)
    """How the source data now differs from the copy that the study trains on."""
    warnings: Annotated[list[StudyWarning], Field(max_length=MAX_WARNINGS)] | None = None
    """Problems that do not stop the study, but that you probably want to fix."""
    rounded: Annotated[dict[str, float], Field(max_length=8)] | None = None
    """Rounded copies of the numbers that kubectl get shows. Programs should read the original
    fields."""
    planned_trials: int | None = None
    budget: SkipJsonSchema[Spending | None] = None
    best: BestTrial | None = None
    retention: SkipJsonSchema[Retention | None] = None

    @classmethod
    def of(cls, phase: Phase | ClientPhase, reason: str, message: str, **fields: Any) -> Self:
        """Return a status that says only this, and whatever `fields` add."""
        fields = {"trials": TrialCounts.of([])} | fields
        return cls(phase=phase, conditions=conditions_for(phase, reason, message), **fields)

    def transition(
        self, phase: Phase | ClientPhase, reason: str, message: str, now: datetime | None = None
    ) -> Self:
        """Return a copy in another phase, with the conditions to match."""
        conditions = conditions_for(phase, reason, message, self.conditions, now)
        return self.replace(phase=phase, conditions=conditions)

    def stopped(self, message: str) -> Self:
        """Return the status of the study once nothing runs it, with its running trials queued."""
        if self.finished:
            return self
        trials = self.trials.replace(running=0, queued=self.trials.active)
        return self.transition("Stopped", "Stopped", message).replace(trials=trials)

    @model_validator(mode="after")
    def _check_conditions(self) -> Self:
        if not any(condition.type == "Finished" for condition in self.conditions):
            raise ValueError("the condition Finished is missing")
        return self

    def condition(self, kind: ConditionType) -> Condition:
        return next(condition for condition in self.conditions if condition.type == kind)

    @property
    def reason(self) -> str:
        return self.condition("Finished").reason

    @property
    def message(self) -> str:
        return self.condition("Finished").message

    @property
    def finished(self) -> bool:
        return self.phase in ("Succeeded", "Failed")

    @property
    def in_progress(self) -> bool:
        return self.phase in ("Pending", "Running")

    def __str__(self) -> str:
        reason = "" if self.reason == self.phase else f" ({self.reason})"
        return f"{self.phase}{reason}. {self.message}".strip()
