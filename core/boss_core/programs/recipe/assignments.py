"""The assignments of a trainer: to prepare the data, to train, or to export the winner."""

from typing import ClassVar, Literal, Self

from boss_core.api.known_parameters import OF_THE_BACKBONE, REGULARIZERS
from boss_core.api.parameters import ParameterValues
from boss_core.contract import (
    WEIGHTS_FILE,
    Artifact,
    Assignment,
    Checkpoint,
    ExportAssignment,
    TrainingAssignment,
)
from boss_core.documents import Document
from boss_core.programs.recipe import Recipe


class _OptionalParameters(Document):
    """A group of optional parameters that the built-in trainer applies itself."""

    names: ClassVar[list[str]]

    @classmethod
    def among(cls, parameters: ParameterValues) -> Self | None:
        given = {name: parameters[name] for name in cls.names if name in parameters}
        return cls.model_validate(given) if given else None


class Regularizers(_OptionalParameters):
    names = REGULARIZERS

    shift: float = 0
    resized_crop: float = 0
    color_jitter: float = 0
    cutout: float = 0
    label_smoothing: float = 0
    mixup: float = 0


class BackboneSettings(_OptionalParameters):
    names = OF_THE_BACKBONE

    layer_decay: float = 1
    freeze_backbone: float = 0
    freeze_batch_norm: float = 0


class ProbeBudget(Document):
    """The study's whole budget, of which the probes take their share."""

    epochs: int | None = None
    seconds: float | None = None


class Prepare(Assignment, Recipe):
    """Check and decode the data. Only the built-in trainer is asked to."""

    needs_gpu: ClassVar[bool] = False

    prepare: Literal[True] = True
    """If true, check and decode the data, and do not train. Only the built-in trainer gets this
    field."""
    continues: Literal[True] | None = None
    """If true, keep the earlier study's training images out of the validation and test splits."""

    @property
    def title(self) -> str:
        return "data"


class Train(TrainingAssignment, Recipe):
    """Train one network, and score it."""

    data: Artifact | None = None
    """The data.json file that describes the prepared data."""
    score_only: bool | None = None
    """If true, report the score and write no weights."""
    score_test: bool | None = None
    """If true, also score the selected epoch on the test split, if there is one."""
    regularizers: Regularizers | None = None
    """The strength of each regulariser. Only the built-in trainer gets this field."""
    more_teachers: list[Checkpoint] | None = None
    """Further teachers, which are used together with `teacher`. Only the built-in trainer gets
    this field."""
    backbone: BackboneSettings | None = None
    """How the pretrained backbone is fine-tuned. Only the built-in trainer gets this field."""

    @property
    def teachers(self) -> list[Checkpoint]:
        return [*super().teachers, *(self.more_teachers or [])]

    @property
    def checkpoint_files(self) -> list[str]:
        return [] if self.score_only else [WEIGHTS_FILE]


class Refit(Document):
    epochs: int
    regularizers: Regularizers | None = None
    backbone: BackboneSettings | None = None


class Export(ExportAssignment, Recipe):
    """Score the winner on the test split, and write its files."""

    data: Artifact | None = None
    """The data.json file that describes the prepared data."""
    probe: ProbeBudget | None = None
    """If present, the trial fits linear probes, and does not fine-tune. Only the built-in trainer
    gets this field."""
    refit: Refit | None = None
    """How to train `winner` further, on the training and validation splits together. Only the
    built-in trainer gets this field."""

    @property
    def epochs(self) -> int:
        return self.refit.epochs if self.refit else 0

    @property
    def checkpoint_files(self) -> list[str]:
        return [WEIGHTS_FILE]
