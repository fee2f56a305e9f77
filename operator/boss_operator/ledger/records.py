"""What the ledger stores."""

from datetime import datetime
from typing import Generic, Literal, Self, TypeVar

from pydantic import Field

from boss_core.api.parameters import ParameterValues
from boss_core.api.resources import SpecT
from boss_core.api.status import PolicyFile, StudyWarning
from boss_core.contract import (
    SNAPSHOT_FILE,
    WEIGHTS_FILE,
    Assignment,
    Baseline,
    Checkpoint,
    Position,
    Scaling,
)
from boss_core.documents import Digest, Document, digest_of
from boss_core.programs.registry import AnyExport, AnyPreparation, AnyTraining
from boss_core.redaction import redacted

MAX_FAULT_MESSAGE = 1500


def _fit(message: str) -> str:
    return redacted(message)[:MAX_FAULT_MESSAGE]


class Fault(Document):
    """Why an attempt gave no result, or cannot start. The trial's parameters are not to blame."""

    cause: Literal["Infrastructure", "Configuration", "Unexplained"]
    reason: str
    message: str

    @classmethod
    def infrastructure(cls, reason: str, message: str) -> Self:
        return cls(cause="Infrastructure", reason=reason, message=_fit(message))

    @classmethod
    def configuration(cls, reason: str, message: str) -> Self:
        return cls(cause="Configuration", reason=reason, message=_fit(message))

    @classmethod
    def unexplained(cls, reason: str, message: str) -> Self:
        return cls(cause="Unexplained", reason=reason, message=_fit(message))

    def introduced(self, words: str) -> Self:
        return self.replace(message=_fit(f"{words} {self.message}"))


class Attempt(Document):
    key: str
    """Its folder in the store, and its name to the runner."""
    assignment: Digest
    revision: Digest
    """A digest of the settings that a user can edit to fix a fault."""
    started_at: datetime
    launched: bool = False
    """Tells a Job that is yet to be created from one that has been deleted."""
    resumes: str | None = None
    """The key of the snapshot that it starts from."""
    running_since: datetime | None = None
    ended_at: datetime | None = None
    seconds: float | None = None
    """How long it ran. Left out if it stalled or vanished, so that no deadline counts it."""
    epoch: int | None = None
    """How far it had come when it ended with no result."""
    fault: Fault | None = None
    node: str | None = None
    device: str | None = None
    """What it ran on, as the trainer named it."""
    nodes: int | None = None
    """The number of its pods, or processes of `boss run`, if it has several."""
    gpus: int | None = None
    """The GPUs of each of them."""
    share: float | None = None
    """The part of those GPUs that it had, if others ran beside it."""
    neighbours: int | None = None
    """The most attempts that ran beside it."""
    held_seconds: float | None = None
    """The GPU time that it held. With a pod of its own, that includes the pod's start."""

    @property
    def own_gpus(self) -> float:
        """The attempt's share of GPUs. A slot on a CPU counts as one GPU."""
        return (self.nodes or 1) * (self.gpus or 1) * (self.share or 1)

    @property
    def snapshot_key(self) -> str:
        return f"{self.key}/{SNAPSHOT_FILE}"


class Outcome(Document):
    state: Literal["Succeeded", "Pruned", "Failed"]
    reason: Literal["TimedOut", "Unpromising", "Stopped"] | None = None
    """Why the operator pruned it. Stopped: the study ended, which says nothing of the trial."""
    message: str | None = None
    score: float | None = None
    """The score of the checkpoint, if there is one. A trial that ended early may have one."""
    score_error: float | None = None
    test_score: float | None = None
    weights: Digest | None = None
    attempt: str | None = None
    """The key of the attempt that left the checkpoint, if that may not be the last."""
    card: Digest | None = None
    """The digest of an export's model.json or winner.json."""
    data: Digest | None = None
    training_images: int | None = None
    """The size of the training split, as a preparation found it."""
    imbalanced: bool | None = None
    """Whether a preparation found some classes to be far rarer than others."""
    epochs: int | None = None
    """How many epochs it started, if it is known to have ended early."""
    data_changed: str | None = None
    seconds: float | None = None
    training_seconds: float | None = None
    """The part of `seconds` that went to training and scoring, if the trainer reported it."""
    device: str | None = None
    scores: list[float] | None = None
    """The score after each epoch. Kept only for a pruner."""
    warnings: list[StudyWarning] | None = None
    unused_parameters: list[str] | None = None
    """The parameters that had no effect on it."""
    baseline: Baseline | None = None
    scaling: Scaling | None = None

    # The `extras` of a script's result:
    checkpoint: str | None = None
    metrics: dict[str, float] | None = None
    ignores_student: bool | None = None
    position: Position | None = None


