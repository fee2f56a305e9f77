"""Declares SemiSupervised."""

from boss_core.predicates import among, exactly_one, given, require
from boss_core.tasks import classification
from boss_core.tasks.base import TaskSpec

_NAME = "SemiSupervised"

TASK = TaskSpec(
    name=_NAME,
    description="classifies, and also learns from images that have no label",
    metrics=classification.TASK.metrics,
    balanced_metrics=classification.TASK.balanced_metrics,
    outputs_class_logits=True,
    rules=(
        require(
            "task",
            f"{_NAME} needs dataset.labeledSamples or dataset.unlabeledUri, and no other task "
            "takes them",
            exactly_one(
                ~among("task", _NAME), given("dataset.labeledSamples", "dataset.unlabeledUri")
            ),
        ),
        require(
            "training.labeledShare",
            f"only {_NAME} has unlabelled images",
            among("task", _NAME) | ~given("training.labeledShare"),
        ),
    ),
)
