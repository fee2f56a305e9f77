"""What the built-in trainer and a trainer of the user's own share: both are given the recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from boss_core.api.distillation import DistillationLoss
from boss_core.api.export import ExportSettings
from boss_core.api.known_parameters import OF_THE_OPTIMIZER
from boss_core.api.parameters import ParameterValues
from boss_core.contract import (
    MODEL_CARD_FILE,
    WEIGHTS_FILE,
    Artifact,
    Checkpoint,
    TrainingAssignment,
)
from boss_core.programs import AssignmentT, ExportFiles, Fields, Program, References
from boss_core.programs.recipe import Model
from boss_core.programs.recipe.assignments import Export, Train
from boss_core.programs.recipe.dataset import Dataset

_TRAINING_DIGITS = 1500  # about as many as their usual splits leave


@dataclass(frozen=True)
class RecipeProgram(Program):
    task: str
    dataset: Dataset
    model: Model

    noun = "trainer"
    revision_fields = frozenset({"dataset"})

    @property
    def recipe(self) -> dict[str, Any]:
        """The fields of a `Recipe`, which every assignment repeats."""
        own = {"task": self.task, "dataset": self.dataset, "model": self.model}
        return own | {"metric": self.spec.metric, "training": self.training}

    @property
    def network(self) -> str:
        if self.model.is_open:
            return f"the candidates {', '.join(self.model.candidates or ['of the trainer'])}"
        name = self.model.factory or str(self.model.name).partition(".")[0]
        return f"the model {name}" + (" of its own choice" if self.model.input_size else "")

    @property
    def description(self) -> str:
        data = self.dataset.name or self.dataset.factory or self.dataset.uri
        network = self.model.title if self.model.name else self.model.factory
        return f"{network or 'a pretrained network'} on {data}"

    @property
    def selected_on(self) -> Literal["Validation", "Test"]:
        return self.dataset.select_on

    @property
    def optimizers(self) -> list[str]:
        """The optimisers that a trial may train with."""
        return [self.training.optimizer.name]

    def with_locations(self, locate: Callable[[str], str]) -> Fields:
        weights = self.model.weights
        model = self.model.replace(weights=weights and weights.replace(uri=locate(weights.uri)))
        return {"dataset": self.dataset.with_locations(locate)} | self._as_fields(model)

    def _as_fields(self, model: Model) -> Fields:
        """Return the field of the model, unless the manifest leaves it out."""
        return {} if model == Model() else {"model": model}

    def without_private_fields(self) -> Fields:
        return {"dataset": self.dataset.replace(args=None)}

    def assign_trial(self, trial: int, seed: int, parameters: ParameterValues) -> Train:
        return Train(**self.recipe, trial=trial, seed=seed, parameters=parameters)

    def assign_parents(
        self,
        assignment: AssignmentT,
        student: Checkpoint | None,
        teachers: Sequence[Checkpoint],
        loss: DistillationLoss,
    ) -> AssignmentT:
        # Taps that the user named go to warm-up trials too, which check them.
        return assignment.replace(
            student=student,
            teacher=teachers[0] if teachers else None,
            more_teachers=[*teachers[1:]] or None,
            distillation_loss=loss if teachers or loss.taps else None,
        )

    def assign_export(
        self, trained: TrainingAssignment, winner: Checkpoint, settings: ExportSettings | None
    ) -> Export:
        return Export.of(trained, winner, settings)

    @property
    def training_images(self) -> int | None:
        is_digits = self.dataset.name == "digits"
        return self.dataset.train_samples or (_TRAINING_DIGITS if is_digits else None)

    def update(self, assignment: AssignmentT, data: Artifact | None) -> AssignmentT:
        # The model cannot be edited, but its weights may have moved.
        edited = {"dataset": self.dataset, "model": self.model, "metric": self.spec.metric}
        return assignment.replace(**edited, data=data)

    def outdates(self, assignment: Any) -> bool:
        theirs = assignment.dataset, assignment.model.weights, assignment.metric
        return theirs != (self.dataset, self.model.weights, self.spec.metric)

    @property
    def export_files(self) -> ExportFiles:
        return ExportFiles(WEIGHTS_FILE, MODEL_CARD_FILE)

    @property
    def references(self) -> References:
        dataset, loss = self.dataset, self.training.loss
        names = self.model.factory, dataset.factory, loss and loss.factory, self.task
        index = dataset.uri and dataset.index and f"{dataset.uri}/{dataset.index.path}"
        uris = {"uri": dataset.uri, "unlabeledUri": dataset.unlabeled_uri, "index": index}
        return References(
            modules=[name.partition(":")[0] for name in names if name and ":" in name],
            arguments=[owner.args for owner in (self.model, dataset, loss) if owner],
            data={f"dataset.{field}": uri for field, uri in uris.items() if uri},
        )

    def inherited_parameters(self, best: TrainingAssignment) -> ParameterValues:
        assert isinstance(best, Train)
        if best.training.optimizer.name in self.optimizers:
            return best.parameters
        return {n: value for n, value in best.parameters.items() if n not in OF_THE_OPTIMIZER}

    def has_same_splits(self, earlier: Program) -> bool:
        # The digits never change, and `settle_splits` compares the built-in trainer's splits.
        theirs = earlier.dataset.name if isinstance(earlier, RecipeProgram) else None
        return self.dataset.name == theirs == "digits"
