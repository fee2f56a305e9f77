"""model.json: all that is needed to use the exported weights."""

from typing import Literal, Self

from boss_core.api.metric import Metric
from boss_core.api.status import StudyWarning
from boss_core.contract import Lineage
from boss_core.documents import Digest, Document
from boss_core.file_names import without_examples
from boss_core.programs.recipe import Model
from boss_core.redaction import Secrets, without_secrets


class Levels(Document):
    """An image is given these channels and bits, divided by `white` and normalised."""

    channels: Literal[1, 3]
    bits: Literal[8, 16]
    white: int
    """255 for 8 bits. For 16, the least 2**n - 1 that no training pixel exceeds."""
    mean: list[float]
    std: list[float]


class Preprocessing(Levels):
    """An image is resized, given these channels and bits, divided by `white` and normalised.

    A task that works on patches does not resize it, but cuts patches of this size.
    """

    height: int
    width: int


class ModelCard(Document):
    version: Literal[1] = 1
    task: str
    model: Model
    weights: Digest
    onnx: Digest | None = None
    classes: list[str] | None = None
    """In the order of the outputs."""
    input_shape: list[int] | None = None
    """Of one item, as the network takes it: for an image, channels, height and width."""
    preprocessing: Preprocessing | None = None
    """Left out where a factory's data set does its own."""
    metric: Metric
    selected_on: Literal["Validation", "Test"]
    score: float
    test_score: float | None = None
    lineage: Lineage
    warnings: list[StudyWarning] | None = None
    """What may make these scores false."""

    def shareable(self) -> Self:
        """Return it without secrets and without the names of the data's files."""
        card = Secrets.of(self.model, self.lineage, env={}).redact_document(self)
        return card.replace(
            model=self.model.replace(args=without_secrets(self.model.args)),
            warnings=[*map(without_examples, card.warnings or [])] or None,
        )
