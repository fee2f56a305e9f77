"""The spec and status of a BossStudy."""

from collections.abc import Callable, Iterator
from typing import Annotated, Literal, Self

from pydantic import Field

from boss_core.api.budget import BUDGET_RULES, Budget, Spending
from boss_core.api.continuation import ContinueFrom, Inherited
from boss_core.api.distillation import MAX_TOP_K, Distillation
from boss_core.api.export import ExportSettings
from boss_core.api.kind import Column, Kind
from boss_core.api.known_parameters import can_be
from boss_core.api.parameters import Parameter, Point, broken_conditions
from boss_core.api.spec import WORKERS_RULE, StudySpec, Trials
from boss_core.api.status import BestTrial, PolicyFile, Status, Uri
from boss_core.documents import Digest, Document, Rule
from boss_core.predicates import among, given, require
from boss_core.programs import Program
from boss_core.programs.registry import (
    PROGRAM_RULES,
    REVISION_FIELDS,
    ProgramFields,
    parse_program,
)
from boss_core.programs.yaml_booleans import NO_BOOLEAN_NAMES

MAX_TRIALS = 10_000
MAX_GP_TRIALS = 500  # the time of a proposal grows with the cube of this

BossStage = Literal["Preparation", "Warmup", "Distillation", "Export"]


class BossTrials(Trials):
    total: int = Field(default=128, ge=1, le=MAX_TRIALS)
    """The number of trials in the warm-up and distillation stages together. Defaults to 128.
    Raising it extends a finished study. With a budget it is an upper limit."""
    warmup: Annotated[int, Field(ge=1, le=MAX_TRIALS)] | None = None
    """The number of trials that train from scratch before distillation starts. Defaults to a
    quarter of total, and at least 2. More run if there are too few checkpoints to serve as
    students and teachers."""
    first: Annotated[list[Point], Field(max_length=64)] | None = None
    """Parameter values for the first trials, one entry for each, such as the best values that you
    know. Parameters that an entry leaves out are sampled."""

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
    """Whether tpe models the parameters jointly. Defaults to true. The BOSS paper uses false."""
    constant_liar: bool | None = None
    """Whether tpe avoids values close to those of running trials. Defaults to true. The BOSS paper
    uses false."""
    startup_trials: int = Field(default=10, ge=1, le=MAX_TRIALS)
    """The number of trials in each stage that are sampled before the sampler starts to use
    scores."""


class Sampler(Document):
    name: Literal["tpe", "gp", "smac", "random"] = "tpe"
    """The search algorithm. tpe is Optuna's tree-structured Parzen estimator, gp is a Gaussian
    process, smac is SMAC's random forest, and random is random search."""
    options: SamplerOptions | None = None
    """Settings of the chosen sampler. If left out in a study with a budget, startupTrials is 6."""

    rules = (
        require(
            "options",
            "the random sampler has no options",
            ~(among("name", "random") & given("options")),
        ),
        require(
            "options",
            "only tpe has multivariate and constantLiar",
            among("name", "tpe") | ~given("options.multivariate", "options.constantLiar"),
        ),
    )


class Pruner(Document):
    name: Literal["median", "hyperband"]
    """The pruning algorithm. median stops a trial that scores worse than the median of the
    successful trials at the same epoch. hyperband keeps the best third at minEpochs, at three
    times that, and so on. Some of its trials skip the early checks."""
    min_epochs: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """No trial is pruned before this epoch. Defaults to a ninth of training.epochs."""


def _faults_of_first(spec: "BossStudySpec") -> Iterator[str]:
    space = spec.replace(**spec.program.default_fields()).space(with_teacher=False)
    for point in spec.trials.first or []:
        for name, value in point.items():
            if (parameter := space.get(name)) is None:
                yield f"a first trial has no parameter {name}"
            elif not can_be(name, parameter, value):
                yield f"{name} cannot be {value!r}"
            elif not parameter.applies_to(point):
                yield f"{name} is given, but its `when` condition is not met"


