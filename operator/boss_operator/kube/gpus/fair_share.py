"""Decides which waiting study gets the next GPU. It does no I/O, and takes no locks.

The namespace that has the fewest goes first, and within it the study that has the fewest. Of two
that have as many, it is the one that has had less GPU time lately.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from boss_core.api import reasons
from boss_operator.kube.queue import Entry
from boss_operator.ledger.records import Fault
from boss_operator.settings import GpuLimits

TIME_SLICE = timedelta(minutes=5)  # of a worker, among studies that have equal claims
_HALF_LIFE_SECONDS = 1800
_FORGOTTEN_SECONDS = 60  # a study that waits asks again at each pass

Rank = tuple[int, float, int, float]


@dataclass
class _Study:
    held: int = 0
    terminating: int = 0
    """Those of `held` whose Jobs have been deleted."""
    recent_usage: float = 0
    wants: int = 0
    asked_at: float = 0


class FairShare:
    def __init__(self, limits: GpuLimits, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._limits = limits
        self._monotonic = monotonic
        self._studies: dict[Entry, _Study] = {}
        self._decayed_at = monotonic()

    def held_by(self, entry: Entry) -> int:
        return self._studies.get(entry, _Study()).held

    def record(self, entry: Entry, held: int, terminating: int = 0) -> None:
        self._decay()
        study = self._studies.setdefault(entry, _Study())
        study.held, study.terminating = held, terminating

    def stop_waiting(self, entry: Entry) -> None:
        self._studies.get(entry, _Study()).wants = 0

    def refusal(self, namespace: str, gpus: int) -> Fault | None:
        """Return a fault if that many GPUs would not fit even if all were free."""
        limits = self._limits.of(namespace), self._limits.total
        if (most := min((n for n in limits if n is not None), default=gpus)) >= gpus:
            return None
        message = (
            f"A trial asks for {gpus} GPUs, and this namespace may use {most}. Ask for fewer in "
            "spec.resources or trials.nodes, or have gpuLimits raised in the chart's values."
        )
        return Fault.configuration("GpuLimitTooLow", message)

    def acquire(self, entry: Entry, gpus: int) -> Fault | None:
        self._decay()
        if fault := self.refusal(entry.namespace, gpus):
            return fault
        own, total = self._limits.of(entry.namespace), self._limits.total
        study = self._studies.setdefault(entry, _Study())
        study.wants, study.asked_at = gpus, self._monotonic()
        if entry in self.due():
            study.held, study.wants = study.held + gpus, 0
            return None
        if own is not None and self._held(entry.namespace) + gpus > own:
            why = f"the namespace is at its limit of {own}"
        elif total is not None and self._held() + gpus > total:
            why = f"the installation is at its limit of {total}"
        else:
            why = "a study with fewer GPUs is ahead of it"
        return Fault.infrastructure(reasons.GPU_LIMIT, f"It waits for a GPU, as {why}.")

    def due(self) -> list[Entry]:
        """Return the studies that may acquire now. None overtakes one that needs several GPUs."""
        due: list[Entry] = []
        closed: set[str] = set()
        for entry in self._queue():
            if entry.namespace in closed:
                continue
            wanted = [self._studies[e].wants for e in (*due, entry)]
            ours = [
                self._studies[e].wants for e in (*due, entry) if e.namespace == entry.namespace
            ]
            if not self._fits(sum(ours), entry.namespace):
                closed.add(entry.namespace)
            elif self._fits(sum(wanted)):
                due.append(entry)
            else:
                break
        return due

    def should_release(self, entry: Entry, gpus: int, held_for: timedelta) -> bool:
        """Whether these GPUs keep a study waiting that has the better claim to them."""
        self._decay()
        ours = self._rank(entry, without=gpus)
        heads = {other.namespace: other for other in reversed(self._queue())}
        for other in heads.values():  # none passes the first of its namespace
            wants, is_neighbour = self._studies[other].wants, other.namespace == entry.namespace
            has_own_room = self._fits(wants, other.namespace, soon=True)
            is_kept_out = not self._fits(wants, soon=True) if has_own_room else is_neighbour
            if other == entry or not is_kept_out:
                continue
            theirs = self._rank(other)
            # Studies of one namespace are compared by what they have, and others by namespace.
            count, usage = (2, 3) if is_neighbour else (0, 1)
            if theirs[count] < ours[count]:
                return True
            if (
                theirs[count] == ours[count]
                and theirs[usage] < ours[usage]
                and held_for > TIME_SLICE
            ):
                return True
        return False

    def _queue(self) -> list[Entry]:
        since = self._monotonic() - _FORGOTTEN_SECONDS
        waiting = (
            e for e, study in self._studies.items() if study.wants and study.asked_at > since
        )
        return sorted(waiting, key=self._rank)

    def _rank(self, entry: Entry, without: int = 0) -> Rank:
        team = [s for other, s in self._studies.items() if other.namespace == entry.namespace]
        study = self._studies.get(entry, _Study())
        return (
            sum(each.held - each.terminating for each in team) - without,
            sum(each.recent_usage for each in team),
            study.held - study.terminating - without,
            study.recent_usage,
        )

    def _held(self, namespace: str | None = None, *, soon: bool = False) -> int:
        studies = (s for e, s in self._studies.items() if namespace in (None, e.namespace))
        return sum(study.held - study.terminating * soon for study in studies)

    def _fits(self, more: int, namespace: str | None = None, *, soon: bool = False) -> bool:
        """Whether `more` GPUs fit the limit, now or, with `soon`, after terminating pods end."""
        limit = self._limits.total if namespace is None else self._limits.of(namespace)
        return limit is None or self._held(namespace, soon=soon) + more <= limit

    def _decay(self) -> None:
        before, self._decayed_at = self._decayed_at, self._monotonic()
        seconds = self._decayed_at - before
        for entry, study in [*self._studies.items()]:
            study.recent_usage = (
                study.recent_usage * 0.5 ** (seconds / _HALF_LIFE_SECONDS) + study.held * seconds
            )
            if not (study.held or study.wants or study.recent_usage > 1):
                del self._studies[entry]
