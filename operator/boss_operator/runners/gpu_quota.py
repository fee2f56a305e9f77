"""What a study's runner asks before it takes GPUs, where studies have to share them."""

from datetime import timedelta
from typing import Protocol

from boss_operator.ledger.records import Fault


class GpuGate(Protocol):
    def take(self, gpus: int) -> Fault | None:
        """None if a Job with so many may be made now. Otherwise the study waits in line."""

    def should_give_up(self, gpus: int, held_for: timedelta) -> bool:
        """Whether a worker should make way for a study that waits."""


class OpenGate:
    def take(self, gpus: int) -> None:
        return None

    def should_give_up(self, gpus: int, held_for: timedelta) -> bool:
        return False
