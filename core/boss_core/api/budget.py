"""The part of a spec that gives a study a compute budget."""

from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field

from boss_core.documents import Document, Rule
from boss_core.predicates import exactly_one, given, require

TEACHER_COST = Fraction(1, 3)  # one pass forward, beside the student's one forward and two back

BudgetUnit = Literal["epochs", "gpuHours"]


def unit_name(unit: BudgetUnit, amount: float) -> str:
    """Return the words that follow this amount of the unit."""
    return {"epochs": "epoch", "gpuHours": "GPU hour"}[unit] + "s" * (amount != 1)


def cost_in_epochs(epochs: int, teachers: int) -> Fraction:
    return epochs * (1 + teachers * TEACHER_COST)


class Budget(Document):
    epochs: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    """The total number of epochs for all trials. Each teacher adds a third to the cost of an
    epoch."""
    gpu_hours: Annotated[float, Field(gt=0, le=1_000_000)] | None = None
    """The total GPU hours: the time for which GPUs are held, multiplied by their number. Without
    GPUs, each trial or worker counts as one GPU."""

    rules = (
        require(
            "epochs",
            "give either epochs or gpuHours",
            exactly_one(given("epochs"), given("gpuHours")),
        ),
    )

    @property
    def unit(self) -> BudgetUnit:
        return "epochs" if self.epochs else "gpuHours"

    @property
    def amount(self) -> float:
        return self.epochs or self.gpu_hours or 0


class Spending(Document):
    unit: BudgetUnit
    """The unit of spent and left, which is that of spec.budget."""
    spent: float
    """The amount that trials have used. In epochs, a running trial counts at its full length."""
    left: float
    """The amount that remains of the budget."""

    @property
    def whole(self) -> str:
        return f"{self.spent + self.left:g} {unit_name(self.unit, self.spent + self.left)}"

    def described(self, active_trials: int = 0) -> str:
        spent = "spent or reserved" if active_trials and self.unit == "epochs" else "spent"
        return f"{self.spent:g} {unit_name(self.unit, self.spent)} {spent}, {self.left:g} left"


_MIN_TRIALS_IN_HOURS = 5

# For a spec that may have a `budget`.
BUDGET_RULES = tuple(
    rule.unless("!has(self.budget)", lambda spec: not spec.budget)
    for rule in (
        require(
            "trials.warmup",
            "a budget decides how many trials start from scratch: leave it out",
            ~given("trials.warmup"),
        ),
        Rule(
            "trials.total",
            f"a budget in hours needs {_MIN_TRIALS_IN_HOURS} trials or more, to measure how long "
            "a trial takes",
            "!has(self.budget.gpuHours) || !has(self.trials.total)"
            f" || self.trials.total >= {_MIN_TRIALS_IN_HOURS}",
            lambda spec: not spec.budget.gpu_hours or spec.trials.total >= _MIN_TRIALS_IN_HOURS,
        ),
        require(
            "pruner", "a budget decides how long each trial is: leave it out", ~given("pruner")
        ),
        Rule(
            "distillation",
            "a budget takes only the student Pool, the teachers Pool and None, and the startup "
            "NearStudent",
            "[self.distillation].all(d, d.student == 'Pool' && d.teacher in ['Pool', 'None']"
            " && (!has(d.startup) || d.startup == 'NearStudent'))",
            lambda spec: (
                spec.distillation.student == "Pool"
                and spec.distillation.teacher in ("Pool", "None")
                and spec.distillation.unless_given(startup="NearStudent").startup == "NearStudent"
            ),
        ),
        Rule(
            "training.schedule.milestones",
            "are rescaled from training.epochs to each trial's length, so give that too",
            "!has(self.training.schedule) || !has(self.training.schedule.milestones)"
            " || has(self.training.epochs)",
            lambda spec: (
                spec.training.schedule.milestones is None
                or "epochs" in spec.training.model_fields_set
            ),
        ),
    )
)
