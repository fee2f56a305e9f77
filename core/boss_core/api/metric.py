"""The part of a spec that says what ranks epochs and trials."""

from typing import Literal

from pydantic import Field

from boss_core.documents import Document
from boss_core.predicates import among, given, require, written
from boss_core.tasks import METRIC_GOALS, TASKS
from boss_core.tasks.base import either

_GOALS = ", ".join(f"{name} ({goal})" for name, goal in METRIC_GOALS.items())

_DEFAULTS = ", ".join(f"{next(iter(task.metrics))} for {task.name}" for task in TASKS)


class Metric(Document):
    name: str = Field(
        default="accuracy",
        min_length=1,
        max_length=63,
        description=f"The name of the metric. The built-in tasks offer {_GOALS}. Defaults to "
        f"the task's own: {_DEFAULTS}. If the largest class has at least four times the images of "
        "the smallest, a BossStudy takes balancedAccuracy in place of accuracy. Your own task, "
        "trainer or script may report any metric, and its default name is accuracy.",
    )
    goal: Literal["Maximize", "Minimize"] | None = None
    """Whether higher or lower scores are better. Set it only for your own task, trainer or
    script."""

    rules = (
        require(
            "name",
            f"must be {either(METRIC_GOALS)}; or a metric of your own, with a goal",
            among("name", *METRIC_GOALS) | given("goal") | ~written("name"),
        ),
    )

    @property
    def maximised(self) -> bool:
        return (self.goal or METRIC_GOALS.get(self.name)) != "Minimize"

    def merit(self, score: float) -> float:
        """Return the score, negated if necessary so that higher is better."""
        return score if self.maximised else -score
