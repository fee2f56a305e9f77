"""`boss predict` for a classifier: each image's class and its probability."""

import math
from pathlib import Path

from torch import Tensor

from boss_trainer.tasks.predictor import BatchPredictor, Request, Row, Skipped, needs_own_code

_DIGITS = 6  # later ones depend on which images share a batch


class ClassPredictor(BatchPredictor):
    columns = "file", "class", "probability"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if not request.card.classes:
            raise needs_own_code(request)
        self._classes = request.card.classes

    def row(self, file: Path, outputs: Tensor) -> Row | Skipped:
        probability = float(outputs.double().softmax(0).max())
        if not math.isfinite(probability):
            return Skipped(f"{file} has no class: the model's outputs are not finite.")
        return str(file), self._classes[int(outputs.argmax())], round(probability, _DIGITS)