class BossStudySpec(StudySpec, ProgramFields):
    editable = StudySpec.editable | {"trials.total", "export", "budget.epochs", "budget.gpuHours"}
    editable_until_a_success = StudySpec.editable_until_a_success | {"metric"} | REVISION_FIELDS
    late_defaults = (
        *StudySpec.late_defaults,
        "trials.total",
        "training.epochs",
        "training.optimizer",
        "training.schedule",
        "training.selectEpoch",
        "distillation.loss",
        "distillation.startup",
    )

    budget: Budget | None = None
    """The compute that the study may spend. The study then decides how many trials to run, how
    long each is and which have a teacher. Raising it extends a finished study."""
    continue_from: ContinueFrom | None = None
    """An earlier study of the same model to build on. Warm-up trials then start from its best
    checkpoints and its best parameters instead of from scratch."""
    trials: BossTrials = BossTrials()
    """How many trials run, and when the study ends early."""
    sampler: Sampler = Sampler()
    """The algorithm that suggests each trial's parameters."""
    parameters: dict[str, Parameter] = Field(default={}, max_length=32)
    """The search space, by parameter name. By default it has learningRate, momentum, weightDecay,
    batchSize and alpha, which is the weight of the label loss in trials that have a teacher. An
    entry replaces the whole default of that name. Your own code may take other parameters, and a
    script has only those that you list. The built-in trainer also reads optimizer, with choices
    among sgd, adam and adamw. For Classification it reads shift, resizedCrop, colorJitter, cutout,
    labelSmoothing, mixup, layerDecay, freezeBackbone and freezeBatchNorm as well."""
    distillation: Distillation = Distillation()
    """How trials after the warm-up build on earlier ones. Each can start from one checkpoint, its
    student, and distil from another, its teacher."""
    pruner: Pruner | None = None
    """Stops unpromising trials early. If left out, every trial runs to its last epoch."""

    export: ExportSettings = ExportSettings()
    """How the best network, the winner, is exported. Editing this exports it again."""

    rules = (
        NO_BOOLEAN_NAMES,
        *PROGRAM_RULES,
        *BUDGET_RULES,
        WORKERS_RULE,
        Rule.naming(
            "parameters",
            "a `when` condition must be possible to meet",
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
        space = program.search_space(images)
        if program.traits.takes_teacher and not with_teacher:
            space.pop("alpha", None)
        return space

    @property
    def sampled_trials(self) -> int | None:
        return None if self.budget else self.trials.total

    def with_locations(self, locate: Callable[[str], str]) -> Self:
        export = self.export.replace(uri=self.export.uri and locate(self.export.uri))
        return super().with_locations(locate).replace(export=export)


class Best(BestTrial):
    trial: int
    """The trial's number, counted from 0 across both stages."""
    score: float
    """The trial's score on the split that status.selectedOn names."""
    test_score: float | None = None
    """The trial's score on the test split, which appears once it has been exported."""
    parameters: Point
    """The parameter values that the trial was trained with."""
    checkpoint: Uri | None = None
    """The URI of the trial's weights. It is absent if the study keeps none."""


class PoolMember(Document):
    trial: int
    """The number of the trial that saved the checkpoint."""
    score: float
    """The checkpoint's score on the split that status.selectedOn names."""
    student: int | None = None
    """The trial whose weights this trial started from."""
    teacher: int | None = None
    """The trial that this trial distilled from."""


class ExportedModel(Document):
    uri: Uri
    """The URI of the winner's model.safetensors, which has model.json beside it, or of a script's
    checkpoint."""
    digest: Digest
    """The SHA-256 digest of the file at `uri`."""
    card_digest: Digest | None = None
    """The SHA-256 digest of model.json or winner.json, which lists the digests of the other
    files."""


class BossStudyStatus(Status):
    stage: BossStage
    """The stage that the study's most recent work belongs to."""
    planned_trials: int | None = None
    """The number of trials that the study plans to run. A study with a budget decides this as it
    goes."""
    budget: Spending | None = None
    """How much of spec.budget has been spent, and how much is left."""
    best: Best | None = None
    """The best trial so far."""
    pool: list[PoolMember] = Field(max_length=MAX_TOP_K)
    """The best checkpoints so far, best first, from which students and teachers are chosen. It
    holds up to distillation.topK."""
    export: ExportedModel | None = None
    """The exported winner."""
    policy: PolicyFile | None = None
    """The study's own copy of its augmentation policy, which it made when it started."""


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
