"""Regression: each image has a number."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from boss_core.tasks.regression import ERRORS_FILE
from boss_trainer.tasks.definition import TaskDefinition
from boss_trainer.tasks.regression import report

if TYPE_CHECKING:
    import torch

    from boss_core.programs.recipe.assignments import Export, Train
    from boss_core.programs.recipe.dataset import Dataset
    from boss_trainer.data.sources.labeling import Labeling
    from boss_trainer.feeds import Feed, Feeds
    from boss_trainer.tasks.base import Task
    from boss_trainer.tasks.predictor import Predictor, Request
    from boss_trainer.tasks.report import ExportedFiles, Section


class RegressionDefinition(TaskDefinition):
    def labeling(self, dataset: Dataset) -> Labeling:
        from boss_trainer.tasks.regression.labeling import Values

        assert dataset.index
        return Values(dataset.index.label)

    def task(self, assignment: Train | Export, feeds: Feeds, device: torch.device) -> Task:
        from boss_trainer.tasks.regression.task import Regression

        assert feeds.output_scale
        return Regression(assignment.metric.name, feeds.output_scale)

    def score_error(self, metric: str, score: float, feed: Feed) -> float | None:
        from boss_trainer.tasks.regression.task import standard_error

        return standard_error(metric, score, len(feed))

    def baseline_score(self, metric: str, feed: Feed) -> float | None:
        from boss_trainer.tasks.regression.task import baseline_score

        return baseline_score(metric, feed.labels())

    def report_files(
        self, network: Callable[[Any], Any], feeds: Feeds, batch_size: int
    ) -> dict[str, bytes]:
        from boss_trainer.tasks.regression.errors import errors

        found = errors(network, feeds, batch_size)
        return {ERRORS_FILE: found.to_bytes()} if found else {}

    def report_section(self, export: ExportedFiles) -> Section | None:
        return report.section(export)

    def predictor(self, request: Request) -> Predictor:
        from boss_trainer.tasks.regression.predictor import ValuePredictor

        return ValuePredictor(request)
