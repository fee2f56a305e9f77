"""The built-in tasks, by the name in spec.task."""

from typing import TYPE_CHECKING

from boss_trainer.tasks import classification, custom, segmentation, semi_supervised
from boss_trainer.tasks.definition import TaskDefinition

if TYPE_CHECKING:
    from boss_trainer.models import Families

_BUILT_IN: dict[str, TaskDefinition] = {
    "Classification": classification.ClassificationDefinition(),
    "InstanceSegmentation": segmentation.SegmentationDefinition(),
    "SemiSupervised": semi_supervised.SemiSupervisedDefinition(),
}


def definition_of(task: str) -> TaskDefinition:
    return _BUILT_IN.get(task) or custom.CustomDefinition()


def all_networks() -> "Families":
    """For a model card, in which a trainer of the user's own may pair any task and network."""
    return {name: one for task in _BUILT_IN.values() for name, one in task.networks().items()}
