"""What the specs of all kinds have in common."""

import re
from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PlainValidator, WithJsonSchema
from pydantic_core import PydanticCustomError

from boss_core.api.fields import Seed
from boss_core.api.metric import Metric
from boss_core.api.parameters import Parameter, Point
from boss_core.documents import Document, Rule
from boss_core.programs import Program

_QUANTITY = r"^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"


def _quantity(value: object) -> object:
    if type(value) is int or (isinstance(value, str) and re.fullmatch(_QUANTITY, value)):
        return value
    raise PydanticCustomError("quantity", 'must be a whole number or a string like "500m", "4Gi"')


Quantity = Annotated[
    Any,
    PlainValidator(_quantity),
    WithJsonSchema({"x-kubernetes-int-or-string": True, "pattern": _QUANTITY, "maxLength": 64}),
]
PodTemplate = Annotated[
    dict[str, Any],
    WithJsonSchema({"type": "object", "x-kubernetes-preserve-unknown-fields": True}),
]
Word = Annotated[str, Field(max_length=4096)]
Seconds = Annotated[int, Field(ge=1, le=1_000_000_000)]
StudyId = Annotated[str, Field(pattern=r"^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", max_length=80)]


class Trials(Document):
    parallel: int = Field(default=8, ge=1, le=256)
    """How many trials run at once. Match it to the GPUs that the study can get."""
    timeout_seconds: Seconds | None = None
    """A trial that has run for longer is pruned. Time in a queue does not count."""
    max_failed: Annotated[int, Field(ge=0, le=10_000)] | None = None
    """The study fails once more trials than this have failed. If left out, it is blocked after
    three, or a tenth of the planned trials if that is more."""
    target_score: float | None = None
    """Stop once a trial has scored this or better. In an AugSearch, each run on its own."""
    patience: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """Stop once this many trials in a row have not beaten the best. Warm-up trials count only if
    distillation is off. In an AugSearch it applies to each run, after its initial trials."""


class Resources(Document):
    limits: Annotated[dict[str, Quantity], Field(max_length=16)] | None = None
    """The most that a trial may use, such as nvidia.com/gpu: 1."""
    requests: Annotated[dict[str, Quantity], Field(max_length=16)] | None = None
    """What is set aside for a trial."""


class Trainer(Document):
    image: Annotated[str, Field(min_length=1, max_length=512)] | None = None
    """The image of trial pods; the chart's if left out. Fixed once a trial has a score."""
    command: Annotated[list[Word], Field(min_length=1, max_length=64)] | None = None
    """A program that keeps the trial contract, in place of the built-in trainer."""


class JobMetadata(Document):
    labels: dict[str, Annotated[str, Field(max_length=63)]] = Field(default={}, max_length=32)
    """Such as kueue.x-k8s.io/queue-name."""
    annotations: dict[str, Annotated[str, Field(max_length=4096)]] = Field(
        default={}, max_length=32
    )
    """For whatever reads them."""


class Workers(Document):
    enabled: bool = True
    """Set it to false to give each attempt of a study with a budget a Job of its own."""
    trials_per_gpu: int = Field(default=1, ge=1, le=32)
    """How many trials a worker runs side by side. trials.parallel still limits them all."""

    rules = (
        Rule(
            "trialsPerGpu",
            "only workers share a GPU",
            "self.enabled || self.trialsPerGpu == 1",
            lambda workers: workers.enabled or workers.trials_per_gpu == 1,
        ),
    )


class StudySpec(Document):
    """The settings of the engine. A kind adds those of its method and of its program."""

    editable: ClassVar[frozenset[str]] = frozenset(
        {
            "activeDeadlineSeconds",
            "deletionPolicy",
            "jobMetadata",
            "podTemplate",
            "resources",
            "suspend",
            "trials.maxFailed",
            "trials.parallel",
            "trials.patience",
            "trials.targetScore",
            "trials.timeoutSeconds",
            "workers",
        }
    )
    """What may change at any time. All else is frozen, so that trials can be compared."""
    editable_until_a_success: ClassVar[frozenset[str]] = frozenset({"trainer"})
    late_defaults: ClassVar[tuple[str, ...]] = ()
    """The fields whose default depends on other fields, so the API server must not fill it in."""

    metric: Metric = Metric()
    """What ranks epochs and trials."""
    parameters: dict[str, Parameter]
    trials: Trials
    seed: Seed = 0
    """The root of every trial's seed."""
    trainer: Trainer = Trainer()
    """The program that runs trials."""
    resources: Resources | None = None
    """Resources of the trainer container; the chart's if left out. {} asks for no GPU."""
    pod_template: PodTemplate | None = None
    """Merged over the pod template of every Job. The container is named trainer."""
    job_metadata: JobMetadata | None = None
    """Put on every Job. Those of the study itself are never copied."""
    workers: Workers | None = None
    """Run trials one after another in Jobs that keep their GPUs. A study with a budget does so
    unless told not to."""
    suspend: bool = False
    """Stop the trials, keeping their progress, and start none until this is false again."""
    active_deadline_seconds: Seconds | None = None
    """Stop, and keep the best so far, once trials have been running for this long. Time in which
    none runs does not count, and trials that run side by side count once."""
    study_id: StudyId | None = None
    """The study's ID in the database and the store. A new resource with the ID and the settings of
    a deleted one resumes it. If left out, the operator makes an ID from the name and the UID, and
    records it in the annotation boss-operator.dev/study-id."""
    deletion_policy: Literal["Retain", "Delete"] = "Retain"
    """Whether deleting the resource also deletes its trials and files, the results included."""

    @property
    @abstractmethod
    def program(self) -> Program:
        """What a trial runs."""

    @property
    def has_budget(self) -> bool:
        return False

    @property
    def first_points(self) -> list[Point]:
        """The parameters that are given for the first trials."""
        return []

    @property
    def uses_workers(self) -> bool:
        return bool(self.workers and self.workers.enabled)

    @property
    def trials_per_gpu(self) -> int:
        return self.workers.trials_per_gpu if self.workers else 1

    @property
    def continues(self) -> str | None:
        """The name of the earlier study that it starts from."""
        return None

    @property
    @abstractmethod
    def sampled_trials(self) -> int | None:
        """The number of trials that the sampler proposes, unless the study decides as it goes."""

    @property
    def planned_trials(self) -> int | None:
        return self.sampled_trials

    @property
    def operator_extras(self) -> dict[str, str]:
        """The optional libraries that the operator needs for it, by the field that names each."""
        return {}

    def with_locations(self, locate: Callable[[str], str]) -> Self:
        """Return it with the address of each file or folder passed through `locate`."""
        return self.replace(**self.program.with_locations(locate))
