"""Counts the winner's predictions by label."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from boss_core.tasks.classification import MAX_CLASSES
from boss_core.tasks.multi_label import LabelTallies, LabelTally
from boss_trainer.feeds import Feeds
from boss_trainer.tasks.classification.confusion import short_name
from boss_trainer.tasks.head import collected
from boss_trainer.tasks.multi_label.task import MultiLabel, by_label


@torch.no_grad()
def tallies(
    network: Callable[[Any], Tensor], feeds: Feeds, batch_size: int
) -> LabelTallies | None:
    """Count on the test split, or else the validation split. None if an output is not finite."""
    test, scale = feeds.test(), feeds.output_scale
    outputs, targets = collected((test or feeds.validation()).predictions(network, batch_size))
    if not outputs.isfinite().all():
        return None
    assert feeds.classes
    assert scale
    assert scale.thresholds
    answers, truth = MultiLabel("f1", scale, outputs.device).answers(outputs), targets.bool()
    occurs = truth.any(0)
    precisions = by_label("meanAveragePrecision", outputs[:, occurs], targets[:, occurs])
    known = iter(precisions.clamp(max=1).tolist())
    labels = [
        LabelTally(
            name=short_name(name),
            items=int(truth[:, column].sum()),
            predicted=int(answers[:, column].sum()),
            correct=int((answers[:, column] & truth[:, column]).sum()),
            threshold=scale.thresholds[column],
            average_precision=next(known) if occurs[column] else None,
        )
        for column, name in enumerate(feeds.classes)
    ]
    labels.sort(key=lambda one: (not one.items, one.average_precision or 0))
    return LabelTallies(
        split="test" if test else "validation",
        items=len(targets),
        correct=int((answers == truth).all(1).sum()),
        labels=labels[:MAX_CLASSES],
    )
