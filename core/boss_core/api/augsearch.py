"""The spec and status of an AugSearch."""

from typing import Annotated, Literal

from pydantic import Field

from boss_core.api.kind import Column, Kind, TrialRow
from boss_core.api.parameters import Parameter
from boss_core.api.policy import OPERATIONS, Operation, SubPolicies
from boss_core.api.spec import StudySpec, Trials
from boss_core.api.status import BestTrial, PolicyFile, Status
from boss_core.documents import Document, Rule
from boss_core.programs import Program
from boss_core.programs.recipe import Recipe
from boss_core.programs.recipe.rules import (
    PARAMETER_RULES,
    POLICY_SEARCH_RULE,
    RECIPE_RULES,
    names_rule,
)
from boss_core.programs.recipe.training import Optimizer, Schedule, Training
from boss_core.programs.registry import parse_program

MAX_RUNS = 32
MAX_PER_RUN = 300  # the time of a proposal grows with the cube of this
MAX_SEEDS = 10
COMPARED_POLICIES = 3

AugStage = Literal["Preparation", "Search", "Confirmation", "Comparison"]


class AugOptimizer(Optimizer):
    nesterov: bool = True
    """Use Nesterov momentum."""


class AugSchedule(Schedule):
    interval: Literal["Epoch", "Step"] = "Step"
    """How often the learning rate is set."""


class AugTraining(Training):
    """The same fields, with BO-Aug's recipe as their defaults."""

    epochs: int = Field(default=120, ge=1, le=10_000)
    """Passes over the training images in each trial."""
    optimizer: AugOptimizer = AugOptimizer()
    """The optimiser. Its learning rate, momentum and weight decay are in `parameters`."""
    schedule: AugSchedule = AugSchedule()
    """How the learning rate falls over a trial."""
    max_gradient_norm: Annotated[float, Field(ge=0)] | None = 5
    """Clip the gradient, weight decay included, to this norm. 0 turns clipping off."""
    select_epoch: Literal["Best", "Last"] = "Last"
    """The epoch whose score stands for the trial."""

    rules = (
        *Training.rules,
        Rule(
            "augmentation.policy",
            "an AugSearch finds its own policy",
            "!has(self.augmentation.policy)",
            lambda training: training.augmentation.policy is None,
        ),
        Rule(
            "fineTuning",
            "only a BossStudy has these defaults: give an optimizer and its parameters",
            "!has(self.fineTuning)",
            lambda training: training.fine_tuning is None,
        ),
    )


class AugTrials(Trials):
    per_run: int = Field(default=100, ge=1, le=MAX_PER_RUN)
    """The policies that each run tries. Raising it extends a finished search."""
    initial: Annotated[int, Field(ge=1, le=MAX_PER_RUN)] | None = None
    """How many of them are drawn before the sampler looks at any score. 10 if left out."""

    rules = (
        Rule(
            "initial",
            "must not exceed perRun",
            "!has(self.initial) || self.initial <= self.perRun",
            lambda trials: trials.initial is None or trials.initial <= trials.per_run,
        ),
    )


class AugSampler(Document):
    name: Literal["gp-mcmc", "tpe", "random"] = "gp-mcmc"
    """BO-Aug's Gaussian process, Optuna's tree-structured Parzen estimator, or random search."""


class Confirmation(Document):
    leaders: int = Field(default=3, ge=2, le=10)
    """How many of each run's best policies are trained again."""
    seeds: int = Field(default=3, ge=1, le=MAX_SEEDS)
    """How many times each."""


class Comparison(Document):
    seeds: int = Field(default=3, ge=1, le=MAX_SEEDS)
    """How many networks are trained with each of the three."""


