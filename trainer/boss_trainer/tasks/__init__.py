"""One folder for each task, with a `TaskDefinition` that `registry` lists."""

from boss_trainer.tasks.base import Task

__all__ = ["Task"]
