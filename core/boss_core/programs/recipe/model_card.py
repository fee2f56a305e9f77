"""model.json: all that is needed to use the exported weights."""

from typing import Literal, Self

from pydantic import PositiveFloat

from boss_core.api.metric import Metric
from boss_core.api.status import StudyWarning
from boss_core.contract import Lineage
from boss_core.documents import Digest, Document
from boss_core.file_names import without_examples
from boss_core.programs.recipe import Model
from boss_core.redaction import Secrets, without_secrets


class Levels(Document):
    """How pixels are converted to these channels and bits, divided by `white` and normalised."""

    channels: Literal[1, 3]
    bits: Literal[8, 16]
    white: int
    """The value by which pixels are divided. It is 255 for 8 bits. For 16 bits, it is the smallest
    2**n - 1 that no training pixel exceeds."""
    mean: list[float]
    std: list[float]


class Preprocessing(Levels):
    """How an image is resized, converted, divided by `white` and normalised for the network.

    A task that works on patches does not resize it, but cuts patches of this size.
    """

    height: int
    width: int


class OutputScale(Document):
    """The network's outputs are multiplied by `scale`, and `offset` is added.

    `exported.load` and the ONNX file do this themselves.
    """

    offset: list[float]
    scale: float = 1
    thresholds: list[float] | None = None
    """The probability from which each label is predicted, if an image may have several."""


class ModelCard(Document):
    version: Literal[1] = 1
    task: str
    model: Model
    weights: Digest
    onnx: Digest | None = None
    classes: list[str] | None = None
    """The name of each of the network's outputs: a class, a label or a measurement."""
    input_shape: list[int] | None = None
    """The shape of one input to the network. For an image, it is channels, height and width."""
    preprocessing: Preprocessing | None = None
    """How to turn an image into an input. It is absent if a factory's data set does its own
    preprocessing."""
    temperature: PositiveFloat | None = None
    """What the network's outputs are divided by, before any `outputScale`, to calibrate its
    probabilities. `exported.load` and the ONNX file do this themselves."""
    output_scale: OutputScale | None = None
    metric: Metric
    selected_on: Literal["Validation", "Test"]
    score: float
    """The score that the winning trial had, before it was refitted or calibrated."""
    test_score: float | None = None
    """The score of the exported model on the test split."""
    trained_on_validation: bool | None = None
    """Whether the exported model has learnt the validation split too, after that had chosen it."""
    lineage: Lineage
    warnings: list[StudyWarning] | None = None
    """Problems that may make these scores misleading."""

    def shareable(self) -> Self:
        """Return a copy without secrets and without the names of the data's files."""
        card = Secrets.of(self.model, self.lineage, env={}).redact_document(self)
        return card.replace(
            model=self.model.replace(args=without_secrets(self.model.args), heads=None),
            warnings=[*map(without_examples, card.warnings or [])] or None,
        )
