"""Measures how far the winner's values are from the true ones."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boss_core.tasks.regression import MAX_POINTS, Errors
from boss_trainer.feeds import Feeds
from boss_trainer.tasks.head import collected
from boss_trainer.tasks.regression.task import Regression, measure


@torch.no_grad()
def errors(network: Callable[[Any], Tensor], feeds: Feeds, batch_size: int) -> Errors | None:
    """Measure on the test split, or else the validation split. None if an output is not finite."""
    test = feeds.test()
    outputs, targets = collected((test or feeds.validation()).predictions(network, batch_size))
    if not outputs.isfinite().all():
        return None
    assert feeds.output_scale
    values = Regression("mae", feeds.output_scale).predictions(outputs)
    shown = np.linspace(0, len(values) - 1, min(len(values), MAX_POINTS)).round().astype(int)
    return Errors.model_validate(
        {
            "split": "test" if test else "validation",
            "items": len(values),
            **{metric: measure(metric, values, targets) for metric in ("mae", "rmse", "r2")},
            "bias": (values - targets).mean().item(),
            "most_within": (values - targets).abs().quantile(0.9, interpolation="higher").item(),
            "points": torch.cat([targets, values], 1)[shown].tolist(),
        }
    )
