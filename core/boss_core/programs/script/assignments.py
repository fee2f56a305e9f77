"""What the launcher is asked to do with a script, and what it writes."""

from typing import Any, ClassVar, Literal

from boss_core.api.metric import Metric
from boss_core.contract import (
    CHECKPOINT_FOLDER,
    Assignment,
    ExportAssignment,
    Lineage,
    Position,
    Result,
    TrainingAssignment,
)
from boss_core.contract.results import Metrics
from boss_core.documents import Digest, Document
from boss_core.programs.recipe.training import Training
from boss_core.programs.script.spec import CARD_FILE, Script


class ScriptResult(Result):
    """The launcher's result. Other trainers may have fields of their own by these names."""

    checkpoint: str | None = None
    """Which of the assignment's `checkpoint_files` it wrote. `weights` is its digest."""
    metrics: Metrics | None = None
    """The other metrics that the script reported."""
    ignores_student: bool | None = None
    """Whether the command has no {student} and the script did not ask boss_trial for one."""
    position: Position | None = None

    @property
    def checkpoint_file(self) -> str | None:
        return self.checkpoint

    @property
    def extras(self) -> dict[str, Any]:
        return self.model_dump(
            include={"checkpoint", "metrics", "ignores_student", "position"}, by_alias=False
        )


class OfAScript(Assignment):
    """The fields that all of the launcher's assignments have."""

    result_type: ClassVar[type[Result]] = ScriptResult
    resumes_reliably: ClassVar[bool] = False

    script: Script
    metric: Metric
    training: Training

    @property
    def checkpoint_files(self) -> list[str]:
        """The checkpoint's two possible names: as a file, and as a zipped folder."""
        name = f"{CHECKPOINT_FOLDER}/{self.script.checkpoint_name}"
        return [name, f"{name}.zip"]


class TrainScript(TrainingAssignment, OfAScript):
    """Run the user's script once."""

    switches: dict[str, str] | None = None
    """The argument of each parameter that is a switch."""

    @property
    def has_a_length(self) -> bool:
        return self.script.takes_a_length and "epochs" not in self.parameters

    @property
    def length(self) -> int | None:
        """The trial's own epochs, or None if they are a parameter that is not a whole number."""
        epochs = self.parameters.get("epochs", self.training.epochs)
        return epochs if isinstance(epochs, int) else None

    @property
    def needs_a_checkpoint(self) -> bool:
        return bool(self.script.checkpoint)


class ExportScript(ExportAssignment, OfAScript):
    """Copy the winner's checkpoint, and describe it."""

    needs_gpu: ClassVar[bool] = False
    card_file: ClassVar[str] = CARD_FILE


class ScriptCard(Document):
    """winner.json: what the checkpoint of a script is, and how it was trained."""

    version: Literal[1] = 1
    checkpoint: str
    """The name of the checkpoint's file or folder."""
    files: dict[str, Digest]
    """The digest of each of the checkpoint's files, by a path that starts with that name."""
    metric: Metric
    score: float
    lineage: Lineage
