"""Classification: each item has one class."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from boss_core.tasks.classification import CONFUSION_FILE
from boss_trainer.tasks.classification import report
from boss_trainer.tasks.definition import TaskDefinition
from boss_trial.errors import MisconfiguredError

if TYPE_CHECKING:
    import torch

    from boss_core.programs.recipe.assignments import Export, Train
    from boss_trainer.feeds import Feed, Feeds
    from boss_trainer.tasks.base import Task
    from boss_trainer.tasks.predictor import Predictor, Request
    from boss_trainer.tasks.report import ExportedFiles, Section


class ClassificationDefinition(TaskDefinition):
    def task(self, assignment: Train | Export, feeds: Feeds, device: torch.device) -> Task:
        from boss_trainer.runtime import factories
        from boss_trainer.tasks.classification.task import Classification

        metric, balanced = assignment.metric.name, bool(assignment.training.balance_classes)
        classes = len(feeds.classes) if feeds.classes else None
        if not (own := assignment.training.loss):
            return Classification(metric, classes, balanced=balanced)
        loss = factories.make_without_weights(
            "training.loss.factory",
            own.factory,
            own.args,
            device,
            parameters=assignment.parameters,
            num_classes=classes,
        )
        if not callable(loss):
            raise MisconfiguredError(
                "training.loss.factory must return a function of two tensors."
            )
        return Classification(metric, classes, loss, balanced=balanced)

    def score_error(self, metric: str, score: float, feed: Feed) -> float | None:
        from boss_trainer.tasks.classification import baselines

        return baselines.standard_error(metric, score, feed)

    def baseline_score(self, metric: str, feed: Feed) -> float | None:
        from boss_trainer.tasks.classification import baselines

        return baselines.baseline_score(metric, feed)

    def report_files(
        self, network: Callable[[Any], Any], feeds: Feeds, batch_size: int
    ) -> dict[str, bytes]:
        from boss_trainer.tasks.classification.confusion import confusion

        found = confusion(network, feeds, batch_size)
        return {CONFUSION_FILE: found.to_bytes()} if found else {}

    def report_section(self, export: ExportedFiles) -> Section | None:
        return report.section(export)

    def predictor(self, request: Request) -> Predictor:
        from boss_trainer.tasks.classification.predictor import ClassPredictor

        return ClassPredictor(request)

    def slow_imports(self, assignment: Train | Export) -> list[str]:
        for_auc = ["sklearn.metrics"] if assignment.metric.name == "auc" else []
        return [*super().slow_imports(assignment), *for_auc]
