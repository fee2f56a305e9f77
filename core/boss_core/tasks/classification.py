"""Declares Classification, and confusion.json: which classes its winner gets wrong."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from boss_core.documents import Document
from boss_core.tasks.base import TaskSpec

CONFUSION_FILE = "confusion.json"
# These keep the file within MAX_DOCUMENT_BYTES, however many classes there are.
MAX_CLASSES = 1000
MAX_MATRIX_CLASSES = 20
MAX_MISTAKES = 18
MAX_NAME = 64

Count = Annotated[int, Field(ge=0, lt=2**53)]
Name = Annotated[str, Field(max_length=MAX_NAME)]


class ClassTally(Document):
    name: Name
    items: Count
    """The number of items that belong to this class."""
    predicted: Count
    """The number of items that were predicted to be of this class."""
    correct: Count
    """The number of this class's items that were predicted correctly."""

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.correct > min(self.items, self.predicted):
            raise ValueError("correct must exceed neither items nor predicted")
        return self

    @property
    def recall(self) -> float | None:
        return self.correct / self.items if self.items else None

    @property
    def precision(self) -> float | None:
        return self.correct / self.predicted if self.predicted else None


class MatrixRow(Document):
    name: Name
    """The true class."""
    counts: list[Count]
    """The number of this class's items for each predicted class, in the order of the rows."""
    others: Count = 0
    """The number of this class's items whose predicted class has no row."""


class Mistake(Document):
    true: Name
    predicted: Name
    probability: float = Field(ge=0, le=1)
    """The probability that the network gave to the predicted class."""
    item: Count | None = None
    """The item's index in the factory's Dataset, if it comes from one."""
    picture: str | None = Field(
        default=None, pattern=r"^data:image/(png|jpeg);base64,[A-Za-z0-9+/]+=*$"
    )
    """The image, as a data URI. It is absent if the input is not an image."""


class Confusion(Document):
    version: Literal[1] = 1
    split: Literal["validation", "test"]
    items: Annotated[Count, Field(ge=1)]
    correct: Count
    class_count: Count
    classes: list[ClassTally] = Field(min_length=1, max_length=MAX_CLASSES)
    """The counts of every class or, if there are more than 1,000, of those with the lowest
    recall."""
    matrix: list[MatrixRow] = Field(max_length=MAX_MATRIX_CLASSES)
    """The confusion matrix of all classes or, if there are more than 20, of those that are
    confused most often."""
    mistakes: list[Mistake] = Field(max_length=MAX_MISTAKES)
    """The network's most confident mistakes, in descending order of probability."""

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.correct > self.items:
            raise ValueError("correct must not exceed items")
        if any(len(row.counts) != len(self.matrix) for row in self.matrix):
            raise ValueError("the matrix must be square")
        return self


TASK = TaskSpec(
    name="Classification",
    description="gives each image one class",
    metrics={
        "accuracy": "Maximize",
        "balancedAccuracy": "Maximize",
        "f1": "Maximize",
        "auc": "Maximize",
        "loss": "Minimize",
    },
    balanced_metrics=("balancedAccuracy", "f1"),
    documents={
        CONFUSION_FILE: (Confusion, "Which classes the winner gets wrong, for the report.")
    },
    outputs_class_logits=True,
    takes_loss=True,
    fine_tunes=True,
    regularizes=True,
)
