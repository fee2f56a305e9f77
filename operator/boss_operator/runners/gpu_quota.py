"""The quota that a study's runner asks before it takes GPUs."""

from datetime import timedelta
from typing import Protocol

from boss_operator.ledger.records import Fault


class GpuQuota(Protocol):
    def acquire(self, gpus: int) -> Fault | None:
        """Reserve the GPUs of a Job, or return why the study has to wait for them."""

    def refusal(self, gpus: int) -> Fault | None:
        """Return why the study can never have that many GPUs at once, if it cannot."""

    def should_release(self, gpus: int, held_for: timedelta) -> bool:
        """Whether a worker should make way for a study that waits."""


class NoQuota:
    def acquire(self, gpus: int) -> None:
        return None

    def refusal(self, gpus: int) -> None:
        return None

    def should_release(self, gpus: int, held_for: timedelta) -> bool:
        return False
