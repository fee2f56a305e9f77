"""The part of a spec that says how each trial trains."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from boss_core.api.policy import PolicySource
from boss_core.documents import Document, Rule
from boss_core.predicates import among, given, is_true, require
from boss_core.programs.recipe.factories import Loss

Epochs = Annotated[int, Field(ge=1, le=10_000)]


class Optimizer(Document):
    name: Literal["sgd", "adam", "adamw"] = "sgd"
    """The PyTorch optimiser to use."""
    nesterov: bool = False
    """Whether sgd uses Nesterov momentum."""

    rules = (
        require(
            "nesterov",
            "only sgd has Nesterov momentum: set it to false",
            among("name", "sgd") | ~is_true("nesterov"),
        ),
    )


class Schedule(Document):
    name: Literal["cosine", "step"] = "cosine"
    """The shape of the schedule. cosine anneals from the trial's learning rate to 0. step lowers
    the rate at each milestone."""
    interval: Literal["Epoch", "Step"] = "Epoch"
    """Whether the learning rate is updated once an epoch or at every step."""
    milestones: Annotated[list[Epochs], Field(max_length=32)] | None = None
    """The epochs after which the step schedule lowers the rate. Defaults to half and three
    quarters of the epochs. An empty list gives a constant rate. With a budget, milestones need
    training.epochs, and are scaled to each trial's length."""
    factor: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The factor by which the step schedule multiplies the rate at each milestone. Defaults to
    0.1."""
    ramp_up: Annotated[float, Field(ge=0, le=1)] | None = None
    """The length of the learning-rate warm-up, as a fraction of the trial. During it, the rate
    rises from 0 to that of the schedule."""

    rules = (
        require(
            "name",
            "only step has milestones and a factor",
            among("name", "step") | ~given("milestones", "factor"),
        ),
    )


class Augmentation(Document):
    crop_padding: int = Field(default=0, ge=0, le=256)
    """The number of black pixels that are added on each side before a random crop."""
    flip: bool = False
    """Whether half of the images are flipped horizontally. Some tasks do more: see `task`."""
    cutout: int = Field(default=0, ge=0, le=4096)
    """The side, in pixels, of a random square that is blanked in each image."""
    policy: PolicySource | None = None
    """An augmentation policy of colour and geometry operations. It is applied before crop, flip
    and Cutout."""


class Training(Document):
    epochs: int = Field(default=164, ge=1, le=10_000)
    """The number of epochs in each trial. Defaults to 164, or to 20 in fine-tuning. With a budget
    it is an upper limit, and defaults to 1000."""
    optimizer: Optimizer = Optimizer()
    """The optimiser. Defaults to sgd, or to adamw in fine-tuning. Set its learning rate, momentum
    and weight decay in `parameters`."""
    schedule: Schedule = Schedule()
    """The learning-rate schedule of each trial. Defaults to cosine. If you set a schedule, it
    updates the rate once an epoch, unless its interval is Step."""
    max_gradient_norm: Annotated[float, Field(ge=0)] | None = None
    """Gradients are clipped to this norm. The norm includes weight decay, except with AdamW. 0
    turns clipping off."""
    micro_batch_size: Annotated[int, Field(ge=2, le=65536)] | None = None
    """The largest number of images on a GPU at once. A larger batch is split into parts, whose
    gradients are accumulated. Batch norm sees one part at a time."""
    precision: Literal["Float32", "BFloat16"] | None = None
    """The precision of the network's computations during training. Defaults to BFloat16 on a GPU
    or a CPU that has instructions for it. Weights, losses and scores are always Float32."""
    compilation: Literal["Eager", "CudaGraph"] | None = None
    """How training steps run. Defaults to Eager. CudaGraph captures a step once and replays it. A
    trial that cannot be captured says why in its log."""
    balance_classes: bool | None = None
    """Whether every class is sampled equally often. An epoch keeps its length. Defaults to true
    for a classifier's balancedAccuracy and f1, unless the data comes from a factory."""
    labeled_share: Annotated[float, Field(gt=0, le=0.9)] | None = None
    """The smallest fraction of labelled images in a batch. Defaults to 0.16. Only SemiSupervised
    takes this field."""
    loss: Loss | None = None
    """Your own loss, to use instead of cross-entropy."""
    select_epoch: Literal["Best", "Last", "Auto"] = "Best"
    """The epoch whose score and weights become the trial's result. Defaults to Best, or to Auto
    for a script. With Auto, the study detects which epoch the script saved. For a script, Best and
    Last apply only where that cannot be detected."""
    augmentation: Augmentation = Augmentation()
    """The data augmentation of the training images."""
    fine_tuning: bool | None = None
    """Whether to use the defaults that suit pretrained weights. Defaults to true if the model has
    such weights. Only a BossStudy takes this field."""

    rules: ClassVar[tuple[Rule, ...]] = (
        Rule(
            "schedule.milestones",
            "must be below training.epochs",
            "!has(self.schedule) || !has(self.schedule.milestones)"
            " || self.schedule.milestones.all(m, m < (has(self.epochs) ? self.epochs : 164))",
            lambda training: all(m < training.epochs for m in training.schedule.milestones or []),
        ),
    )

    def lasting(self, epochs: int) -> Self:
        """Return a copy with this many epochs, and with the milestones scaled to match."""
        schedule = self.schedule
        if schedule.milestones:
            moved = (max(1, round(m * epochs / self.epochs)) for m in schedule.milestones)
            schedule = schedule.replace(milestones=[m for m in moved if m < epochs])
        return self.replace(epochs=epochs, schedule=schedule)

    def with_policy(self, policy: PolicySource | None) -> Self:
        return self.replace(augmentation=self.augmentation.replace(policy=policy))
