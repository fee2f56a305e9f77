"""The spec and status of a BossStudy."""

from collections.abc import Callable, Iterator
from typing import Annotated, Literal, Self

from pydantic import Field

from boss_core.api.budget import BUDGET_RULES, Budget, Spending
from boss_core.api.continuation import ContinueFrom, Inherited
from boss_core.api.distillation import (
    MAX_TOP_K,
    Distillation,
)
from boss_core.api.export import ExportSettings
from boss_core.api.kind import Column, Kind
from boss_core.api.known_parameters import can_be, reaching
from boss_core.api.parameters import Parameter, Point, broken_conditions
from boss_core.api.spec import StudySpec, Trials
from boss_core.api.status import BestTrial, PolicyFile, Status, Uri
from boss_core.documents import Digest, Document, Rule
from boss_core.programs import Program
from boss_core.programs.registry import (
    PROGRAM_RULES,
    REVISION_FIELDS,
    ProgramFields,
    parse_program,
)
from boss_core.programs.yaml_words import NO_BOOLEAN_NAMES

MAX_TRIALS = 10_000
MAX_GP_TRIALS = 500  # the time of a proposal grows with the cube of this

BossStage = Literal["Preparation", "Warmup", "Distillation", "Export"]


class BossTrials(Trials):
    total: int = Field(default=128, ge=1, le=MAX_TRIALS)
    """Trials in both stages together; 128 if left out. Raising it extends a finished study. With
    a budget it is an upper limit."""
    warmup: Annotated[int, Field(ge=1, le=MAX_TRIALS)] | None = None
    """Trials that start from scratch before distillation begins. If left out, a quarter of
    total and at least 2. More run if there are too few checkpoints to draw parents from."""
    first: Annotated[list[Point], Field(max_length=64)] | None = None
    """The parameters of the first trials, such as the best that you know. What an entry leaves out
    is drawn."""

    rules = (
        Rule(
            "warmup",
            "must not exceed total",
            "!has(self.warmup) || self.warmup <= (has(self.total) ? self.total : 128)",
            lambda trials: trials.warmup is None or trials.warmup <= trials.total,
        ),
        Rule(
            "first",
            "must not list more trials than total",
            "!has(self.first) || !has(self.total) || size(self.first) <= self.total",
            lambda trials: len(trials.first or []) <= trials.total,
        ),
    )


class SamplerOptions(Document):
    multivariate: bool | None = None
    """For tpe: model the parameters jointly. true if left out; the BOSS paper does not."""
    constant_liar: bool | None = None
    """For tpe: steer away from running trials. true if left out; the BOSS paper does not."""
    startup_trials: int = Field(default=10, ge=1, le=MAX_TRIALS)
    """How many trials of each stage are drawn before the sampler looks at any score."""


class Sampler(Document):
    name: Literal["tpe", "gp", "smac", "random"] = "tpe"
    """Optuna's tree-structured Parzen estimator, a Gaussian process, SMAC's random forest, or
    random search."""
    options: SamplerOptions | None = None
    """The sampler's own settings."""

    rules = (
        Rule(
            "options",
            "the random sampler has no options",
            "self.name != 'random' || !has(self.options)",
            lambda sampler: sampler.name != "random" or sampler.options is None,
        ),
        Rule(
            "options",
            "only tpe has multivariate and constantLiar",
            "self.name == 'tpe' || !has(self.options)"
            " || !(has(self.options.multivariate) || has(self.options.constantLiar))",
            lambda s: (
                s.name == "tpe"
                or s.options is None
                or (s.options.multivariate is None and s.options.constant_liar is None)
            ),
        ),
    )


class Pruner(Document):
    name: Literal["median", "hyperband"]
    """median stops a trial that is behind half of those that succeeded. hyperband lets a third
    go on at minEpochs, at three times that, and so on, and judges some trials only later."""
    min_epochs: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """No trial is pruned before this epoch. If left out, a ninth of training.epochs."""


def _faults_of_first(spec: "BossStudySpec") -> Iterator[str]:
    space = spec.replace(**spec.program.default_fields()).space(with_teacher=False)
    for point in spec.trials.first or []:
        for name, value in point.items():
            if (parameter := space.get(name)) is None:
                yield f"a first trial has no parameter {name}"
            elif not can_be(name, parameter, value):
                yield f"{name} cannot be {value!r}"
            elif not parameter.applies_to(point):
                yield f"{name} is given without the values that its when asks for"