class AugSearchSpec(StudySpec, Recipe):
    editable = StudySpec.editable | {"trials.perRun", "confirmation", "comparison"}
    editable_until_a_success = StudySpec.editable_until_a_success | {"dataset"}

    training: AugTraining = AugTraining()
    """How the network that judges a policy trains."""
    trials: AugTrials = AugTrials()
    """How many trials run, and when a run ends early."""
    runs: int = Field(default=8, ge=1, le=MAX_RUNS)
    """Independent searches. The best policy of each goes into the pooled policy."""
    sub_policies: int = Field(default=3, ge=1, le=5)
    """Pairs of operations in the policy of one run."""
    operations: list[Operation] = Field(default=[], max_length=len(OPERATIONS))
    """The operations to choose from; all 14 if empty."""
    sampler: AugSampler = AugSampler()
    """How policies are chosen."""
    parameters: dict[str, Parameter] = Field(default={}, max_length=32)
    """One `value` each for learningRate (0.1 if left out), momentum (0.9), weightDecay (5e-4)
    and batchSize (128). Adam and AdamW have no momentum, and a rate of 1e-3."""
    confirmation: Confirmation | None = None
    """If given, each run chooses among its leaders by their mean score on fresh seeds."""
    comparison: Comparison | None = None
    """If given, the search ends by training with the final policy, with no policy and with
    TrivialAugment, and scoring each on the test split. Without a test split it reports validation
    scores, which favour the searched policy. A network that diverges is omitted from its mean. The
    comparison runs again if an edit changes the policy."""

    rules = (
        POLICY_SEARCH_RULE,
        *RECIPE_RULES,
        names_rule(),
        *PARAMETER_RULES,
        Rule(
            "dataset.factory",
            "an AugSearch needs the images themselves: give name or uri",
            "!has(self.dataset.factory)",
            lambda spec: spec.dataset.factory is None,
        ),
        Rule(
            "parameters",
            "an AugSearch varies only the policy: give each parameter one value",
            "self.parameters.all(name, [self.parameters[name]].all(p,"
            " has(p.value) && !has(p.when) && !has(p.shapesNetwork)))",
            lambda spec: all(
                p.value is not None and p.when is None and p.shapes_network is None
                for p in spec.parameters.values()
            ),
        ),
        Rule(
            "dataset.selectOn",
            "an AugSearch keeps the test split for its comparison",
            "self.dataset.selectOn != 'Test'",
            lambda spec: spec.dataset.select_on != "Test",
        ),
        Rule(
            "parameters.alpha",
            "an AugSearch has no teacher",
            "!('alpha' in self.parameters)",
            lambda spec: "alpha" not in spec.parameters,
        ),
        Rule(
            "operations",
            "names an operation twice",
            "self.operations.all(a, self.operations.exists_one(b, a == b))",
            lambda spec: len(set(spec.operations)) == len(spec.operations),
        ),
        Rule(
            "trials.initial",
            "the random sampler never looks at a score",
            "self.sampler.name != 'random' || !has(self.trials.initial)",
            lambda spec: spec.sampler.name != "random" or spec.trials.initial is None,
        ),
    )

    @property
    def program(self) -> Program:
        return parse_program(self)

    @property
    def sampled_trials(self) -> int:
        return self.runs * self.trials.per_run

    @property
    def planned_trials(self) -> int:
        planned = self.sampled_trials
        if self.confirmation:
            leaders = min(self.confirmation.leaders, self.trials.per_run)
            planned += self.runs * leaders * self.confirmation.seeds
        return planned + (COMPARED_POLICIES * self.comparison.seeds if self.comparison else 0)


class Leader(BestTrial):
    run: int
    """The run, numbered from 0."""
    trial: int
    """The trial that first tried the policy."""
    score: float
    """That trial's score. As the best of many, it flatters the policy."""
    confirmed_score: float | None = None
    """The policy's mean score on fresh seeds, once confirmation has ended."""


class PooledPolicy(PolicyFile):
    sub_policies: SubPolicies
    """The sub-policies of every run's choice."""


class MeanScore(Document):
    mean: float
    """Over the seeds."""
    standard_error: float | None = None
    """Of that mean, from two seeds on. It leaves out the sampling error of the split itself."""
    seeds: int
    """How many networks gave a score."""


class ComparisonStatus(Document):
    scored_on: Literal["Validation", "Test"]
    """Test if the data has such a split. Validation favours the policy that was chosen on it."""
    searched: MeanScore | None = None
    """With the pooled policy."""
    no_policy: MeanScore | None = None
    """With only the spec's crop, flip and Cutout."""
    trivial_augment: MeanScore | None = None
    """With TrivialAugment, which needs no search."""


class AugSearchStatus(Status):
    stage: AugStage
    """The earliest stage that has not ended, or else the last."""
    planned_trials: int
    """The trials of all stages."""
    best: Leader | None = None
    """The entry of `runs` with the best score."""
    runs: list[Leader] = Field(max_length=MAX_RUNS)
    """The choice of each run so far."""
    policy: PooledPolicy | None = None
    """The result, once every run has chosen."""
    comparison: ComparisonStatus | None = None
    """Whether the search paid off."""


class AugTrialRow(TrialRow):
    run: int | None = None
    confirms: int | None = None
    test_score: float | None = None
    policy: str

    def cells(self) -> dict[str, object]:
        shown = "trial stage run state score testScore attempts seconds policy"
        fields = self.model_dump()
        return {name: fields[name] for name in shown.split()}


AUG_SEARCH = Kind(
    name="AugSearch",
    plural="augsearches",
    description="A search for a data augmentation policy, by Bayesian optimisation.",
    spec=AugSearchSpec,
    status=AugSearchStatus,
    row=AugTrialRow,
    columns=(
        Column("Total", "integer", ".status.plannedTrials"),
        Column("Best", "number", ".status.best.score"),
        Column("Searched", "number", ".status.comparison.searched.mean", wide=True),
        Column("No-Policy", "number", ".status.comparison.noPolicy.mean", wide=True),
        Column("Trivial", "number", ".status.comparison.trivialAugment.mean", wide=True),
    ),
    suffix="_augsearch",
    achievement="found its policy",
)
