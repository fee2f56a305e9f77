"""Counts the winner's predictions by class, and finds its most confident mistakes."""

import heapq
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from boss_core.tasks.classification import (
    MAX_CLASSES,
    MAX_MATRIX_CLASSES,
    MAX_MISTAKES,
    MAX_NAME,
    ClassTally,
    Confusion,
    MatrixRow,
    Mistake,
)
from boss_trainer.feeds import Feed, Feeds
from boss_trainer.feeds.datasets import DatasetFeed
from boss_trainer.tasks.classification import pictures

_log = logging.getLogger(__name__)

Pairs = Counter[tuple[int, int]]  # items by true and predicted class


class _Error(NamedTuple):
    log_odds: float
    place: int
    true: int
    predicted: int
    image: Tensor | None


@torch.no_grad()
def confusion(network: Callable[[Any], Tensor], feeds: Feeds, batch_size: int) -> Confusion | None:
    """Count predictions on the test split, or else the validation split. None if it cannot."""
    test = feeds.test()
    feed = test or feeds.validation()
    pairs: Pairs = Counter()
    surest: list[_Error] = []
    batches = feed.batches(torch.arange(len(feed)).split(batch_size))
    for number, (inputs, targets) in enumerate(batches):
        # A copy, as a network may change its inputs in place.
        images = inputs.clone() if pictures.are_images(inputs) else None
        logits, labels = network(inputs).cpu().double(), targets.cpu().long()
        if not (logits.isfinite().all() and 0 <= labels.min() <= labels.max() < logits.shape[1]):
            _log.warning(
                "No confusion matrix: an output is not finite, or a label is not a valid class."
            )
            return None
        pairs.update(zip(labels.tolist(), logits.argmax(1).tolist(), strict=True))
        found = _errors(logits, labels, images, first=number * batch_size)
        surest = heapq.nlargest(MAX_MISTAKES, [*surest, *found], key=lambda one: one.log_odds)
    names = [short_name(name) for name in feeds.classes or map(str, range(logits.shape[1]))]
    return Confusion(
        split="test" if test else "validation",
        items=len(feed),
        correct=sum(pairs[label, label] for label in range(len(names))),
        class_count=len(names),
        classes=_tallies(pairs, names),
        matrix=_matrix(pairs, names),
        mistakes=[_mistake(one, names, feed, feeds) for one in surest],
    )


def _errors(logits: Tensor, labels: Tensor, images: Tensor | None, first: int) -> Iterator[_Error]:
    """Yield a batch's mistakes ranked by log odds, as probabilities round to 1 and tie."""
    predicted = logits.argmax(1)
    log_odds = logits.amax(1) - logits.scatter(1, predicted[:, None], -torch.inf).logsumexp(1)
    order = log_odds.argsort(descending=True, stable=True)
    for row in order[(predicted != labels)[order]][:MAX_MISTAKES].tolist():
        image = None if images is None else images[row].clone()  # a view would keep the batch
        yield _Error(
            float(log_odds[row]), first + row, int(labels[row]), int(predicted[row]), image
        )


def _mistake(wrong: _Error, names: Sequence[str], feed: Feed, feeds: Feeds) -> Mistake:
    image = wrong.image
    return Mistake(
        true=names[wrong.true],
        predicted=names[wrong.predicted],
        probability=float(torch.tensor(wrong.log_odds, dtype=torch.double).sigmoid()),
        item=int(feed.members[wrong.place]) if isinstance(feed, DatasetFeed) else None,
        picture=None if image is None else pictures.data_uri(image, feeds.preprocessing),
    )


def _tallies(pairs: Pairs, names: Sequence[str]) -> list[ClassTally]:
    items, predicted = [0] * len(names), [0] * len(names)
    for (true, answer), count in pairs.items():
        items[true] += count
        predicted[answer] += count
    labels = range(len(names))
    weakest = sorted(labels, key=lambda c: pairs[c, c] / items[c] if items[c] else torch.inf)
    return [
        ClassTally(name=names[c], items=items[c], predicted=predicted[c], correct=pairs[c, c])
        for c in sorted(weakest[:MAX_CLASSES])
    ]


def _matrix(pairs: Pairs, names: Sequence[str]) -> list[MatrixRow]:
    shown = list(range(len(names)))
    if len(shown) > MAX_MATRIX_CLASSES:
        confused = (c for pair, _ in pairs.most_common() if pair[0] != pair[1] for c in pair)
        shown = sorted([*dict.fromkeys(confused)][:MAX_MATRIX_CLASSES])
    others: Counter[int] = Counter()
    for (true, answer), count in pairs.items():
        if answer not in shown:
            others[true] += count
    return [
        MatrixRow(name=names[true], counts=[pairs[true, c] for c in shown], others=others[true])
        for true in shown
    ]


def short_name(name: str) -> str:
    """Shorten a name in the middle, as long names often differ only at one end."""
    half = MAX_NAME // 2
    return name if len(name) <= MAX_NAME else f"{name[:half]}…{name[1 - half :]}"
