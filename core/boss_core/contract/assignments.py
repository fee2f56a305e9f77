"""What the engine knows of an assignment. Each program has subclasses of its own.

Attempts, snapshots and results name their assignment by the digest of its bytes. So fields keep
their order, and a new one defaults to None, which is not written.
"""

from abc import abstractmethod
from typing import ClassVar, Literal, Self

from boss_core.api.distillation import DistillationLoss
from boss_core.api.export import ExportSettings
from boss_core.api.parameters import ParameterValues
from boss_core.contract.names import INHERITED_FOLDER, MODEL_CARD_FILE
from boss_core.contract.results import Position, Result
from boss_core.documents import Digest, Document


class Artifact(Document):
    key: str
    """The file's key, relative to the study's folder."""
    digest: Digest
    """The SHA-256 digest of the file."""


class Checkpoint(Document):
    trial: int
    """The number of the trial that saved the checkpoint."""
    score: float
    """The checkpoint's score."""
    key: str
    """The file's key, relative to the study's folder."""
    digest: Digest
    """The SHA-256 digest of the file."""
    parameters: ParameterValues | None = None
    """The parameters that it was trained with, if your code may need them to build its network."""
    position: Position | None = None
    """How far the network has been trained. Only a script's checkpoint has this."""

    @property
    def is_inherited(self) -> bool:
        """Whether the checkpoint, its `trial` and its `score` come from an earlier study."""
        return self.key.startswith(f"{INHERITED_FOLDER}/")


class Assignment(Document):
    """assignment.json: one piece of work for a trainer."""

    needs_gpu: ClassVar[bool] = True
    result_type: ClassVar[type[Result]] = Result
    resumes_reliably: ClassVar[bool] = True
    """Whether its snapshots are whole, and a new attempt goes on from the last of them."""

    version: Literal[1] = 1
    trial: int
    """The trial's number."""
    seed: int
    """The seed for the trial's random numbers. Do not split the data by it."""
    parameters: ParameterValues
    """The trial's parameter values."""

    @property
    @abstractmethod
    def title(self) -> str:
        """The name of the work for users, and of its folder in the store."""

    @property
    def inputs(self) -> list[Checkpoint]:
        """The checkpoints that the trainer reads."""
        return []

    @property
    def own_inputs(self) -> list[Checkpoint]:
        """The inputs that trials of this study left."""
        return [checkpoint for checkpoint in self.inputs if not checkpoint.is_inherited]

    @property
    def checkpoint_files(self) -> list[str]:
        """The names under which it may leave a checkpoint in its attempt's folder."""
        return []

    @property
    def needs_a_checkpoint(self) -> bool:
        """Whether a result that names no checkpoint is invalid."""
        return bool(self.checkpoint_files)


class TrainingAssignment(Assignment):
    is_baseline: ClassVar[bool] = False

    student: Checkpoint | None = None
    """The checkpoint to take the initial weights from."""
    teacher: Checkpoint | None = None
    """The checkpoint to distil from."""
    distillation_loss: DistillationLoss | None = None
    """The loss between student and teacher, which has the weight 1 - alpha."""

    @property
    def own_student(self) -> Checkpoint | None:
        """The student, or None if it comes from an earlier study."""
        return None if self.student and self.student.is_inherited else self.student

    @property
    def title(self) -> str:
        return f"trial-{self.trial}"

    @property
    def teachers(self) -> list[Checkpoint]:
        return [self.teacher] if self.teacher else []

    @property
    def inputs(self) -> list[Checkpoint]:
        return [parent for parent in (self.student, *self.teachers) if parent]

    @property
    def has_a_length(self) -> bool:
        """Whether training.epochs says how long it is."""
        return True


class ExportAssignment(Assignment):
    card_file: ClassVar[str] = MODEL_CARD_FILE

    student: Checkpoint | None = None
    teacher: Checkpoint | None = None
    distillation_loss: DistillationLoss | None = None
    winner: Checkpoint
    """If present, export this checkpoint and do not train. The other fields say how it was
    trained."""
    export: ExportSettings | None = None
    """How to export `winner`."""

    @classmethod
    def of(
        cls, trained: TrainingAssignment, winner: Checkpoint, settings: ExportSettings | None
    ) -> Self:
        shared = {name: value for name, value in trained if name in cls.model_fields}
        shared["student"] = trained.own_student
        return cls(**shared, winner=winner, export=settings)

    @property
    def title(self) -> str:
        return "export"

    @property
    def epochs(self) -> int:
        """The epochs for which it trains the winner further."""
        return 0

    @property
    def inputs(self) -> list[Checkpoint]:
        return [self.winner]


class Lineage(Document):
    """How an exported winner was trained."""

    trial: int
    parameters: ParameterValues
    student: int | None = None
    teacher: int | None = None
