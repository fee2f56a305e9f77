"""The part of a spec that says how trials build on earlier ones."""

from typing import Annotated, Literal

from pydantic import Field

from boss_core.documents import Document, Rule

MAX_TOP_K = 64
FEATURE_LOSSES = ["fitnets", "attention"]

ModuleName = Annotated[str, Field(min_length=1, max_length=256)]


class DistillationLoss(Document):
    name: Literal["mse", "kl", "fitnets", "attention"] = "mse"
    """mse and kl compare the outputs. fitnets and attention compare feature maps."""
    temperature: Annotated[float, Field(gt=0, le=1000)] | None = None
    """For kl. 4 if left out."""
    weight: Annotated[float, Field(gt=0)] | None = None
    """For fitnets and attention: what the loss is multiplied by. 100 and 1000 if left out."""
    taps: Annotated[list[ModuleName], Field(min_length=1, max_length=16)] | None = None
    """For fitnets and attention: the modules whose (N, C, H, W) outputs are compared, by their
    names in named_modules(). Their losses are added up. A built-in classifier defaults to the ends
    of three groups of layers, of which fitnets uses the middle one."""

    rules = (
        Rule(
            "temperature",
            "only kl has a temperature",
            "self.name == 'kl' || !has(self.temperature)",
            lambda loss: loss.name == "kl" or loss.temperature is None,
        ),
        Rule(
            "name",
            "only fitnets and attention have a weight and taps",
            f"self.name in {FEATURE_LOSSES} || !(has(self.weight) || has(self.taps))",
            lambda loss: loss.compares_features or not (loss.weight or loss.taps),
        ),
    )

    @property
    def compares_features(self) -> bool:
        return self.name in FEATURE_LOSSES


class Distillation(Document):
    enabled: bool = True
    """false makes the study a plain search, in which every trial is a warm-up trial."""
    top_k: int = Field(default=8, ge=1, le=MAX_TOP_K)
    """The size of the pool: the best checkpoints of both stages, from which parents are drawn."""
    loss: DistillationLoss = DistillationLoss()
    """The teacher's term of the loss, weighted by 1 - alpha. If left out, mse; with a budget,
    kl at temperature 2 where the built-in trainer's task has classes."""
    student: Literal["Pool", "Fresh"] = "Pool"
    """Where a trial's first weights come from."""
    teacher: Literal["Pool", "None", "Previous", "Student"] = "Pool"
    """Where a trial's teacher comes from. Previous is the trial before it, so trials run one at a
    time. Student is the checkpoint that the trial starts from."""
    startup: Literal["Random", "NearStudent"] = "Random"
    """How the second stage samples parameters until its sampler has startupTrials results. Random
    is the BOSS paper's way. NearStudent moves each of the student's parameters by a normal step of
    a tenth of its range. If left out, Random; with a budget, NearStudent."""

    rules = (
        Rule(
            "topK",
            "must be at least 2, as student and teacher are different members of the pool",
            "self.topK >= 2 || self.student != 'Pool' || self.teacher != 'Pool'",
            lambda distillation: distillation.top_k >= distillation.parents,
        ),
        Rule(
            "teacher",
            "a Fresh student needs the teacher Pool or Previous. For a plain search, set enabled "
            "to false instead",
            "self.student == 'Pool' || self.teacher in ['Pool', 'Previous']",
            lambda d: d.student == "Pool" or d.teacher in ("Pool", "Previous"),
        ),
        Rule(
            "startup",
            "a Fresh student has no parameters to stay near",
            "self.student == 'Pool' || !has(self.startup) || self.startup == 'Random'",
            lambda d: d.student == "Pool" or d.startup == "Random",
        ),
        Rule(
            "loss",
            "with no teacher there is nothing to distil",
            "!has(self.loss) || self.loss.name == 'mse' || self.teacher != 'None'",
            lambda distillation: distillation.loss.name == "mse" or distillation.teacher != "None",
        ),
    )

    @property
    def parents(self) -> int:
        """How many checkpoints the pool must have."""
        return 2 if self.student == self.teacher == "Pool" else 1
