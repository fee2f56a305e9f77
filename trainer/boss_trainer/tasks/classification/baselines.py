"""What to compare a score with: its standard error, and the score of a constant output."""

import math

import torch

from boss_trainer.feeds import Feed
from boss_trial.errors import MisconfiguredError

_BATCH_SIZE = 32


def standard_error(metric: str, score: float, feed: Feed) -> float | None:
    """Return the standard error, where it follows from the score and the labels alone."""
    if metric == "accuracy":
        return math.sqrt(score * (1 - score) / len(feed))
    if metric == "loss" or len(sizes := _class_sizes(feed)) < 2:
        return None
    if metric != "auc":  # as if each class had the mean score, which overstates the error
        return math.sqrt(score * (1 - score) * sum(1 / size for size in sizes)) / len(sizes)
    if len(sizes) == 2:
        return _hanley_mcneil(score, *sizes)
    # The score is a mean over the classes, whose errors are taken to be independent.
    return math.hypot(*(_hanley_mcneil(score, sum(sizes) - n, n) for n in sizes)) / len(sizes)


def baseline_score(metric: str, feed: Feed) -> float:
    """Return the score of the best output that is the same for every item."""
    if metric == "auc":
        return 0.5
    shares = [size / len(feed) for size in _class_sizes(feed) or _counted_class_sizes(feed)]
    return {
        "accuracy": max(shares),
        "balancedAccuracy": 1 / len(shares),
        "f1": 2 * max(shares) / (1 + max(shares)) / len(shares),
        "loss": -sum(p * math.log(p) for p in shares),
    }[metric]


def _class_sizes(feed: Feed) -> list[int]:
    try:
        return _counts(feed.labels())
    except MisconfiguredError:  # a factory's Dataset need not have `targets`
        return []


def _counted_class_sizes(feed: Feed) -> list[int]:
    batches = feed.batches(torch.arange(len(feed)).split(_BATCH_SIZE))
    return _counts(torch.cat([labels for _, labels in batches]))


def _counts(labels: torch.Tensor) -> list[int]:
    return list(labels.unique(return_counts=True)[1].tolist())


def _hanley_mcneil(auc: float, negatives: int, positives: int) -> float:
    two_positives, two_negatives = auc / (2 - auc), 2 * auc**2 / (1 + auc)
    variance = (
        auc * (1 - auc)
        + (positives - 1) * (two_positives - auc**2)
        + (negatives - 1) * (two_negatives - auc**2)
    )
    return math.sqrt(max(variance, 0) / (positives * negatives))
