"""The built-in tasks, by the name in spec.task."""

from typing import TYPE_CHECKING

from boss_trainer.tasks import (
    classification,
    custom,
    multi_label,
    regression,
    segmentation,
    semi_supervised,
)
from boss_trainer.tasks.definition import TaskDefinition

if TYPE_CHECKING:
    from boss_trainer.models import Families

_BUILT_IN: dict[str, TaskDefinition] = {
    "Classification": classification.ClassificationDefinition(),
    "InstanceSegmentation": segmentation.SegmentationDefinition(),
    "MultiLabel": multi_label.MultiLabelDefinition(),
    "Regression": regression.RegressionDefinition(),
    "SemiSupervised": semi_supervised.SemiSupervisedDefinition(),
}


def definition_of(task: str) -> TaskDefinition:
    return _BUILT_IN.get(task) or custom.CustomDefinition()


def all_networks() -> "Families":
    """Return every task's networks, as the user's own trainer may pair any task with any."""
    return {name: one for task in _BUILT_IN.values() for name, one in task.networks().items()}
