"""Declares SemiSupervised."""

from boss_core.documents import Rule
from boss_core.tasks import classification
from boss_core.tasks.base import TaskSpec

_NAME = "SemiSupervised"

TASK = TaskSpec(
    name=_NAME,
    description="classifies, and also learns from images that have no label",
    metrics=classification.TASK.metrics,
    outputs_class_logits=True,
    rules=(
        Rule(
            "task",
            f"{_NAME} needs dataset.labeledSamples or dataset.unlabeledUri, and no other task "
            "takes them",
            f"(self.task == '{_NAME}')"
            " == (has(self.dataset.labeledSamples) || has(self.dataset.unlabeledUri))",
            lambda spec: (spec.task == _NAME) == spec.dataset.lacks_labels,
        ),
        Rule(
            "training.labeledShare",
            f"only {_NAME} has unlabelled images",
            f"!has(self.training.labeledShare) || self.task == '{_NAME}'",
            lambda spec: not spec.training.labeled_share or spec.task == _NAME,
        ),
    ),
)
