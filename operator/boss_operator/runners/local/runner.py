"""Gives each attempt of one study a free slot for each node, and watches its processes."""

import socket
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from boss_core.api import reasons
from boss_core.api.spec import StudySpec
from boss_core.redaction import Secrets
from boss_operator.ledger.records import Fault, Lease, Work
from boss_operator.runners import Observation, contract_variables, max_on_its_gpu
from boss_operator.runners.local.group import ProcessGroup
from boss_operator.runners.local.processes import Command, ForkServers, Slot
from boss_trial.gpu_sharing import GpuUsage, SharedGpu, divide_threads

_NO_SPARE_SLOTS = Fault.infrastructure(reasons.GROUP_INCOMPLETE, "Too few slots are free.")


@dataclass
class _Queued:
    work: Work
    max_on_its_gpu: int
    trials_per_gpu: int
    secrets: Secrets
    obstacle: Fault | None = None
    wants_spare_slots: bool = False


@dataclass(eq=False)
class _HeldSlot:
    """A slot, for as long as any attempt of this study runs in it."""

    slot: Slot
    name: str = field(default_factory=lambda: uuid.uuid4().hex)
    since: datetime = field(default_factory=lambda: datetime.now(UTC))
    gpu: SharedGpu = field(default_factory=SharedGpu)


@dataclass
class _Running:
    processes: ProcessGroup
    queued: _Queued
    held: list[_HeldSlot]
    usage: GpuUsage
    """Of its first slot. An attempt with several shares none of them."""
    started_at: datetime
    ended_at: datetime | None = None


class LocalRunner:
    """Runs one study's attempts. The runners of all studies share `free_slots`."""

    def __init__(
        self, command: Command, folder: Path, free_slots: list[Slot], fork_servers: ForkServers
    ) -> None:
        # Anything on this machine may have been fixed since the last run.
        self.revision = uuid.uuid4().hex
        self.obstacle_to: Callable[[Work], Fault | None] = lambda _: None
        """Called just before an attempt starts. If it returns a fault, the attempt never does."""
        self._command = command
        self._fork_servers = fork_servers
        self._folder = folder
        self._free_slots = free_slots
        self._attempts: dict[str, _Running | _Queued] = {}

    def start(self, work: Work, spec: StudySpec) -> None:
        most, sharing = max_on_its_gpu(work, spec), spec.trials_per_gpu
        if work.attempt.nodes:
            most = sharing = 1
        queued = _Queued(work, most, sharing, Secrets.of(spec))
        queued.wants_spare_slots = (work.attempt.nodes or 1) > spec.nodes
        self._attempts.setdefault(work.attempt.key, queued)
        self._fill_free_slots()

    def observe(self) -> dict[str, Observation]:
        self._fill_free_slots()
        return {key: _observe(attempt) for key, attempt in self._attempts.items()}

    def stop(self, attempt_key: str) -> None:
        if isinstance(attempt := self._attempts.pop(attempt_key, None), _Running):
            attempt.processes.stop()
            attempt.held[0].gpu.leave(attempt.usage)
            self._release(attempt.held)

    def scale(
        self, spec: StudySpec, revision: str, active: Sequence[Work], *, expects_more: bool
    ) -> None:
        self._fill_free_slots()

    def leases(self) -> dict[str, Lease]:
        return {
            held.name: Lease(gpus=1, since=held.since)
            for held, queued in self._occupants().items()
            if queued[0].work.assignment.needs_gpu
        }

    def interrupt_all(self) -> None:
        """Ask all attempts to stop at once, so that they save their snapshots side by side."""
        for attempt in self._attempts.values():
            if isinstance(attempt, _Running):
                attempt.processes.interrupt()

    def stop_all(self) -> None:
        for key in list(self._attempts):
            self.stop(key)

    def _fill_free_slots(self) -> None:
        for key, attempt in self._attempts.items():
            if isinstance(attempt, _Queued) and not attempt.obstacle:
                if not (held := self._slots_for(attempt)):
                    return  # or one that needs a slot to itself would never get it
                attempt.obstacle = self.obstacle_to(attempt.work)
                if attempt.obstacle:
                    self._release(held)
                else:
                    self._attempts[key] = self._spawn(attempt, held)

    def _release(self, held: list[_HeldSlot]) -> None:
        self._free_slots += [each.slot for each in reversed(held) if each not in self._occupants()]

    def _slots_for(self, new: _Queued) -> list[_HeldSlot]:
        """Take all the slots that the attempt needs, or none, so that no two block each other."""
        if len(self._free_slots) >= (nodes := new.work.attempt.nodes or 1):
            return [_HeldSlot(self._free_slots.pop()) for _ in range(nodes)]
        for held, there in sorted(self._occupants().items(), key=lambda item: len(item[1])):
            if len(there) < min(each.max_on_its_gpu for each in (new, *there)):
                return [held]
        return []

    def _occupants(self) -> dict[_HeldSlot, list[_Queued]]:
        occupants: dict[_HeldSlot, list[_Queued]] = {}
        for attempt in self._attempts.values():
            if isinstance(attempt, _Running):
                for held in attempt.held:
                    occupants.setdefault(held, []).append(attempt.queued)
        return occupants

    def _spawn(self, queued: _Queued, held: list[_HeldSlot]) -> _Running:
        work = queued.work
        processes = ProcessGroup(
            self._fork_servers,
            self._command,
            [{**each.slot, **divide_threads(queued.trials_per_gpu, each.slot)} for each in held],
            contract_variables(work, str(self._folder)),
            self._folder / work.attempt.key,
            queued.secrets,
        )
        return _Running(processes, queued, held, held[0].gpu.join(), datetime.now(UTC))


def _observe(attempt: _Running | _Queued) -> Observation:
    if isinstance(attempt, _Queued):
        no_room = _NO_SPARE_SLOTS if attempt.wants_spare_slots else None
        return Observation("Waiting", attempt.obstacle or no_room)
    attempt.held[0].gpu.update()
    seen = partial(
        Observation,
        started_at=attempt.started_at,
        node=socket.gethostname(),
        neighbours=attempt.usage.neighbours,
        share=attempt.usage.share,
    )
    if not attempt.processes.has_ended():
        return seen("Running")
    attempt.ended_at = attempt.ended_at or datetime.now(UTC)
    return seen("Ended", attempt.processes.fault(), ended_at=attempt.ended_at)
