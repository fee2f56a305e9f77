"""The part of a spec that says how trials build on earlier ones."""

from typing import Annotated, Literal

from pydantic import Field

from boss_core.documents import Document, Rule
from boss_core.predicates import among, given, require

MAX_TOP_K = 64
FEATURE_LOSSES = ["fitnets", "attention"]

ModuleName = Annotated[str, Field(min_length=1, max_length=256)]


class DistillationLoss(Document):
    name: Literal["mse", "kl", "fitnets", "attention"] = "mse"
    """The distillation loss. mse and kl compare the outputs of student and teacher. fitnets and
    attention compare their feature maps."""
    temperature: Annotated[float, Field(gt=0, le=1000)] | None = None
    """The softmax temperature of kl. Defaults to 4."""
    weight: Annotated[float, Field(gt=0)] | None = None
    """The factor by which a feature loss is multiplied. Defaults to 100 for fitnets and 1000 for
    attention."""
    taps: Annotated[list[ModuleName], Field(min_length=1, max_length=16)] | None = None
    """The modules whose (N, C, H, W) outputs fitnets and attention compare, by their names in
    named_modules(). Their losses are summed. For a built-in classifier, the default is the ends of
    three groups of layers, of which fitnets uses only the middle one."""

    rules = (
        require(
            "temperature", "only kl has a temperature", among("name", "kl") | ~given("temperature")
        ),
        require(
            "name",
            "only fitnets and attention have a weight and taps",
            among("name", *FEATURE_LOSSES) | ~given("weight", "taps"),
        ),
    )

    @property
    def compares_features(self) -> bool:
        return self.name in FEATURE_LOSSES


class Distillation(Document):
    enabled: bool = True
    """Set this to false for a plain hyperparameter search, in which every trial is a warm-up
    trial."""
    top_k: int = Field(default=8, ge=1, le=MAX_TOP_K)
    """The size of the pool, which holds the best checkpoints of both stages. Students and teachers
    are chosen from it."""
    loss: DistillationLoss = DistillationLoss()
    """The distillation term of the loss, which has the weight 1 - alpha. Defaults to mse. With a
    budget, the built-in trainer and a task that has classes, it defaults to kl at temperature
    2."""
    student: Literal["Pool", "Fresh"] = "Pool"
    """Where a trial's initial weights come from. Pool starts from a checkpoint in the pool, and
    Fresh starts as a warm-up trial does."""
    teacher: Literal["Pool", "None", "Previous", "Student"] = "Pool"
    """Where a trial's teacher comes from. Pool takes a checkpoint from the pool, and None trains
    without a teacher. Previous takes the preceding trial, so trials run one at a time. Student
    takes the checkpoint that the trial starts from."""
    startup: Literal["Random", "NearStudent"] = "Random"
    """How the distillation stage samples parameters until its sampler has startupTrials results.
    Random samples the whole space, as the BOSS paper does. NearStudent adds Gaussian noise to each
    of the student's parameters, with a standard deviation of a tenth of its range. Defaults to
    Random, or to NearStudent with a budget."""

    rules = (
        Rule(
            "topK",
            "must be at least 2, as student and teacher are different members of the pool",
            "self.topK >= 2 || self.student != 'Pool' || self.teacher != 'Pool'",
            lambda distillation: distillation.top_k >= distillation.parents,
        ),
        require(
            "teacher",
            "a Fresh student needs the teacher Pool or Previous. For a plain search, set enabled "
            "to false instead",
            among("student", "Pool") | among("teacher", "Pool", "Previous"),
        ),
        require(
            "startup",
            "a Fresh student has no parameters to stay near",
            among("student", "Pool") | ~among("startup", "NearStudent"),
        ),
        require(
            "loss",
            "with no teacher there is nothing to distil",
            ~(among("teacher", "None") & among("loss.name", "kl", *FEATURE_LOSSES)),
        ),
    )

    @property
    def parents(self) -> int:
        """The number of checkpoints that the pool must have."""
        return 2 if self.student == self.teacher == "Pool" else 1
