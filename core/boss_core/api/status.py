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
    """Finished is true whichever way the study ended."""
    status: Literal["True", "False"]
    """Whether the condition holds."""
    reason: str = Field(max_length=128)
    """Why, in one word."""
    message: str = Field(max_length=MAX_MESSAGE)
    """Why, and what to do about it."""
    last_transition_time: datetime | None = None
    """When `status` last changed."""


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
    """Trials that ran to their end."""
    failed: int
    """Trials whose trainer kept crashing while others succeeded."""
    pruned: int
    """Trials that diverged, ran out of GPU memory or time, or were stopped as not worth ending."""
    running: int
    """Trials in training."""
    queued: int
    """Trials that wait for a pod, for another attempt or for the study to be resumed."""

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
    """Where the policy.json is."""
    digest: Digest
    """The digest of that file."""


class StudyWarning(Document):
    reason: str = Field(max_length=128)
    """What is wrong, in one word."""
    message: str = Field(max_length=MAX_MESSAGE)
    """What is wrong, and what to do about it."""
    count: int | None = None
    """How many images or classes it concerns."""
    examples: Annotated[list[Example], Field(max_length=MAX_EXAMPLES)] | None = None
    """A few of them, by name."""


class GpuTime(Document):
    held_seconds: int
    """For how long the study has held GPUs, times their number, whatever they did meanwhile."""
    training_seconds: int
    """The part of that in which trials that have ended were training or being scored."""
    device: Literal["GPU", "CPU"]
    """Where a study has no GPUs, the place of each trial or worker counts as one."""

    def __str__(self) -> str:
        held, training = (timedelta(seconds=s) for s in (self.held_seconds, self.training_seconds))
        return f"{self.device} time: {held} held, {training} of it training"


class BestTrial(Document):
    model_config = _KEEPS_OTHER_FIELDS

    trial: int
    score: float
    test_score: SkipJsonSchema[float | None] = None


class Retention(Document):
    """What becomes of a study whose resource has been deleted."""

    since: datetime
    """When the operator noticed the deletion."""
    expires_at: datetime | None = None
    expired: bool | None = None
    """Whether only its winner is left."""


class Status(Document):
    """How a study of any kind is doing. Each kind has a subclass, which adds its results."""

    model_config = _KEEPS_OTHER_FIELDS

    phase: Phase | SkipJsonSchema[ClientPhase]
    """The conditions in one word."""
    stage: str | None = None
    conditions: list[Condition] = Field(max_length=8)
    """Finished, Succeeded, Failed, Blocked and Suspended."""
    observed_generation: int | None = None
    """The generation of the spec that this status describes."""
    trials: TrialCounts
    """Trials by state."""
    selected_on: Literal["Validation", "Test"] | None = None
    """The split that scores trials. If Test, testScore is no independent estimate."""
    uri: Uri | None = None
    """The study's folder in the store."""
    gpu_time: GpuTime | None = None
    """The bill. While the study runs, it may be a minute old."""
    data_changed: str | None = Field(default=None, max_length=1024)
    """How the data now differs from the copy that the study trains on."""
    warnings: Annotated[list[StudyWarning], Field(max_length=MAX_WARNINGS)] | None = None
    """What does not stop the study, but is probably not what you want."""
    rounded: Annotated[dict[str, float], Field(max_length=8)] | None = None
    """The numbers that kubectl get shows, with fewer digits. Programs should read the others."""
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
        """Return it in another phase, with the conditions to match."""
        conditions = conditions_for(phase, reason, message, self.conditions, now)
        return self.replace(phase=phase, conditions=conditions)

    def stopped(self, message: str) -> Self:
        """Return it as it is once nothing drives the study. Its running trials are queued."""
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
