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
from boss_core.contract.nodes import MAX_NODES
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
    """The number of trials that run at once. Match it to the GPUs that the study can get."""
    nodes: Annotated[int, Field(ge=1, le=MAX_NODES)] | None = None
    """The number of pods that train each trial together, each with the study's resources. Defaults
    to 1. It cannot change once a trial has a score."""
    timeout_seconds: Seconds | None = None
    """A trial is pruned once it has run for this many seconds. Time in a queue does not count."""
    max_failed: Annotated[int, Field(ge=0, le=10_000)] | None = None
    """The study fails once more than this many trials have failed. If left out, the study is
    blocked instead, after three failures or a tenth of the planned trials, whichever is more."""
    target_score: float | None = None
    """The search stops once a trial reaches this score. In an AugSearch, this applies to each run
    separately."""
    patience: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """The search stops once this many trials in a row have not beaten the best. Warm-up trials
    count only if distillation is off. In an AugSearch, this applies to each run, after its initial
    trials."""


class Resources(Document):
    limits: Annotated[dict[str, Quantity], Field(max_length=16)] | None = None
    """The container's resource limits, such as nvidia.com/gpu: 1."""
    requests: Annotated[dict[str, Quantity], Field(max_length=16)] | None = None
    """The container's resource requests, such as cpu: 2."""


class Trainer(Document):
    image: Annotated[str, Field(min_length=1, max_length=512)] | None = None
    """The image of trial pods. Defaults to the chart's trainer image. It cannot change once a
    trial has a score."""
    command: Annotated[list[Word], Field(min_length=1, max_length=64)] | None = None
    """A command to run instead of the built-in trainer. It must follow the trial contract."""


class JobMetadata(Document):
    labels: dict[str, Annotated[str, Field(max_length=63)]] = Field(default={}, max_length=32)
    """Labels for every Job, such as kueue.x-k8s.io/queue-name."""
    annotations: dict[str, Annotated[str, Field(max_length=4096)]] = Field(
        default={}, max_length=32
    )
    """Annotations for every Job."""


class Workers(Document):
    enabled: bool = True
    """Whether trials run in workers. Set it to false to give each attempt its own Job, even in a
    study with a budget."""
    trials_per_gpu: int = Field(default=1, ge=1, le=32)
    """The number of trials that one worker runs at once. trials.parallel still limits the
    total."""

    rules = (
        Rule(
            "trialsPerGpu",
            "only workers share a GPU",
            "self.enabled || self.trialsPerGpu == 1",
            lambda workers: workers.enabled or workers.trials_per_gpu == 1,
        ),
    )


WORKERS_RULE = Rule(
    "workers",
    "a worker is one pod: leave it out, or set trials.nodes to 1",
    "!has(self.workers) || !self.workers.enabled || !has(self.trials.nodes)"
    " || self.trials.nodes == 1",
    lambda spec: not (spec.workers and spec.workers.enabled) or spec.nodes == 1,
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
    editable_until_a_success: ClassVar[frozenset[str]] = frozenset({"trainer", "trials.nodes"})
    late_defaults: ClassVar[tuple[str, ...]] = ("metric.name",)
    """The fields whose default depends on other fields, so the API server must not fill it in."""

    metric: Metric = Metric()
    """The metric by which epochs and trials are ranked."""
    parameters: dict[str, Parameter]
    trials: Trials
    seed: Seed = 0
    """The seed from which every trial's seed is derived."""
    trainer: Trainer = Trainer()
    """The image and the command that run trials."""
    resources: Resources | None = None
    """The resources of the trainer container. They replace the chart's default as a whole, so {}
    requests no GPU."""
    pod_template: PodTemplate | None = None
    """A pod template that is merged over that of every Job. The container is named trainer."""
    job_metadata: JobMetadata | None = None
    """Labels and annotations for every Job. The study's own labels and annotations are never
    copied."""
    workers: Workers | None = None
    """Runs trials in workers, which are Jobs that keep their GPUs from one trial to the next. A
    study with a budget uses workers by default, unless its trials have several nodes."""
    suspend: bool = False
    """Set this to true to stop the running trials and start no others. They keep their progress,
    and resume when it is false again."""
    active_deadline_seconds: Seconds | None = None
    """The search stops, and keeps its best result so far, once trials have been running for this
    many seconds. Time with no running trial does not count, and time with several counts once."""
    study_id: StudyId | None = None
    """The study's ID in the database and the store. A new resource resumes a deleted one if it has
    the same ID and settings. If left out, the operator derives an ID from the name and the UID,
    and records it in the annotation boss-operator.dev/study-id."""
    deletion_policy: Literal["Retain", "Delete"] = "Retain"
    """What happens to the study's trials and files, including its results, when the resource is
    deleted. Retain keeps them, and Delete removes them."""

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
    def nodes(self) -> int:
        return self.trials.nodes or 1

    @property
    def uses_workers(self) -> bool:
        return self.workers.enabled if self.workers else self.has_budget and self.nodes == 1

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

    def with_locations(self, locate: Callable[[str], str]) -> Self:
        """Return a copy with the address of each file or folder passed through `locate`."""
        return self.replace(**self.program.with_locations(locate))
