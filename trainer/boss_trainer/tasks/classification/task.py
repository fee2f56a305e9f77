"""The loss and the metrics of a network that gives each item one class."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from boss_trainer.tasks.head import HeadTask
from boss_trial.errors import MisconfiguredError, UnscorableError


class Classification(HeadTask):
    def __init__(
        self,
        metric: str,
        classes: int | None = None,
        criterion: Callable[[Tensor, Tensor], Tensor] = functional.cross_entropy,
        *,
        balanced: bool = False,
    ) -> None:
        self._metric = metric
        self._classes = classes
        self._criterion = criterion
        self._balanced = balanced

    def loss(self, outputs: Tensor, targets: Any) -> Tensor:
        return self._criterion(outputs, targets)

    def split_loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        sizes = targets.bincount(minlength=outputs.shape[1]).clamp(min=1).to(outputs)
        return functional.cross_entropy(outputs, targets, 1 / sizes if self._balanced else None)

    def predictions(self, outputs: Tensor) -> Tensor:
        return outputs.softmax(1)

    def strata(self, targets: Tensor) -> Tensor:
        return targets

    def score(self, batches: Iterable[tuple[Tensor, Tensor]]) -> float:
        """Return the metric, or NaN if the outputs are not finite."""
        logits, labels = (torch.cat(part) for part in zip(*batches, strict=True))
        if logits.ndim != 2 or logits.shape[1] < 2 or labels.shape != logits.shape[:1]:
            raise MisconfiguredError(
                "Classification needs a logit for each of two or more classes and one label for "
                f"each item, and got outputs shaped {list(logits.shape)} and labels shaped "
                f"{list(labels.shape)}. For anything else, name a Task of your own in spec.task."
            )
        if self._classes not in (None, logits.shape[1]):
            raise MisconfiguredError(
                f"The model has {logits.shape[1]} outputs, and the data {self._classes} classes. "
                "Name num_classes in the factory's signature, or in model.args."
            )
        if not logits.isfinite().all():
            return torch.nan
        if self._metric == "loss":  # not the criterion, which may differ from trial to trial
            return functional.cross_entropy(logits, labels).item()
        if self._metric == "auc":
            return _auc(logits.cpu().double(), labels.cpu())
        if self._metric == "accuracy":
            return (logits.argmax(1) == labels).sum().item() / len(labels)
        return _mean_of_classes(self._metric, logits.argmax(1).cpu(), labels.cpu().long())


def _mean_of_classes(metric: str, answers: Tensor, labels: Tensor) -> float:
    """Return the mean recall of the classes that occur, or the F1 of those and the predicted."""
    count = int(max(answers.max(), labels.max())) + 1
    correct, items, predicted = (
        one.bincount(minlength=count).double()
        for one in (labels[answers == labels], labels, answers)
    )
    each = 2 * correct / (items + predicted) if metric == "f1" else correct / items
    return each.nanmean().item()


def _auc(logits: Tensor, labels: Tensor) -> float:
    """Return the mean one-against-rest AUC of the classes that occur."""
    from sklearn.metrics import roc_auc_score  # slow to import

    present = labels.unique().tolist()
    if len(present) < 2:
        raise UnscorableError("auc needs two classes in the split that it scores, and found one.")

    def log_odds(label: int) -> Tensor:
        """Return a class's log odds, as probabilities would round to 1 and tie."""
        return logits[:, label] - logits[:, torch.arange(logits.shape[1]) != label].logsumexp(1)

    return sum(float(roc_auc_score(labels == c, log_odds(c))) for c in present) / len(present)
