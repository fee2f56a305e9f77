"""`boss predict` for a classifier: each image's class and its probability."""

from pathlib import Path

from torch import Tensor

from boss_trainer.tasks.predictor import (
    BatchPredictor,
    Request,
    Row,
    Skipped,
    needs_own_code,
    rounded,
)


class ClassPredictor(BatchPredictor):
    takes_all_classes = True

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if not request.card.classes:
            raise needs_own_code(request)
        self._classes = request.card.classes
        self.columns = "file", "class", "probability", *self.probability_columns

    def row(self, file: Path, outputs: Tensor) -> Row | Skipped:
        probabilities = outputs.double().softmax(0)
        if not probabilities.isfinite().all():
            return Skipped(f"{file} has no class: the model's outputs are not finite.")
        name, highest = self._classes[int(outputs.argmax())], rounded(float(probabilities.max()))
        return str(file), name, highest, *self.probability_cells(probabilities)
