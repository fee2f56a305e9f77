"""What the operator and a study's workers tell each other through the store.

Each file has one writer, so the store needs no locks: the operator writes the orders, and each
worker its own report. An order that has been given to a worker never goes to another.
"""

from datetime import datetime
from typing import Literal

from pydantic import Field

from boss_core.contract.names import ATTEMPT_VARIABLE, SNAPSHOT_VARIABLE
from boss_core.documents import Digest, Document

WORKER_VARIABLE = "BOSS_WORKER"  # the worker's name, which is that of its Job
DISK_BYTES_VARIABLE = "BOSS_DISK_BYTES"  # what its pod may use, if there is a limit
ORDERS_KEY = "workers/orders.json"
REPORTS_FOLDER = "workers/reports"
BEAT_SECONDS = 30
MAX_OUTPUT = 2048


def report_key(worker: str) -> str:
    return f"{REPORTS_FOLDER}/{worker}.json"


class Order(Document):
    """An attempt that the operator wants a worker to run."""

    attempt: str
    """The attempt's key. Withdrawing an order stops the attempt."""
    snapshot: str | None = None
    revision: Digest
    """Only a worker that was made with these settings may run it."""
    epochs: int = Field(ge=1)
    places: int = Field(ge=1)
    """The number of attempts that may share the GPU, this one included."""
    deadline_seconds: int | None = None
    """The worker stops it after so long, in case the operator is down."""
    worker: str | None = None
    """The name of its worker. Left out while it waits for one."""
    after: str | None = None
    """It starts when the process of this attempt has exited."""

    @property
    def title(self) -> str:
        """The title of the attempt's work, such as trial-3."""
        return self.attempt.partition("/")[0]

    @property
    def variables(self) -> dict[str, str]:
        snapshot = {SNAPSHOT_VARIABLE: self.snapshot} if self.snapshot else {}
        return {ATTEMPT_VARIABLE: self.attempt, **snapshot}


class Orders(Document):
    version: Literal[1] = 1
    orders: list[Order] = []
    """One for each running or queued attempt, the oldest first."""


class Run(Document):
    """An attempt that a worker has started."""

    state: Literal["Running", "Ending", "Uploading", "Ended"]
    """Ending: it is expected to exit within seconds. Uploading: it has exited."""
    started_at: datetime
    exited_at: datetime | None = None
    exit_code: int | None = None
    output: str = Field(default="", max_length=MAX_OUTPUT)
    """The last lines of one that has failed."""
    neighbours: int = Field(default=0, ge=0)
    """The most attempts that have run beside it."""
    share: float = Field(default=1, ge=0, le=1)
    """The part of the worker that it has had, on average."""

    @property
    def has_exited(self) -> bool:
        return self.state in ("Uploading", "Ended")


class Report(Document):
    """The state of a worker's attempts."""

    version: Literal[1] = 1
    beat: int
    """A counter that grows at least every `BEAT_SECONDS`."""
    runs: dict[str, Run] = {}
    """By attempt. One stays until it has ended and its order is withdrawn."""
