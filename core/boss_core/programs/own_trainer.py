"""A trainer of the user's own: any command that keeps the trial contract."""

from dataclasses import dataclass
from typing import Any, Self

from boss_core.contract import Assignment
from boss_core.programs import Container, ExportFiles, Fields, Program
from boss_core.programs.recipe.program import RecipeProgram


@dataclass(frozen=True)
class OwnTrainer(RecipeProgram):
    """The user's trainer, which gets the recipe in its assignments and reads it as it likes."""

    command: list[str]

    @classmethod
    def parse(cls, spec: Any) -> Self | None:
        if not (spec.dataset and spec.model and spec.trainer.command):
            return None
        return cls(spec, spec.training, spec.task, spec.dataset, spec.model, spec.trainer.command)

    @property
    def network(self) -> str:
        return f"{super().network} and its own trainer"

    def without_private_fields(self) -> Fields:
        trainer = self.spec.trainer.replace(command=["..."])
        return super().without_private_fields() | {"trainer": trainer}

    def default_fields(self, frozen: Program | None = None) -> Fields:
        return {"training": self.training.replace(fine_tuning=self.training.fine_tuning or None)}

    @property
    def export_files(self) -> ExportFiles:
        return super().export_files._replace(has_card=False)

    def container(self, assignment: Assignment) -> Container:
        return Container(self.spec.trainer.image, self.command)

    @property
    def worker(self) -> list[str]:
        return ["boss_trial.worker", *self.command]

    @property
    def user_command(self) -> list[str]:
        return self.command

    def has_same_splits(self, earlier: Program) -> bool:
        is_same = isinstance(earlier, RecipeProgram) and earlier.dataset == self.dataset
        return is_same and super().has_same_splits(earlier)
