"""Declares Regression, and errors.json: how far its winner is from the true values."""

from typing import Literal

from pydantic import Field

from boss_core.documents import Document
from boss_core.tasks.base import TaskSpec, without_classes

_NAME = "Regression"
ERRORS_FILE = "errors.json"
MAX_POINTS = 1000


class Errors(Document):
    version: Literal[1] = 1
    split: Literal["validation", "test"]
    items: int = Field(ge=1)
    mae: float
    rmse: float
    r2: float | None = None
    """It is absent if all images of the split have one value."""
    bias: float
    """The mean of the predicted value minus the true one."""
    most_within: float
    """The error that 90% of the images do not exceed."""
    points: list[tuple[float, float]] = Field(min_length=1, max_length=MAX_POINTS)
    """The true and the predicted value of up to 1,000 images."""


TASK = TaskSpec(
    name=_NAME,
    description="gives each image a number, which it reads from dataset.index",
    metrics={"mae": "Minimize", "rmse": "Minimize", "r2": "Maximize"},
    documents={ERRORS_FILE: (Errors, "How far the winner is from the true values.")},
    rules=without_classes(_NAME),
    fine_tunes=True,
    regularizes=True,
    # The number may be a size, a count or a brightness, which these would change.
    unsuited_regularizers=("labelSmoothing", "resizedCrop", "colorJitter", "mixup"),
)
