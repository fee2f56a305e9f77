"""A Task of the user's own, which spec.task names as MODULE:CLASS."""

from __future__ import annotations

from typing import TYPE_CHECKING

from boss_trainer.tasks.base import Task
from boss_trainer.tasks.definition import TaskDefinition
from boss_trial.errors import MisconfiguredError

if TYPE_CHECKING:
    import torch

    from boss_core.contract import Export, Train


class CustomDefinition(TaskDefinition):
    targets_are_classes = False

    def task(self, assignment: Train | Export, classes: int | None, device: torch.device) -> Task:
        from boss_trainer.runtime import factories

        task = factories.make_without_weights(
            "task",
            assignment.task,
            None,
            device,
            parameters=assignment.parameters,
            num_classes=classes,
            metric=assignment.metric.name,
        )
        if not isinstance(task, Task):
            raise MisconfiguredError(f"task: {assignment.task} is no boss_trainer.tasks.Task.")
        return task
