"""What a trainer writes: its progress and its result."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from boss_core.api.status import MAX_WARNINGS, StudyWarning
from boss_core.contract.names import WEIGHTS_FILE
from boss_core.documents import Digest, Document

MAX_METRICS = 32

# What is too long is cut, as it is no reason to refuse a trained network.
DeviceName = Annotated[str, AfterValidator(lambda name: name[:128])]
Warnings = Annotated[list[StudyWarning], AfterValidator(lambda given: given[:MAX_WARNINGS])]
Metrics = Annotated[
    dict[Annotated[str, Field(max_length=64)], float], Field(max_length=MAX_METRICS)
]


class Progress(Document):
    version: Literal[1] = 1
    beat: int
    """A heartbeat counter, which must keep growing while the work advances."""
    epoch: int
    """The number of finished epochs."""
    scores: list[float] = []
    """The score after each finished epoch. Pruners need these."""
    device: DeviceName | None = None
    """The device that the work runs on, such as cpu or the GPU's name."""


class Epoch(Document):
    loss: float | None = None
    score: float


class Position(Document):
    """How far a script had trained the network in its checkpoint."""

    epochs: int = Field(ge=0)
    """The epochs trained, rounded up, including those of its student and all earlier ancestors."""
    step: int | None = None
    """The step at which it was scored, if a script that resumes it may score it there again."""


class Baseline(Document):
    """What the engine learns from a baseline: a first trial that is no part of the search."""

    choice: dict[str, Any]
    """What the program has settled for all later trials, in its own terms."""
    margin: float
    """By how much a later trial must beat its score, as chance would explain less."""
    epochs: int
    """What it has cost."""
    epoch_seconds: float
    """An estimate of one epoch of a later trial."""
    fewest_epochs: int = 1
    """The shortest search that could beat it."""


class Timings(Document):
    """The seconds that one attempt spent in each phase."""

    start_up: float = Field(ge=0)
    data: float = Field(ge=0)
    training: float = Field(ge=0)
    evaluation: float = Field(ge=0)
    upload: float = Field(ge=0)


class Scaling(Document):
    """Where an epoch's time goes, from which a budget predicts its time on more nodes."""

    items: int = Field(ge=1)
    """The training items of an epoch."""
    steps_seconds: float = Field(ge=0)
    """The time of its training steps, whose batches several nodes would split."""
    other_seconds: float = Field(ge=0)
    """The rest of its time, such as for scoring."""
    gradient_bytes: int = Field(ge=0)
    """What the nodes would average at each step."""
    gradient_tensors: int = Field(ge=0)
    """The number of tensors in that."""


class Result(Document):
    version: Literal[1] = 1
    assignment: Digest
    """The digest of the bytes of assignment.json."""
    outcome: Literal["Succeeded", "Diverged", "OutOfMemory", "Failed"]
    """How the attempt ended."""
    message: str = Field(default="", max_length=1024)
    """An explanation of the outcome, for the user."""
    score: float | None = None
    """The score of the weights, whatever the outcome. For an export, it is the score on the test
    split, if there is one."""
    score_error: float | None = Field(default=None, ge=0)
    """The standard error of the score, estimated from the size of the split."""
    test_score: float | None = None
    """The score on the test split, if the assignment has scoreTest."""
    weights: Digest | None = None
    """The digest of the checkpoint that the attempt wrote."""
    epochs: list[Epoch] = []
    """The score and the loss of each epoch, for pruners and the report's curves."""
    data: Digest | None = None
    """The digest of data.json, if the assignment was to prepare the data."""
    data_changed: str | None = Field(default=None, max_length=1024)
    """How the source data now differs from the prepared copy."""
    seconds: float = Field(ge=0)
    """The time that the work took, in seconds."""
    timings: Timings | None = None
    device: DeviceName | None = None
    """The device that the work ran on, such as cpu or the GPU's name."""
    warnings: Warnings | None = None
    """Problems that may make the scores misleading."""
    unused_parameters: list[str] | None = None
    """The parameters that the trainer never read. They are not reported as tuned."""
    gpu_bytes_of_others: int | None = Field(default=None, ge=0)
    """The GPU memory that other programs held, in bytes, if they may have caused an OutOfMemory
    outcome."""
    scaling: Scaling | None = None
    """Lets a budget give its last trial more nodes. Only the built-in trainer's is used."""

    @property
    def checkpoint_file(self) -> str | None:
        """The name of the file whose digest is `weights`."""
        return WEIGHTS_FILE

    @property
    def extras(self) -> dict[str, Any]:
        """The fields of a subclass that the trial's outcome keeps."""
        return {}


class DataSummary(Document):
    """What the operator reads of a preparation's data.json."""

    training_images: int | None = Field(default=None, ge=1)
    imbalanced: bool | None = None
    classes: list[str] | None = None
