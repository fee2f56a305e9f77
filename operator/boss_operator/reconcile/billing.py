"""Measures how long a study has held GPUs, and how much of that went to training."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from boss_core.api.status import GpuTime
from boss_operator.ledger.indexes import total
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Bill, Lease, Trial, Work
from boss_operator.reconcile import limits

_LONGEST_GAP = timedelta(seconds=15)  # a little more than the time between passes
# A restart forgets what has not been saved, if the lease ends meanwhile.
_UNSAVED_SHARE, _SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 2, 60


class Meter:
    """Keeps the bill in memory, and saves it in the ledger from time to time."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._bill = ledger.record.bill if ledger.record else None
        self._active: set[str] = set()

    @property
    def held_seconds(self) -> float:
        return self._bill.held_seconds if self._bill else 0

    @property
    def is_running(self) -> bool:
        return bool(self._bill and any(not x.until for x in self._bill.leases.values()))

    def read(self, leases: Mapping[str, Lease], now: datetime) -> None:
        """Update the bill. Call this before any of the leases' pods is deleted."""
        record = self._ledger.record
        if not record or not (self._bill or leases):
            return
        last = self._bill or Bill(
            at=now, settled_seconds=sum(held_seconds(trial) or 0 for trial in self._ledger.trials)
        )
        ended_at = now if now - last.at < _LONGEST_GAP else last.at
        gone = (lease for name, lease in last.leases.items() if name not in leases)
        settled = last.settled_seconds + sum(lease.gpu_seconds(ended_at) for lease in gone)
        self._bill = Bill(at=now, leases=dict(leases), settled_seconds=settled)
        active = {work.attempt.key for work in self._ledger.active()}
        ended, self._active = self._active - active, active
        saved = record.bill
        if not saved or saved.leases != leases:
            self._ledger.save_bill(self._bill)
        elif self.is_running:
            pause = min(max(_UNSAVED_SHARE * saved.held_seconds, _SHORTEST_PAUSE), _LONGEST_PAUSE)
            if ended or (now - saved.at).total_seconds() >= pause:
                self._ledger.save_bill(self._bill)


def gpu_time(bill: Bill, trials: Sequence[Trial], gpus: int) -> GpuTime:
    return GpuTime(
        held_seconds=round(bill.held_seconds),
        training_seconds=round(total(trials, lambda work: training_seconds(work) or 0)),
        device="GPU" if gpus else "CPU",
    )


def held_seconds(work: Work) -> float | None:
    known = [a.held_seconds for a in work.attempts if a.held_seconds is not None]
    return round(sum(known), 3) if known else None


def training_seconds(work: Work) -> float | None:
    if not (outcome := work.outcome):
        return None
    seconds = outcome.seconds if outcome.training_seconds is None else outcome.training_seconds
    return seconds and round(limits.gpu_seconds(work, seconds), 3)
