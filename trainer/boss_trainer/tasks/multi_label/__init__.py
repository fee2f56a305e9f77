"""MultiLabel: each image has any number of labels."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boss_core.tasks.multi_label import LABELS_FILE, LabelTallies
from boss_trainer.tasks.definition import TaskDefinition
from boss_trainer.tasks.report import ExportedFiles, Section

if TYPE_CHECKING:
    import torch

    from boss_core.programs.recipe.assignments import Export, Train
    from boss_core.programs.recipe.dataset import Dataset
    from boss_trainer.data.sources.labeling import Labeling
    from boss_trainer.feeds import Feed, Feeds
    from boss_trainer.tasks.base import Task
    from boss_trainer.tasks.predictor import Predictor, Request


class MultiLabelDefinition(TaskDefinition):
    def labeling(self, dataset: Dataset) -> Labeling:
        from boss_trainer.tasks.multi_label.labeling import Tags

        return Tags()

    def task(self, assignment: Train | Export, feeds: Feeds, device: torch.device) -> Task:
        from boss_trainer.tasks.multi_label.task import MultiLabel

        assert feeds.output_scale
        return MultiLabel(assignment.metric.name, feeds.output_scale, device)

    def score_error(self, metric: str, score: float, feed: Feed) -> float | None:
        from boss_trainer.tasks.multi_label.task import standard_error

        return standard_error(metric, score, feed.labels())

    def baseline_score(self, metric: str, feed: Feed) -> float | None:
        from boss_trainer.tasks.multi_label.task import baseline_score

        return baseline_score(metric, feed.labels())

    def report_files(
        self, network: Callable[[Any], Any], feeds: Feeds, batch_size: int
    ) -> dict[str, bytes]:
        from boss_trainer.tasks.multi_label.tallies import tallies

        found = tallies(network, feeds, batch_size)
        return {LABELS_FILE: found.to_bytes()} if found else {}

    def report_section(self, export: ExportedFiles) -> Section | None:
        found = export.read(LABELS_FILE, LabelTallies)
        return Section(Path(__file__).with_name("report.html"), found) if found else None

    def predictor(self, request: Request) -> Predictor:
        from boss_trainer.tasks.multi_label.predictor import LabelPredictor

        return LabelPredictor(request)

    def slow_imports(self, assignment: Train | Export) -> list[str]:
        return [*super().slow_imports(assignment), "sklearn.metrics"]