class Work(Document):
    """A trial, the preparation or the export, with every attempt. Only the last attempt counts."""

    version: Literal[1] = 1
    stage: str
    assignment: Assignment
    attempts: list[Attempt] = []
    outcome: Outcome | None = None

    @property
    def trial(self) -> int:
        return self.assignment.trial

    @property
    def title(self) -> str:
        return self.assignment.title

    @property
    def attempt(self) -> Attempt:
        return self.attempts[-1]

    @property
    def is_active(self) -> bool:
        return self.attempt.ended_at is None

    @property
    def succeeded(self) -> bool:
        return self.outcome is not None and self.outcome.state == "Succeeded"

    @property
    def score(self) -> float | None:
        return self.outcome.score if self.outcome else None

    @property
    def weights_key(self) -> str:
        return self.key_of(self.outcome)

    def key_of(self, outcome: Outcome | None) -> str:
        """Return the key of that outcome's checkpoint."""
        folder = (outcome and outcome.attempt) or self.attempt.key
        return f"{folder}/{(outcome and outcome.checkpoint) or WEIGHTS_FILE}"

    @property
    def weights(self) -> str:
        assert self.outcome
        assert self.outcome.weights
        return self.outcome.weights

    def with_new_attempt(self, revision: str, now: datetime) -> Self:
        digest = digest_of(self.assignment.to_bytes())
        key = f"{self.title}/{len(self.attempts) + 1}-{digest[-8:]}"
        attempt = Attempt(key=key, assignment=digest, revision=revision, started_at=now)
        return self.replace(attempts=[*self.attempts, attempt])

    def with_attempt(self, **changes: object) -> Self:
        return self.replace(attempts=[*self.attempts[:-1], self.attempt.replace(**changes)])


class Trial(Work):
    """One trial with its attempts. A method may add fields of its own in a subclass."""

    assignment: AnyTraining
    max_nodes: int | None = None
    """More nodes than trials.nodes, which its method would like it to have if they are free."""
    max_epoch_seconds: float | None = None
    """If an epoch takes longer on them, it gives them back."""
    partial_result: Outcome | None = None
    """While it has no outcome: the best checkpoint that its ended attempts have left."""
    pending_outcome: Outcome | None = None
    """It gets no more attempts, and ends in this way once the last one has exited."""
    checkpoint_lost: bool = Field(default=False, exclude=True)
    """Stored in the `StudyRecord`, as Optuna lets nothing change a finished trial."""

    @property
    def stopped(self) -> bool:
        """Whether the end of the study cut it short."""
        return self.outcome is not None and self.outcome.reason == "Stopped"

    @property
    def went_wrong(self) -> bool:
        """Whether it failed or was pruned, other than by the end of the study."""
        return self.outcome is not None and not (self.succeeded or self.stopped)

    @property
    def epochs(self) -> int:
        """The planned epochs or, if the trial ended early, those that it started."""
        if self.outcome and self.outcome.baseline:
            return self.outcome.baseline.epochs
        planned = self.assignment.training.epochs
        return min(planned, (self.outcome and self.outcome.epochs) or planned)

    @property
    def billed_epochs(self) -> int:
        """Its `epochs`, or none if the study ended while it waited for its first start."""
        has_run = any(attempt.running_since for attempt in self.attempts)
        return 0 if self.stopped and not has_run else self.epochs

    @property
    def used_parameters(self) -> ParameterValues:
        unused = (self.outcome and self.outcome.unused_parameters) or []
        return {n: value for n, value in self.assignment.parameters.items() if n not in unused}

    @property
    def has_checkpoint(self) -> bool:
        return bool(self.outcome and self.outcome.weights) and not self.checkpoint_lost

    @property
    def checkpoint(self) -> Checkpoint:
        assert self.outcome
        assert self.score is not None
        return Checkpoint(
            trial=self.trial,
            score=self.score,
            key=self.weights_key,
            digest=self.weights,
            position=self.outcome.position,
        )


class Preparation(Work):
    stage: Literal["Preparation"] = "Preparation"
    assignment: AnyPreparation


class Exporting(Work):
    stage: Literal["Export"] = "Export"
    assignment: AnyExport

    def matches(self, due: "Exporting | None") -> bool:
        """Whether it exports the same winner as `due`, with the same settings."""
        if due is None:
            return False
        return (self.trial, self.assignment.export) == (due.trial, due.assignment.export)


TrialT = TypeVar("TrialT", bound=Trial)


class FrozenSpec(Document, Generic[SpecT]):
    written: SpecT
    """What edits are compared with."""
    resolved: SpecT
    """What runs: the same with its defaults, image and policy filled in."""
    policy: PolicyFile | None = None
    """Where that policy came from."""
    original: SpecT | None = None
    """`resolved` as it was before the first edit."""


class Holder(Document):
    """The resource whose study this is."""

    name: str
    uid: str
    keep: bool | None = None
    """Whether it is annotated never to expire."""
    deleted_at: datetime | None = None
    """When the operator found that the resource was deleted."""


class Lease(Document):
    """GPUs that a pod, or a process of `boss run`, holds or has held."""

    gpus: int
    since: datetime
    until: datetime | None = None

    def gpu_seconds(self, now: datetime) -> float:
        return self.gpus * max(0, ((self.until or now) - self.since).total_seconds())


class Bill(Document):
    """The GPU time that a study has held."""

    at: datetime
    leases: dict[str, Lease] = {}
    """The leases that the runner still knew at that time."""
    settled_seconds: float = 0
    """The GPU time of all earlier ones."""

    @property
    def held_seconds(self) -> float:
        return self.settled_seconds + sum(x.gpu_seconds(self.at) for x in self.leases.values())


class StudyRecord(Document, Generic[SpecT]):
    version: Literal[1] = 1
    spec: FrozenSpec[SpecT]
    holder: Holder | None = None
    lost: list[int] = []
    """The trials whose checkpoints were found missing or corrupt."""
    missing: list[str] | None = None
    """The keys of checkpoints that were gone although the ledger needed them."""
    preparation: Preparation | None = None
    export: Exporting | None = None
    bill: Bill | None = None
    published: dict[str, Digest] = {}
    """The results that the operator itself has written to the store, by key."""
