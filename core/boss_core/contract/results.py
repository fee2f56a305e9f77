"""What a trainer writes: its progress, and at last its result."""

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
    """Grows for as long as the work advances."""
    epoch: int
    """Epochs finished."""
    scores: list[float] = []
    """The score after each of them. Pruners need these."""
    device: DeviceName | None = None
    """What the work runs on, such as cpu or the GPU's name."""


class Epoch(Document):
    loss: float | None = None
    score: float


class Position(Document):
    """How far a script had trained the network in its checkpoint."""

    epochs: int = Field(ge=0)
    """Rounded up, and with those of its student and all earlier ones."""
    step: int | None = None
    """The step at which it was scored, if a script that resumes it may score it there again."""


class Timings(Document):
    """Seconds of one attempt."""

    start_up: float = Field(ge=0)
    data: float = Field(ge=0)
    training: float = Field(ge=0)
    evaluation: float = Field(ge=0)
    upload: float = Field(ge=0)


class Result(Document):
    version: Literal[1] = 1
    assignment: Digest
    """The digest of the bytes of assignment.json."""
    outcome: Literal["Succeeded", "Diverged", "OutOfMemory", "Failed"]
    message: str = Field(default="", max_length=1024)
    score: float | None = None
    """That of the weights, whatever the outcome. For an export: on the test split, if any."""
    score_error: float | None = Field(default=None, ge=0)
    """The standard error of the score, from the size of the split."""
    test_score: float | None = None
    """For an assignment with scoreTest."""
    weights: Digest | None = None
    epochs: list[Epoch] = []
    data: Digest | None = None
    """For a preparation: the digest of data.json."""
    data_changed: str | None = Field(default=None, max_length=1024)
    """How the data now differs from what was prepared."""
    seconds: float = Field(ge=0)
    timings: Timings | None = None
    device: DeviceName | None = None
    """What the work ran on, such as cpu or the GPU's name."""
    warnings: Warnings | None = None
    """What may make the scores false."""
    unused_parameters: list[str] | None = None
    """The parameters that nothing read. They are not reported as tuned."""
    gpu_bytes_of_others: int | None = Field(default=None, ge=0)
    """With OutOfMemory: the GPU memory that other programs held, if they may be to blame."""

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
    classes: list[str] | None = None
