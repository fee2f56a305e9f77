"""Stops a long trial that has stopped gaining, so that the rest of its epochs go elsewhere."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from boss_core.api.kind import PLATEAUED
from boss_core.api.metric import Metric
from boss_operator.ledger.indexes import best_first, succeeded
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget import curves, repeats
from boss_operator.reconcile.method import Curves

_FEWEST_EPOCHS = 16
# Shares of the trial's length. Before them it may be warming up, and after them little is saved.
_FROM, _UNTIL = 0.15, 0.7
# A high learning rate makes scores jitter, and hides a gain that comes once it is lowered.
_HIDDEN_GAIN = 3  # times the jitter
_NEGLIGIBLE = 0.05  # of the best trial's lead over the median trial


@dataclass(frozen=True)
class PlateauPruner:
    metric: Metric
    max_trials: int

    reason: ClassVar[str] = PLATEAUED
    counts_epochs: ClassVar[bool] = True

    def epoch_to_judge(self, trial: int, finished_epochs: int) -> int | None:
        return finished_epochs if finished_epochs >= _FEWEST_EPOCHS else None

    def is_behind(self, work: Trial, epoch: int, trials: Sequence[Trial], live: Curves) -> bool:
        """Whether doubling its epochs so far has gained nothing, and little can be hidden."""
        if not (_FROM <= epoch / work.epochs <= _UNTIL and _score_every_epoch(trials)):
            return False
        # No trial could use the epochs of the last, and a repeat must get as far as its save.
        if len(trials) >= self.max_trials or repeats.is_a_repeat(work, trials):
            return False
        curve = [*map(self.metric.merit, live[work.trial][:epoch])]
        earlier, recent = curve[epoch // 4 : epoch // 2], curve[-(epoch // 4) :]
        fall = statistics.fmean(earlier) - statistics.fmean(recent)
        ranking = best_first(trials, self.metric)
        lead = abs((ranking[0].score or 0) - (ranking[len(ranking) // 2].score or 0))
        hidden = _HIDDEN_GAIN * curves.jitter(curve[epoch // 2 :])
        return fall >= 0 and hidden <= fall + _NEGLIGIBLE * lead


def _score_every_epoch(trials: Sequence[Trial]) -> bool:
    """Whether trials report a score for each epoch. If not, a stopped one could not be billed."""
    latest = [work for work in succeeded(trials)[-3:] if not work.assignment.is_baseline]
    return bool(latest) and all(
        len((work.outcome and work.outcome.scores) or []) == work.epochs for work in latest
    )
