"""Runners start, observe and stop the attempts of one study."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol

from boss_core import contract
from boss_core.api import reasons
from boss_core.api.spec import StudySpec
from boss_core.contract.nodes import PEER_LOST_ERROR
from boss_core.redaction import redacted
from boss_operator.ledger.records import Fault, Lease, Work

PREEMPTED = Fault.infrastructure(reasons.PREEMPTED, "Its Job was sent back to a queue.")
PAST_DEADLINE = Fault.infrastructure(reasons.DEADLINE_EXCEEDED, "It reached its deadline.")
STOP_GRACE_SECONDS = 60
_OUTPUT_TAIL = 1000
INTERRUPTED_CODES = contract.EXIT_INTERRUPTED, 128 + signal.SIGTERM


@dataclass(frozen=True)
class Observation:
    """The state of an attempt, as its runner sees it."""

    state: Literal["Waiting", "Running", "Stopping", "Ended"]
    fault: Fault | None = None
    """Waiting: what is in the way. Ended: why, unless it exited with 0. Stopping: why it is over,
    if one of its nodes has failed and the others are yet to be stopped."""
    started_at: datetime | None = field(default=None, compare=False)
    ended_at: datetime | None = field(default=None, compare=False)
    node: str | None = field(default=None, compare=False)
    held_since: datetime | None = field(default=None, compare=False)  # if before it started
    neighbours: int = field(default=0, compare=False)  # the most that ran beside it on its GPU
    share: float = field(default=1, compare=False)  # of that GPU
    is_ending: bool = False  # its slot is about to be free, and can be promised to another


class StartRefusedError(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


class Runner(Protocol):
    @property
    def revision(self) -> str:
        """A value that changes with any setting of the runner's that could fix a fault."""

    def start(self, work: Work, spec: StudySpec) -> None:
        """Start the work's last attempt. Doing so twice is harmless."""

    def observe(self) -> dict[str, Observation]:
        """Return every attempt that was started and is not yet stopped and gone, by key."""

    def stop(self, attempt_key: str) -> None:
        """End an attempt that was observed, with time for a snapshot, and forget it."""

    def scale(
        self, spec: StudySpec, revision: str, active: Sequence[Work], *, expects_more: bool
    ) -> None:
        """Acquire the GPUs that waiting attempts need, and release the others, after a pass."""

    def leases(self) -> dict[str, Lease]:
        """Return the GPUs that it holds or lately held, by names that are never reused."""


def max_on_its_gpu(work: Work, spec: StudySpec) -> int:
    """Return how many attempts may share the work's GPU. Each crowded attempt halves that."""
    crowded = (a for a in work.attempts if a.fault and a.fault.reason == reasons.CROWDED)
    return min([spec.trials_per_gpu, *(((a.neighbours or 1) + 1) // 2 for a in crowded)])


def contract_variables(work: Work, store_uri: str) -> dict[str, str]:
    variables = {contract.STORE_VARIABLE: store_uri, contract.ATTEMPT_VARIABLE: work.attempt.key}
    if work.attempt.resumes:
        variables[contract.SNAPSHOT_VARIABLE] = work.attempt.resumes
    return variables


def doubt(fault: Fault) -> int:
    """Rank one node's fault by how likely it is only to follow from another's. 0 is certain.

    A trainer that knows no better crashes when a peer is interrupted.
    """
    if fault.cause == "Unexplained":
        return 4 if PEER_LOST_ERROR.search(fault.message) else 3
    if fault.cause == "Configuration":
        return 1
    return {reasons.INTERRUPTED: 2, reasons.PEER_LOST: 5}.get(fault.reason, 0)


def fault_of_nodes(exits: Sequence[tuple[int, str]]) -> Fault | None:
    """Return an attempt's fault, from the exit code and the output of each of its nodes."""
    faults = (fault_of_exit(code, output, has_peers=len(exits) > 1) for code, output in exits)
    return min(filter(None, faults), key=doubt, default=None)


def fault_of_exit(code: int, output: str, *, has_peers: bool = False) -> Fault | None:
    """Return the fault that a trainer's exit code stands for in the contract."""
    tail = redacted(output).strip()[-_OUTPUT_TAIL:]
    last_line = tail.rpartition("\n")[2]
    if code == 0:
        return None
    if code == contract.EXIT_MISCONFIGURED:
        return Fault.configuration(reasons.MISCONFIGURED, last_line)
    if code in INTERRUPTED_CODES:
        return Fault.infrastructure(reasons.INTERRUPTED, last_line)
    if code == contract.EXIT_PEER_LOST and has_peers:
        return Fault.infrastructure(reasons.PEER_LOST, last_line)
    if code == contract.EXIT_STALLED:
        return Fault.unexplained(reasons.STALLED, last_line)
    return Fault.unexplained("TrainerCrashed", f"Exit code {code}. {tail}".strip())