class BossStudySpec(StudySpec, ProgramFields):
    editable = StudySpec.editable | {"trials.total", "export", "budget.epochs", "budget.gpuHours"}
    editable_until_a_success = StudySpec.editable_until_a_success | {"metric"} | REVISION_FIELDS
    late_defaults = (
        "trials.total",
        "training.epochs",
        "training.optimizer",
        "training.schedule",
        "training.selectEpoch",
        "distillation.loss",
        "distillation.startup",
    )

    budget: Budget | None = None
    """The compute to spend. The study then decides how many trials to run, how long each is and
    which have a teacher. Raising it extends a finished study."""
    continue_from: ContinueFrom | None = None
    """An earlier study of the same model. The warm-up starts from its pool and its best
    parameters, and not from scratch."""
    trials: BossTrials = BossTrials()
    """How many trials run, and when the study ends early."""
    sampler: Sampler = Sampler()
    """How parameters are chosen."""
    parameters: dict[str, Parameter] = Field(default={}, max_length=32)
    """The search space: learningRate, momentum, weightDecay, batchSize and alpha (the weight of
    the label loss in trials that have a teacher). An entry replaces its default whole. Code of
    your own may take others, and a script has only those that you list. The built-in trainer also
    reads optimizer, with choices among sgd, adam and adamw, and for Classification shift,
    resizedCrop, colorJitter, cutout, labelSmoothing, mixup, layerDecay, freezeBackbone and
    freezeBatchNorm."""
    distillation: Distillation = Distillation()
    """How trials after the warm-up build on earlier ones."""
    pruner: Pruner | None = None
    """Stops unpromising trials early. If left out, every trial runs to its last epoch."""

    export: ExportSettings = ExportSettings()
    """The winner's files. An edit exports it again."""

    rules = (
        NO_BOOLEAN_NAMES,
        *PROGRAM_RULES,
        *BUDGET_RULES,
        Rule.naming(
            "parameters",
            "a when must be possible",
            None,
            lambda s: broken_conditions(s.parameters),
        ),
        Rule.naming("trials.first", "must lie in the search space", None, _faults_of_first),
        Rule(
            "trials.total",
            f"the gp sampler takes at most {MAX_GP_TRIALS} trials",
            "self.sampler.name != 'gp' || !has(self.trials.total)"
            f" || self.trials.total <= {MAX_GP_TRIALS}",
            lambda spec: spec.sampler.name != "gp" or spec.trials.total <= MAX_GP_TRIALS,
        ),
        Rule(
            "pruner.minEpochs",
            "must be below training.epochs",
            "!has(self.pruner) || !has(self.pruner.minEpochs)"
            " || self.pruner.minEpochs < (has(self.training.epochs) ? self.training.epochs : 164)",
            lambda spec: not spec.pruner or (spec.pruner.min_epochs or 0) < spec.training.epochs,
        ),
    )

    @property
    def program(self) -> Program:
        return parse_program(self)

    @property
    def has_budget(self) -> bool:
        return self.budget is not None

    @property
    def first_points(self) -> list[Point]:
        return self.trials.first or []

    @property
    def uses_workers(self) -> bool:
        return self.workers.enabled if self.workers else bool(self.budget)

    @property
    def continues(self) -> str | None:
        return self.continue_from.study if self.continue_from else None

    @property
    def inherited(self) -> Inherited | None:
        return self.continue_from.inherited if self.continue_from else None

    def space(
        self, *, with_teacher: bool = True, images: int | None = None
    ) -> dict[str, Parameter]:
        """Return `parameters` with their defaults, for that many training images."""
        program = self.program
        defaults = program.default_ranges(images)
        if program.has_tuned_defaults:
            defaults = reaching(defaults, self.first_points)
        space = program.search_space(defaults)
        if program.takes_teacher and not with_teacher:
            space.pop("alpha", None)
        return space

    @property
    def sampled_trials(self) -> int | None:
        return None if self.budget else self.trials.total

    @property
    def operator_extras(self) -> dict[str, str]:
        return {"spec.sampler.name": "smac"} if self.sampler.name == "smac" else {}

    def with_locations(self, locate: Callable[[str], str]) -> Self:
        export = self.export.replace(uri=self.export.uri and locate(self.export.uri))
        return super().with_locations(locate).replace(export=export)


class Best(BestTrial):
    trial: int
    """Its number, from 0 across both stages."""
    score: float
    """Its score on the split that selects."""
    test_score: float | None = None
    """Its score on the test split, once exported."""
    parameters: Point
    """What it was trained with."""
    checkpoint: Uri | None = None
    """Where its weights are, unless the study keeps none."""


class PoolMember(Document):
    trial: int
    """Its number."""
    score: float
    """Its score on the split that selects."""
    student: int | None = None
    """The trial whose weights it started from."""
    teacher: int | None = None
    """The trial that it distilled from."""


class ExportedModel(Document):
    uri: Uri
    """The winner's model.safetensors, with model.json beside it, or a script's checkpoint."""
    digest: Digest
    """The digest of that file."""
    card_digest: Digest | None = None
    """The digest of model.json or winner.json, which has those of the other files."""


class BossStudyStatus(Status):
    stage: BossStage
    """The stage of the latest work."""
    planned_trials: int | None = None
    """How many trials the study is to run. One with a budget decides that as it goes."""
    budget: Spending | None = None
    """What is spent of spec.budget, and what is left."""
    best: Best | None = None
    """The best trial so far."""
    pool: list[PoolMember] = Field(max_length=MAX_TOP_K)
    """The top K checkpoints, best first."""
    export: ExportedModel | None = None
    """The exported winner."""
    policy: PolicyFile | None = None
    """The policy.json that the study took when it began, and keeps."""


BOSS_STUDY = Kind(
    name="BossStudy",
    plural="bossstudies",
    description="A hyperparameter search whose later trials start from one of the best "
    "checkpoints so far and distil from another.",
    spec=BossStudySpec,
    status=BossStudyStatus,
    columns=(
        Column("Total", "integer", ".status.plannedTrials"),
        Column("Best", "number", ".status.best.score"),
        Column("Test", "number", ".status.best.testScore", wide=True),
        Column("Spent", "number", ".status.budget.spent", wide=True),
        Column("Left", "number", ".status.budget.left", wide=True),
    ),
    suffix="",
    achievement="exported a winner",
)
