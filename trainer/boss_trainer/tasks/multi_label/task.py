"""The loss and the metrics of a network that has a logit for each label."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional

from boss_core.programs.recipe.model_card import OutputScale
from boss_trainer.tasks.head import HeadTask, check_shapes, collected
from boss_trainer.tasks.multi_label.labeling import rarest_labels
from boss_trial.errors import UnscorableError


class MultiLabel(HeadTask):
    def __init__(self, metric: str, scale: OutputScale, device: torch.device) -> None:
        self._metric = metric
        self._offset = torch.tensor(scale.offset, device=device)
        self._thresholds = torch.tensor(scale.thresholds, dtype=torch.double)

    def logits(self, outputs: Tensor) -> Tensor:
        return outputs + self._offset.to(outputs)

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Return the sum over the labels, whose gradient is about that of one cross-entropy."""
        check_shapes(outputs, targets)
        return functional.binary_cross_entropy_with_logits(
            self.logits(outputs), targets.to(outputs), reduction="sum"
        ) / len(outputs)

    def split_loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return self.loss(outputs, targets)

    def distillation_loss(self, outputs: Tensor, teacher_outputs: Tensor) -> Tensor:
        return self.loss(outputs, self.predictions(teacher_outputs))

    def predictions(self, outputs: Tensor) -> Tensor:
        return self.logits(outputs).sigmoid()

    def answers(self, outputs: Tensor) -> Tensor:
        """Return which labels are predicted."""
        return self.predictions(outputs) >= self._thresholds

    def strata(self, targets: Tensor) -> Tensor:
        return torch.from_numpy(rarest_labels(targets.cpu().numpy()))

    def score(self, batches: Iterable[tuple[Tensor, Tensor]]) -> float:
        """Return the mean over the labels that can be scored, or NaN for outputs not finite."""
        outputs, targets = collected(batches)
        check_shapes(outputs, targets)
        if not outputs.isfinite().all():
            return torch.nan
        if self._metric == "loss":
            return self.loss(outputs, targets).item() / targets.shape[1]
        if not (scored := _scored(self._metric, targets)).any():
            raise UnscorableError(
                f"{self._metric} needs a label that some images of the split have, and some lack."
            )
        if self._metric != "f1":
            return by_label(self._metric, outputs[:, scored], targets[:, scored]).mean().item()
        answers = self.answers(outputs)
        return (2 * (answers * targets).sum(0) / (answers + targets).sum(0))[scored].mean().item()


def by_label(metric: str, outputs: Tensor, targets: Tensor) -> Tensor:
    """Return each label's AUC or average precision."""
    from sklearn import metrics  # slow to import

    of_one = metrics.roc_auc_score if metric == "auc" else metrics.average_precision_score
    scores = [float(of_one(*pair)) for pair in zip(targets.T, outputs.T, strict=True)]
    return torch.tensor(scores, dtype=torch.double)


def standard_error(metric: str, score: float, targets: Tensor) -> float | None:
    """Return a rough error: that of a share of each label's images, were they independent."""
    sizes = targets.sum(0)[_scored(metric, targets)]
    if metric == "loss" or not len(sizes):
        return None
    return (max(0, score * (1 - score)) / sizes).sum().sqrt().item() / len(sizes)


def baseline_score(metric: str, targets: Tensor) -> float:
    """Return the score of the best output that is the same for every image."""
    shares = targets.double().mean(0)
    if metric == "loss":
        return functional.binary_cross_entropy(shares, shares).item()
    shares = shares[_scored(metric, targets)]
    if metric == "f1":
        return (2 * shares / (1 + shares)).mean().item()
    return 0.5 if metric == "auc" else shares.mean().item()


def _scored(metric: str, targets: Tensor) -> Tensor:
    """Return the labels that some image has and, for auc, that another lacks."""
    sizes = targets.sum(0)
    return (sizes > 0) & ((sizes < len(targets)) | (metric != "auc"))
