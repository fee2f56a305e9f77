"""The part of a spec that says how each trial trains."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from boss_core.api.policy import PolicySource
from boss_core.documents import Document, Rule
from boss_core.programs.recipe.factories import Loss

Epochs = Annotated[int, Field(ge=1, le=10_000)]


class Optimizer(Document):
    name: Literal["sgd", "adam", "adamw"] = "sgd"
    """PyTorch's optimiser of that name."""
    nesterov: bool = False
    """Use Nesterov momentum."""

    rules = (
        Rule(
            "nesterov",
            "only sgd has Nesterov momentum: set it to false",
            "self.name == 'sgd' || !self.nesterov",
            lambda optimizer: optimizer.name == "sgd" or not optimizer.nesterov,
        ),
    )


class Schedule(Document):
    name: Literal["cosine", "step"] = "cosine"
    """cosine is half a wave, from the trial's learning rate to 0. step drops at milestones."""
    interval: Literal["Epoch", "Step"] = "Epoch"
    """How often the learning rate is set."""
    milestones: Annotated[list[Epochs], Field(max_length=32)] | None = None
    """For step: the epochs after which the rate drops. If left out, after half and after three
    quarters of them. An empty list gives a constant rate. With a budget they need training.epochs,
    and are scaled to each trial's length."""
    factor: Annotated[float, Field(gt=0, lt=1)] | None = None
    """For step: what each drop multiplies the rate by. 0.1 if left out."""
    ramp_up: Annotated[float, Field(ge=0, le=1)] | None = None
    """The share of a trial over which the rate rises from 0 to that of the schedule. This is also
    known as learning-rate warm-up."""

    rules = (
        Rule(
            "name",
            "only step has milestones and a factor",
            "self.name == 'step' || !(has(self.milestones) || has(self.factor))",
            lambda s: s.name == "step" or (s.milestones is None and s.factor is None),
        ),
    )


class Augmentation(Document):
    crop_padding: int = Field(default=0, ge=0, le=256)
    """Pad each side with this many black pixels, then crop at random."""
    flip: bool = False
    """Mirror half of the images, left to right. A task may do more: see `task`."""
    cutout: int = Field(default=0, ge=0, le=4096)
    """Blank a random square with sides of this many pixels."""
    policy: PolicySource | None = None
    """Changes of colour and geometry, which come before crop, flip and Cutout."""


class Training(Document):
    epochs: int = Field(default=164, ge=1, le=10_000)
    """Passes over the training images in each trial; 164 if left out, or 20 in fine-tuning. With
    a budget it is an upper limit, and 1000 if left out."""
    optimizer: Optimizer = Optimizer()
    """The optimiser; sgd if left out, or adamw in fine-tuning. Its learning rate, momentum and
    weight decay are in `parameters`."""
    schedule: Schedule = Schedule()
    """How the learning rate falls over a trial; along a cosine if left out. A schedule that you
    give sets the rate once an epoch, unless its interval is Step."""
    max_gradient_norm: Annotated[float, Field(ge=0)] | None = None
    """Clip the gradient to this norm. It includes weight decay, except AdamW's. 0 turns clipping
    off."""
    micro_batch_size: Annotated[int, Field(ge=2, le=65536)] | None = None
    """The most images on a GPU at once. A larger batch is split into parts, whose gradients are
    accumulated. Batch norm sees one part at a time."""
    precision: Literal["Float32", "BFloat16"] | None = None
    """What the network computes in while it trains. If left out, BFloat16 on a GPU or a CPU that
    has instructions for it. Weights, losses and scores are always Float32."""
    compilation: Literal["Eager", "CudaGraph"] | None = None
    """CudaGraph records a step once and replays it; a trial that cannot do so says why in its log.
    Eager if left out."""
    balance_classes: bool | None = None
    """Sample each class equally often. An epoch keeps its length, and scores stay unweighted."""
    labeled_share: Annotated[float, Field(gt=0, le=0.9)] | None = None
    """For SemiSupervised: the least share of labelled images in a batch. 0.16 if left out."""
    loss: Loss | None = None
    """Your own loss, in place of cross-entropy."""
    select_epoch: Literal["Best", "Last", "Auto"] = "Best"
    """The epoch whose score and weights stand for the trial. If left out, Best or, for a script,
    Auto: the study sees which epoch the script saved. For a script, Best and Last decide only what
    cannot be seen."""
    augmentation: Augmentation = Augmentation()
    """Random changes to the training images."""
    fine_tuning: bool | None = None
    """For a BossStudy: use the defaults that suit pretrained weights. If left out, true where the
    model has such weights."""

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
        """Return it with that length, and with each milestone at the same share of the way."""
        schedule = self.schedule
        if schedule.milestones:
            moved = (max(1, round(m * epochs / self.epochs)) for m in schedule.milestones)
            schedule = schedule.replace(milestones=[m for m in moved if m < epochs])
        return self.replace(epochs=epochs, schedule=schedule)

    def with_policy(self, policy: PolicySource | None) -> Self:
        return self.replace(augmentation=self.augmentation.replace(policy=policy))
