"""The difference between two scores, and how much of it may be chance."""

import math
from dataclasses import dataclass

from boss_core.api.metric import Metric


@dataclass(frozen=True)
class Difference:
    gain: float
    """How much better the score is than its baseline, whichever way the metric goes."""
    error: float | None
    """The standard error of the gain. It takes the two scores to be independent."""

    @classmethod
    def of(
        cls, metric: Metric, score: float, baseline: float, errors: tuple[float | None, ...]
    ) -> "Difference":
        known = [error for error in errors if error is not None]
        # Means of the same scores in another order may differ in their last bit.
        is_tie = math.isclose(score, baseline, rel_tol=1e-12)
        return cls(
            0 if is_tie else metric.merit(score) - metric.merit(baseline),
            math.hypot(*known) if len(known) == len(errors) else None,
        )
