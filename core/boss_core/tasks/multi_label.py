"""Declares MultiLabel, and labels.json: how well its winner finds each label."""

from typing import Annotated, Literal

from pydantic import Field

from boss_core.documents import Document
from boss_core.tasks.base import TaskSpec, without_classes
from boss_core.tasks.classification import MAX_CLASSES, ClassTally

_NAME = "MultiLabel"
LABELS_FILE = "labels.json"

Share = Annotated[float, Field(ge=0, le=1)]


class LabelTally(ClassTally):
    threshold: Share
    """The probability from which the label is predicted."""
    average_precision: Share | None = None
    """It is absent if no image of the split has the label."""


class LabelTallies(Document):
    version: Literal[1] = 1
    split: Literal["validation", "test"]
    items: int = Field(ge=1)
    correct: int = Field(ge=0)
    """The number of images whose labels are all predicted, and no others."""
    labels: list[LabelTally] = Field(min_length=1, max_length=MAX_CLASSES)
    """The labels by ascending average precision, up to 1,000 of them."""


TASK = TaskSpec(
    name=_NAME,
    description="gives each image any number of labels, which it reads from dataset.index",
    metrics={
        "meanAveragePrecision": "Maximize",
        "auc": "Maximize",
        "f1": "Maximize",
        "loss": "Minimize",
    },
    documents={LABELS_FILE: (LabelTallies, "How well the winner finds each label.")},
    rules=without_classes(_NAME),
    fine_tunes=True,
    regularizes=True,
    # A crop may cut off the very thing that a label names.
    unsuited_regularizers=("labelSmoothing", "resizedCrop"),
)
