"""Measures where an attempt's time goes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from boss_core.contract import Timings

Phase = Literal["start_up", "data", "training", "evaluation", "upload"]


class Stopwatch:
    """Charges each moment to the innermost phase or, outside of any, to the start-up."""

    def __init__(self, since: float) -> None:
        self._seconds = dict.fromkeys(Timings.model_fields, 0.0)
        self._phase: Phase = "start_up"
        self._since = since

    @contextmanager
    def timing(self, phase: Phase) -> Iterator[None]:
        outer = self._phase
        self._switch_to(phase)
        try:
            yield
        finally:
            self._switch_to(outer)

    def timings(self) -> Timings:
        self._switch_to(self._phase)
        return Timings(**{phase: round(spent, 3) for phase, spent in self._seconds.items()})

    def _switch_to(self, phase: Phase) -> None:
        now = time.monotonic()
        self._seconds[self._phase] += now - self._since
        self._phase, self._since = phase, now
