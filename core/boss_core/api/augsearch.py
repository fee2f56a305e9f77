"""The spec and status of an AugSearch."""

from typing import Annotated, Literal

from pydantic import Field

from boss_core.api.kind import Column, Kind, TrialRow
from boss_core.api.parameters import Parameter
from boss_core.api.policy import OPERATIONS, Operation, SubPolicies
from boss_core.api.spec import WORKERS_RULE, StudySpec, Trials
from boss_core.api.status import BestTrial, PolicyFile, Status
from boss_core.documents import Document, Rule
from boss_core.predicates import among, given, has_key, require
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
    """Whether sgd uses Nesterov momentum."""


class AugSchedule(Schedule):
    interval: Literal["Epoch", "Step"] = "Step"
    """Whether the learning rate is updated once an epoch or at every step."""


class AugTraining(Training):
    """The training settings of an AugSearch, whose defaults are the BO-Aug paper's."""

    epochs: int = Field(default=120, ge=1, le=10_000)
    """The number of epochs in each trial."""
    optimizer: AugOptimizer = AugOptimizer()
    """The optimiser. Set its learning rate, momentum and weight decay in `parameters`."""
    schedule: AugSchedule = AugSchedule()
    """The learning-rate schedule of each trial."""
    max_gradient_norm: Annotated[float, Field(ge=0)] | None = 5
    """Gradients are clipped to this norm, after weight decay has been added. 0 turns clipping
    off."""
    select_epoch: Literal["Best", "Last"] = "Last"
    """Whether a trial's score is that of its best epoch or of its last."""

    rules = (
        *Training.rules,
        require(
            "augmentation.policy",
            "an AugSearch finds its own policy",
            ~given("augmentation.policy"),
        ),
        require(
            "fineTuning",
            "only a BossStudy has these defaults: give an optimizer and its parameters",
            ~given("fineTuning"),
        ),
    )


class AugTrials(Trials):
    per_run: int = Field(default=100, ge=1, le=MAX_PER_RUN)
    """The number of policies that each run tries. Raising it extends a finished search."""
    initial: Annotated[int, Field(ge=1, le=MAX_PER_RUN)] | None = None
    """The number of policies that each run samples before the sampler starts to use scores.
    Defaults to 10."""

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
    """The search algorithm. gp-mcmc is the BO-Aug paper's Gaussian process, tpe is Optuna's
    tree-structured Parzen estimator, and random is random search."""


class Confirmation(Document):
    leaders: int = Field(default=3, ge=2, le=10)
    """The number of best policies from each run that are trained again."""
    seeds: int = Field(default=3, ge=1, le=MAX_SEEDS)
    """The number of new seeds with which each of these policies is trained."""


class Comparison(Document):
    seeds: int = Field(default=3, ge=1, le=MAX_SEEDS)
    """The number of networks that are trained for each option: the final policy, no policy and
    TrivialAugment."""


class AugSearchSpec(StudySpec, Recipe):
    editable = StudySpec.editable | {"trials.perRun", "confirmation", "comparison"}
    editable_until_a_success = StudySpec.editable_until_a_success | {"dataset"}

    training: AugTraining = AugTraining()
    """How each trial trains the network that evaluates its policy."""
    trials: AugTrials = AugTrials()
    """How many trials run, and when a run ends early."""
    runs: int = Field(default=8, ge=1, le=MAX_RUNS)
    """The number of independent searches. Their best policies are pooled into the final policy."""
    sub_policies: int = Field(default=3, ge=1, le=5)
    """The number of sub-policies in each run's policy. A sub-policy is a pair of operations."""
    operations: list[Operation] = Field(default=[], max_length=len(OPERATIONS))
    """The image operations that a policy may use. An empty list allows all 14."""
    sampler: AugSampler = AugSampler()
    """The algorithm that suggests each trial's policy."""
    parameters: dict[str, Parameter] = Field(default={}, max_length=32)
    """The fixed hyperparameters of all trials, each with a single `value`. The defaults are
    learningRate 0.1, momentum 0.9, weightDecay 5e-4 and batchSize 128. Adam and AdamW take no
    momentum, and their learningRate defaults to 1e-3."""
    confirmation: Confirmation | None = None
    """If set, each run trains its best policies again with new seeds, and chooses the one with the
    best mean score."""
    comparison: Comparison | None = None
    """If set, the search ends by training with the final policy, with no policy and with
    TrivialAugment, and scores each on the test split. Without a test split it reports validation
    scores, which favour the searched policy. A network that diverges is left out of its mean. The
    comparison runs again if an edit changes the policy."""

    rules = (
        POLICY_SEARCH_RULE,
        WORKERS_RULE,
        *RECIPE_RULES,
        require(
            "model.candidates", "only a BossStudy chooses its model", ~given("model.candidates")
        ),
        names_rule(),
        *PARAMETER_RULES,
        require(
            "dataset.factory",
            "an AugSearch needs the images themselves: give name or uri",
            ~given("dataset.factory"),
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
        require(
            "dataset.selectOn",
            "an AugSearch keeps the test split for its comparison",
            ~among("dataset.selectOn", "Test"),
        ),
        require(
            "parameters.alpha", "an AugSearch has no teacher", ~has_key("parameters", "alpha")
        ),
        Rule(
            "operations",
            "names an operation twice",
            "self.operations.all(a, self.operations.exists_one(b, a == b))",
            lambda spec: len(set(spec.operations)) == len(spec.operations),
        ),
        require(
            "trials.initial",
            "the random sampler never looks at a score",
            ~(among("sampler.name", "random") & given("trials.initial")),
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
    """The number of the run, counted from 0."""
    trial: int
    """The trial that first tried the policy."""
    score: float
    """The score of that trial. It is optimistic, because it is the best of many."""
    confirmed_score: float | None = None
    """The policy's mean score on fresh seeds, once confirmation has ended."""


class PooledPolicy(PolicyFile):
    sub_policies: SubPolicies
    """The sub-policies of the best policy of every run."""


class MeanScore(Document):
    mean: float
    """The mean score over the seeds."""
    standard_error: float | None = None
    """The standard error of the mean, if there are at least two seeds. It does not include the
    sampling error of the split itself."""
    seeds: int
    """The number of networks that produced a score."""


class ComparisonStatus(Document):
    scored_on: Literal["Validation", "Test"]
    """The split that was scored, which is Test if the data has one. Validation scores favour the
    searched policy, because it was chosen on that split."""
    searched: MeanScore | None = None
    """The score with the pooled policy."""
    no_policy: MeanScore | None = None
    """The score with only the spec's crop, flip and Cutout."""
    trivial_augment: MeanScore | None = None
    """The score with TrivialAugment, a baseline that needs no search."""


class AugSearchStatus(Status):
    stage: AugStage
    """The earliest unfinished stage, or the last stage once all have finished."""
    planned_trials: int
    """The number of trials planned for all stages together."""
    best: Leader | None = None
    """The entry of `runs` with the best score."""
    runs: list[Leader] = Field(max_length=MAX_RUNS)
    """The best policy of each run so far."""
    policy: PooledPolicy | None = None
    """The final policy, which appears once every run has chosen its best."""
    comparison: ComparisonStatus | None = None
    """The scores of the final policy and of two baselines, if spec.comparison is set."""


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
