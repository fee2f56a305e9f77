"""`boss predict` for MultiLabel: each image's labels, the most probable first."""

from pathlib import Path

from torch import Tensor

from boss_trainer.tasks.predictor import BatchPredictor, Request, Row, Skipped


class LabelPredictor(BatchPredictor):
    takes_all_classes = True

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        card = request.card
        assert card.classes
        assert card.output_scale
        self._names, self._thresholds = card.classes, card.output_scale.thresholds or []
        self.columns = "file", "labels", *self.probability_columns

    def row(self, file: Path, outputs: Tensor) -> Row | Skipped:
        if not outputs.isfinite().all():
            return Skipped(f"{file} has no labels: the model's outputs are not finite.")
        probabilities = outputs.double().sigmoid()
        labels = zip(probabilities.tolist(), self._thresholds, self._names, strict=True)
        found = [name for own, threshold, name in sorted(labels, reverse=True) if own >= threshold]
        return str(file), "|".join(found), *self.probability_cells(probabilities)
