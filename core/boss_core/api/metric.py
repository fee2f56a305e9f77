"""The part of a spec that says what ranks epochs and trials."""

from typing import Literal

from pydantic import Field

from boss_core.documents import Document, Rule

KNOWN_METRICS = ["accuracy", "auc", "loss", "pq", "mpq"]


class Metric(Document):
    name: str = Field(default="accuracy", min_length=1, max_length=63)
    """accuracy and auc, and InstanceSegmentation's pq and mpq, are fractions of 1 and are
    maximised; loss is minimised. Your own task or trainer may have another."""
    goal: Literal["Maximize", "Minimize"] | None = None
    """For a task or a trainer of your own."""

    rules = (
        Rule(
            "name",
            "must be accuracy, auc, loss, pq or mpq; or a metric of your own, with a goal",
            f"self.name in {KNOWN_METRICS} || has(self.goal)",
            lambda metric: metric.name in KNOWN_METRICS or metric.goal is not None,
        ),
    )

    @property
    def maximised(self) -> bool:
        return self.goal == "Maximize" if self.goal else self.name != "loss"

    def merit(self, score: float) -> float:
        """The score, turned so that higher is better."""
        return score if self.maximised else -score
