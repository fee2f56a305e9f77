"""What a trial's learning curve says beyond its score: its noise, its peak and its outlook."""

import statistics
from collections.abc import Sequence

from boss_core.api.metric import Metric
from boss_operator.ledger.records import Trial

_EARLY = 0.6  # a peak before this share of the curve is not just a bad last epoch


def merits(work: Trial, metric: Metric) -> list[float]:
    """Return the score after each epoch, negated if necessary so that higher is better."""
    return [*map(metric.merit, (work.outcome and work.outcome.scores) or [])]


def outlook(work: Trial, metric: Metric) -> float:
    """Return the merit that twice the epochs would reach, if they gained as the last half did.

    Ranking by this favours a slow and steady learner over a fast one that has levelled off.
    """
    curve = merits(work, metric)
    own = max(curve) if work.score is None else metric.merit(work.score)
    gain = max(curve) - max(curve[: len(curve) // 2]) if len(curve) > 1 else 0
    if student := work.assignment.own_student:  # the first half of its epochs were the student's
        gain = max(gain, own - metric.merit(student.score))
    return own + gain


def noise(work: Trial, metric: Metric) -> float:
    """Return how far the trial's score may be off by chance."""
    curve = merits(work, metric)
    return max(jitter(curve[len(curve) // 2 :]), (work.outcome and work.outcome.score_error) or 0)


def jitter(curve: Sequence[float]) -> float:
    """Return the usual distance of a score from the mean of its two neighbours."""
    triples = zip(curve, curve[1:], curve[2:], strict=False)
    return statistics.median([abs(own - (a + b) / 2) for a, own, b in triples] or [0])


def peak(work: Trial, metric: Metric) -> int:
    """Return the number of epochs after which the trial first had its best score."""
    curve = merits(work, metric)
    return (
        round(work.epochs * (curve.index(max(curve)) + 1) / len(curve)) if curve else work.epochs
    )


def is_past_its_peak(work: Trial, metric: Metric) -> bool:
    """Whether it got worse long before its end, so that more training would not help."""
    curve = merits(work, metric)
    has_fallen = len(curve) > 3 and curve[-1] < max(curve) - noise(work, metric)
    return has_fallen and peak(work, metric) <= _EARLY * work.epochs
