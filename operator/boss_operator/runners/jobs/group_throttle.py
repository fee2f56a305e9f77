"""Keeps a study whose groups of pods do not all fit from sitting on the GPUs that are left."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from boss_core.api import reasons
from boss_operator.ledger.records import Fault
from boss_operator.runners import Observation

PAUSE = timedelta(minutes=5)  # an autoscaler keeps a new node that is unused for ten
_NO_ROOM = Fault.infrastructure(
    reasons.GROUP_INCOMPLETE, "It waits, as the cluster had no room for all the pods of a trial."
)


class GroupThrottle:
    """Once a group has given up its nodes, the next ones start one at a time, after a pause.

    Until then they start together, so that an autoscaler sees the whole demand.
    """

    def __init__(self) -> None:
        self._paused_until: datetime | None = None
        self._placed: set[str] = set()
        self._is_placing = False

    def note(self, groups: Mapping[str, Observation], now: datetime) -> None:
        placed = {key for key, seen in groups.items() if seen.node}
        unplaced = [seen for seen in groups.values() if not seen.node]
        if any(s.fault and s.fault.reason == reasons.GROUP_INCOMPLETE for s in unplaced):
            self._paused_until = now + PAUSE
        elif self._paused_until and self._placed - placed:  # that has made room for one
            self._paused_until = now
        self._placed, self._is_placing = placed, bool(unplaced)

    def acquire(self, now: datetime) -> Fault | None:
        """Return why another group may not start yet, if it may not."""
        if self._paused_until and (self._is_placing or now < self._paused_until):
            return _NO_ROOM
        self._is_placing = True
        return None
