"""A Task of the user's own, which spec.task names as MODULE:CLASS."""

from __future__ import annotations

from typing import TYPE_CHECKING

from boss_trainer.tasks.base import Task
from boss_trainer.tasks.classification import report
from boss_trainer.tasks.definition import TaskDefinition
from boss_trial.errors import MisconfiguredError

if TYPE_CHECKING:
    import torch

    from boss_core.programs.recipe.assignments import Export, Train
    from boss_trainer.feeds import Feeds
    from boss_trainer.tasks.predictor import Predictor, Request
    from boss_trainer.tasks.report import ExportedFiles, Section


class CustomDefinition(TaskDefinition):
    targets_are_classes = False

    def task(self, assignment: Train | Export, feeds: Feeds, device: torch.device) -> Task:
        from boss_trainer.runtime import factories

        task = factories.make_without_weights(
            "task",
            assignment.task,
            None,
            device,
            parameters=assignment.parameters,
            num_classes=len(feeds.classes) if feeds.classes else None,
            metric=assignment.metric.name,
        )
        if not isinstance(task, Task):
            raise MisconfiguredError(f"task: {assignment.task} is no boss_trainer.tasks.Task.")
        return task

    def report_section(self, export: ExportedFiles) -> Section | None:
        """Show a confusion.json, which the contract lets a trainer write for any task."""
        return report.section(export._replace(expects_report_files=False))

    def predictor(self, request: Request) -> Predictor:
        raise MisconfiguredError(
            f"{request.folder} is of the task {request.card.task}, whose outputs only your code "
            "can read. Load it in Python, with boss_trainer.exported.load."
        )
