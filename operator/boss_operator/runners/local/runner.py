"""Gives each attempt of one study a free slot, and watches its process."""

import socket
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from boss_core.api.spec import StudySpec
from boss_core.contract import LOG_FILE
from boss_core.redaction import Secrets
from boss_operator.ledger.records import Fault, Lease, Work
from boss_operator.runners import Observation, contract_variables, fault_of_exit, places_for
from boss_operator.runners.local.log import Log
from boss_operator.runners.local.processes import Command, ForkServers, Process, Slot
from boss_trial.sharing import Seat, Sharing, threads_for_one_of

_LOG_TAIL_BYTES = 4096


@dataclass
class _Queued:
    work: Work
    places: int
    trials_per_gpu: int
    secrets: Secrets
    obstacle: Fault | None = None


@dataclass(eq=False)
class _Taken:
    """A slot, for as long as any attempt of this study runs in it."""

    slot: Slot
    name: str = field(default_factory=lambda: uuid.uuid4().hex)
    since: datetime = field(default_factory=lambda: datetime.now(UTC))
    sharing: Sharing = field(default_factory=Sharing)


@dataclass
class _Process:
    child: Process
    queued: _Queued
    taken: _Taken
    seat: Seat
    log: Log
    started_at: datetime
    ended_at: datetime | None = None


class LocalRunner:
    """`free_slots` is shared by the runners of all studies, which take from it and give back."""

    def __init__(
        self, command: Command, folder: Path, free_slots: list[Slot], fork_servers: ForkServers
    ) -> None:
        # Anything on this machine may have been mended since the last run.
        self.revision = uuid.uuid4().hex
        self.obstacle_to: Callable[[Work], Fault | None] = lambda _: None
        """Asked just before an attempt starts. With a fault, the attempt waits for good."""
        self._command = command
        self._fork_servers = fork_servers
        self._folder = folder
        self._free_slots = free_slots
        self._attempts: dict[str, _Process | _Queued] = {}

    def start(self, work: Work, spec: StudySpec) -> None:
        queued = _Queued(work, places_for(work, spec), spec.trials_per_gpu, Secrets.of(spec))
        self._attempts.setdefault(work.attempt.key, queued)
        self._fill_free_slots()

    def observe(self) -> dict[str, Observation]:
        self._fill_free_slots()
        return {key: _observe(process) for key, process in self._attempts.items()}

    def stop(self, attempt_key: str) -> None:
        if isinstance(process := self._attempts.pop(attempt_key, None), _Process):
            process.child.stop()
            process.log.close()
            process.taken.sharing.leave(process.seat)
            self._give_back(process.taken)

    def settle(
        self, spec: StudySpec, revision: str, under_way: Sequence[Work], *, expects_more: bool
    ) -> None:
        self._fill_free_slots()

    def leases(self) -> dict[str, Lease]:
        return {
            taken.name: Lease(gpus=1, since=taken.since)
            for taken, queued in self._occupants().items()
            if queued[0].work.assignment.needs_gpu
        }

    def interrupt_all(self) -> None:
        """So that they save side by side, and none trains on while another is waited for."""
        for process in self._attempts.values():
            if isinstance(process, _Process):
                process.child.interrupt()

    def stop_all(self) -> None:
        for key in list(self._attempts):
            self.stop(key)

    def _fill_free_slots(self) -> None:
        for key, process in self._attempts.items():
            if isinstance(process, _Queued) and not process.obstacle:
                if not (taken := self._room_for(process)):
                    return  # or one that needs a slot to itself would never get it
                process.obstacle = self.obstacle_to(process.work)
                if process.obstacle:
                    self._give_back(taken)
                else:
                    self._attempts[key] = self._spawn(process, taken)

    def _give_back(self, taken: _Taken) -> None:
        if taken not in self._occupants():
            self._free_slots.append(taken.slot)

    def _room_for(self, new: _Queued) -> _Taken | None:
        if self._free_slots:
            return _Taken(self._free_slots.pop())
        for taken, there in sorted(self._occupants().items(), key=lambda item: len(item[1])):
            if len(there) < min(each.places for each in (new, *there)):
                return taken
        return None

    def _occupants(self) -> dict[_Taken, list[_Queued]]:
        occupants: dict[_Taken, list[_Queued]] = {}
        for process in self._attempts.values():
            if isinstance(process, _Process):
                occupants.setdefault(process.taken, []).append(process.queued)
        return occupants

    def _spawn(self, queued: _Queued, taken: _Taken) -> _Process:
        work = queued.work
        slot = {**taken.slot, **threads_for_one_of(queued.trials_per_gpu, taken.slot)}
        log = Log(self._folder / work.attempt.key / LOG_FILE, queued.secrets)
        where = contract_variables(work, str(self._folder))
        child = self._fork_servers.fork(self._command, slot, where, log)
        return _Process(child, queued, taken, taken.sharing.join(), log, datetime.now(UTC))


def _observe(process: _Process | _Queued) -> Observation:
    if isinstance(process, _Queued):
        return Observation("Waiting", process.obstacle)
    process.taken.sharing.settle()
    seen = partial(
        Observation,
        started_at=process.started_at,
        node=socket.gethostname(),
        neighbours=process.seat.neighbours,
        share=process.seat.share,
    )
    code = process.child.poll()
    if code is None:
        return seen("Running")
    process.ended_at = process.ended_at or datetime.now(UTC)
    output = process.log.ending(_LOG_TAIL_BYTES)
    fault = fault_of_exit(code, output)
    return seen("Ended", fault, ended_at=process.ended_at)
