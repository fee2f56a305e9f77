"""SemiSupervised: classification in which only some of the images have labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

from boss_trainer.tasks.classification import ClassificationDefinition

if TYPE_CHECKING:
    import torch

    from boss_core.programs.recipe.assignments import Export, Train
    from boss_trainer.feeds import Feeds
    from boss_trainer.tasks.base import Task


class SemiSupervisedDefinition(ClassificationDefinition):
    def task(self, assignment: Train | Export, feeds: Feeds, device: torch.device) -> Task:
        from boss_trainer.tasks.semi_supervised.task import SemiSupervised

        assert feeds.classes
        return SemiSupervised(
            assignment.metric.name,
            len(feeds.classes),
            assignment.training.labeled_share,
            starts_trained=assignment.student is not None,
            balanced=bool(assignment.training.balance_classes),
        )
