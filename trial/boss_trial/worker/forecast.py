"""Predicts the end of an attempt, so that the operator can queue the next one in time."""

import math

_NOTICE_SECONDS = 5
_PATIENCE_SECONDS = 30  # a forecast that is off by more is withdrawn


class EndForecast:
    """Extrapolates from the epochs so far. Times are seconds since the attempt started."""

    def __init__(self, epochs: int, *, resumes: bool, usual_seconds: float) -> None:
        self._epochs = epochs
        self._done = 0
        # The first epochs that a resumed attempt reports are those of its snapshot.
        self._origin: tuple[int, float] | None = None if resumes else (0, 0)
        # A short trial may end before it reports an epoch, so it is judged by the last trial.
        self._end = usual_seconds if usual_seconds < _PATIENCE_SECONDS else math.inf
        self._is_near = False

    def is_near(self, now: float, done: int) -> bool:
        """Whether the attempt should end within seconds, now that `done` epochs have ended."""
        if done > self._done:
            self._done, self._origin = done, self._origin or (done, now)
            if (since := done - self._origin[0]) > 0:
                self._end = now + (now - self._origin[1]) / since * (self._epochs - done)
        ahead = _PATIENCE_SECONDS if self._is_near else _NOTICE_SECONDS
        self._is_near = -_PATIENCE_SECONDS < self._end - now <= ahead
        return self._is_near
