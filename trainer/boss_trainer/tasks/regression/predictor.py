"""`boss predict` for Regression: each image's value, in the unit of the index."""

import math
from pathlib import Path

from torch import Tensor

from boss_trainer.tasks.predictor import BatchPredictor, Row, Skipped

_DIGITS = 5  # of the targets' deviation; later ones depend on which images share a batch


class ValuePredictor(BatchPredictor):
    columns = "file", "value"

    def row(self, file: Path, outputs: Tensor) -> Row | Skipped:
        if not math.isfinite(value := float(outputs)):
            return Skipped(f"{file} has no value: the model's output is not finite.")
        scale = self._request.card.output_scale
        assert scale
        return str(file), round(value, _DIGITS - math.ceil(math.log10(scale.scale)))
