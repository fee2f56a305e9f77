"""The processes of one attempt: one for each of its nodes, which end together."""

import math
import time
from collections.abc import Sequence
from pathlib import Path

from boss_core.contract import EXIT_PEER_LOST
from boss_core.contract.nodes import RANK_VARIABLES, log_file
from boss_core.redaction import Secrets
from boss_operator.ledger.records import Fault
from boss_operator.runners import INTERRUPTED_CODES, STOP_GRACE_SECONDS, fault_of_nodes
from boss_operator.runners.local.log import Log
from boss_operator.runners.local.processes import Command, ForkServers, Slot, Variables
from boss_trial.group import local_variables

_LOG_TAIL_BYTES = 4096
_PATIENCE_SECONDS = 5  # after one has failed. Until then, the others' exits may tell why it did


class ProcessGroup:
    def __init__(
        self,
        servers: ForkServers,
        command: Command,
        slots: Sequence[Slot],
        variables: Variables,
        folder: Path,
        secrets: Secrets,
    ) -> None:
        """Start one process in each slot. `folder` is the attempt's."""
        self._logs = [Log(folder / log_file(rank), secrets) for rank in range(len(slots))]
        self._processes = [
            servers.fork(command, slot, {**variables, **place}, log)
            for slot, place, log in zip(slots, _places(len(slots)), self._logs, strict=True)
        ]
        self._failed_at = math.inf
        self._stopped: set[int] = set()  # the ranks that were stopped because another had failed

    def has_ended(self) -> bool:
        """Whether the first process has succeeded, or all have ended. A failure stops the rest."""
        codes = [process.poll() for process in self._processes]
        if codes[0] == 0 or None not in codes:
            return True
        if any(codes):
            self._failed_at = min(self._failed_at, time.monotonic())
        waited = time.monotonic() - self._failed_at
        if waited > _PATIENCE_SECONDS:
            self._stopped |= {rank for rank, code in enumerate(codes) if code is None}
            self.interrupt()
        return waited > _PATIENCE_SECONDS + STOP_GRACE_SECONDS

    def fault(self) -> Fault | None:
        """Return why it has ended, or None if the first process exited with 0."""
        exits = []
        for rank, (process, log) in enumerate(zip(self._processes, self._logs, strict=True)):
            code = process.poll()
            if code is None or (rank in self._stopped and code in INTERRUPTED_CODES):
                code = EXIT_PEER_LOST
            exits.append((code, log.tail(_LOG_TAIL_BYTES)))
        return fault_of_nodes(exits) if exits[0][0] else None

    def interrupt(self) -> None:
        for process in self._processes:
            process.interrupt()

    def stop(self) -> None:
        """End all processes, with time for a snapshot."""
        if len(self._processes) > 1 and not self.has_ended():
            self.interrupt()
        for process, log in zip(self._processes, self._logs, strict=True):
            process.stop()
            log.close()


def _places(nodes: int) -> list[Variables]:
    """Return the variables that tell each process where it stands."""
    if nodes == 1:
        return [{}]
    shared = local_variables(nodes)
    return [shared | dict.fromkeys(RANK_VARIABLES, str(rank)) for rank in range(nodes)]
