"""One attempt in a worker: its parents are fetched, it runs, and what it leaves is uploaded."""

import math
import os
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from boss_core import contract
from boss_core.contract.workers import MAX_OUTPUT, Order, Run
from boss_core.documents import digest_of
from boss_core.redaction import Secrets
from boss_core.store import Store, StoreError, open_store
from boss_trial.errors import MisconfiguredError, ending_of
from boss_trial.redacting import secrets_of_attempt
from boss_trial.sharing import Sharing, threads_for_one_of
from boss_trial.worker import memory
from boss_trial.worker.disk import DISK_VARIABLE, Disk
from boss_trial.worker.forecast import Forecast
from boss_trial.worker.forking import Fork, Trainer
from boss_trial.worker.output import Output
from boss_trial.workspace import Workspace, write_patiently

SECONDS_TO_STOP = 55  # of the 60 that a pod has. The rest is for uploads
_KILLED = 128 + signal.SIGKILL
_LOG_SECONDS = 8
_LOG_BYTES_A_SECOND = 2**14  # a long log is copied less often
_AS_IT_BEGAN = dict(os.environ)


@dataclass
class Bench:
    """What the attempts of a worker share."""

    trainer: Trainer
    store: Store
    disk: Disk
    sharing: Sharing = field(default_factory=Sharing)
    seconds_per_epoch: float = math.inf
    """Of the last attempt that succeeded."""

    def variables(self, order: Order) -> dict[str, str]:
        disk = {DISK_VARIABLE: str(self.disk.folder)} if self.trainer.module else {}
        threads = threads_for_one_of(order.places, _AS_IT_BEGAN)
        return {contract.STORE_VARIABLE: self.store.uri, **order.variables, **disk, **threads}

    def secrets_for(self, order: Order) -> Secrets:
        """Our trainers hide those of their assignment themselves, which spares a read."""
        if self.trainer.module:
            return Secrets.of()
        return secrets_of_attempt(self.store, order.attempt, sys.argv)

    def import_for(self, order: Order) -> None:
        os.environ.update(threads_for_one_of(order.places, _AS_IT_BEGAN))  # torch reads it once
        self.trainer.preload(self.variables(order))

    def fetch_parents(self, order: Order) -> None:
        def fetch() -> int:
            # Whatever fails here, the attempt will meet too, and report.
            with suppress(MisconfiguredError, StoreError, LookupError, ValueError):
                workspace = Workspace.from_environment(self.variables(order))
                for parent in workspace.assignment.inputs:
                    workspace.store.digest(parent.key, limit=contract.MAX_WEIGHTS_BYTES)
            return 0

        if self.trainer.module:
            Fork(fetch)


class Attempt:
    def __init__(self, order: Order, bench: Bench) -> None:
        self._order = order
        self._bench = bench
        self._outbox = bench.disk.outbox(order.attempt)
        # The same in every attempt at a trial, as a script may write it into what it saves.
        name = digest_of(bench.store.uri_of(title_of(order.attempt)).encode())[-12:]
        self._scratch = Path(tempfile.gettempdir(), f"boss-{name}")
        for folder in (self._outbox, self._scratch):
            folder.mkdir(parents=True, exist_ok=True)
        self._output = Output(self._outbox.with_suffix(".log"), bench.secrets_for(order))
        self._run = Run(state="Running", started_at=datetime.now(UTC))
        self._began = time.monotonic()
        usual = bench.seconds_per_epoch * order.epochs
        self._forecast = Forecast(order.epochs, resumes=bool(order.snapshot), usual_seconds=usual)
        self._kills_before = memory.kills()
        self._deadline = self._began + (order.deadline_seconds or math.inf)
        self._kill_at = math.inf
        self._logged, self._log_at = 0, self._began + _LOG_SECONDS
        self._seat = bench.sharing.join()
        variables = bench.variables(order) | {"TMPDIR": str(self._scratch)}
        with self._output.path.open("ab") as output:
            self._process = bench.trainer.fork(variables, output.fileno())
        self._upload: Fork | None = None

    @property
    def run(self) -> Run:
        return self._run.replace(neighbours=self._seat.neighbours, share=min(1, self._seat.share))

    @property
    def state(self) -> str:
        return self._run.state

    @property
    def has_exited(self) -> bool:
        return self._run.has_exited

    def stop(self) -> None:
        """It gets time for a snapshot."""
        if self._kill_at == math.inf:
            self._kill_at = time.monotonic() + SECONDS_TO_STOP
            self._process.send_signal(signal.SIGTERM)

    def watch(self) -> None:
        """Quick, as the next attempt may be waiting for this one's place."""
        if self.has_exited:
            return
        if (code := self._process.poll()) is not None:
            self._note_the_exit(code)
        elif time.monotonic() > self._kill_at:
            self._process.send_signal(signal.SIGKILL)
        elif time.monotonic() > self._deadline:
            self.stop()
        else:
            is_near = self._forecast.is_near(time.monotonic() - self._began, self._epochs_done())
            self._run = self._run.replace(state="Ending" if is_near else "Running")

    def hand_in(self) -> None:
        if not self.has_exited:
            self._output.follow()
            self._keep_the_log()
        elif self._upload is None:
            self._upload = Fork(lambda: ending_of(self._send)[0])
        elif self._upload.poll() is not None and self.state == "Uploading":
            if self._upload.poll() and not self._run.exit_code:
                self._run = self._run.replace(
                    exit_code=contract.EXIT_INTERRUPTED, output="Its result could not be uploaded."
                )
            self._run = self._run.replace(state="Ended")
            self._output.path.unlink()
            shutil.rmtree(self._outbox, ignore_errors=True)

    def _epochs_done(self) -> int:
        with suppress(OSError, ValidationError):
            text = (self._outbox / contract.PROGRESS_FILE).read_bytes()
            return contract.Progress.model_validate_json(text).epoch
        return 0

    def _note_the_exit(self, code: int) -> None:
        """Whatever it has left running would hold on to the GPU's memory."""
        bench = self._bench
        if code and self._kill_at != math.inf:  # a program that hangs has had to be killed
            code = contract.EXIT_INTERRUPTED
        self._process.kill_all()
        bench.sharing.leave(self._seat)
        self._output.finish()
        last_lines = self._output.tail[-MAX_OUTPUT:].decode(errors="replace") if code else ""
        if code == _KILLED and not self._seat.neighbours and memory.kills() > self._kills_before:
            code, last_lines = contract.EXIT_MISCONFIGURED, memory.ADVICE
        self._run = self._run.replace(
            state="Uploading", exited_at=datetime.now(UTC), exit_code=code, output=last_lines
        )
        shutil.rmtree(self._scratch, ignore_errors=True)
        bench.disk.cache.drop_drafts(self._process.pid)
        if code == 0:
            bench.seconds_per_epoch = self._seat.seconds / self._order.epochs

    def _keep_the_log(self) -> None:
        if self._output.size != self._logged and time.monotonic() >= self._log_at:
            with suppress(StoreError):
                self._bench.store.write(self._log_key, self._output.tail)
                self._logged = self._output.size
            pause = min(self._output.size, contract.MAX_LOG_BYTES) / _LOG_BYTES_A_SECOND
            self._log_at = time.monotonic() + max(_LOG_SECONDS, pause)

    def _send(self) -> tuple[int, str]:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        store, disk = open_store(self._bench.store.uri), self._bench.disk  # its own connections
        for key in disk.unsent(self._order.attempt):
            write_patiently(store, key, disk.outbox(key))
            disk.cache.keep(key, disk.outbox(key))
        if self._output.size != self._logged:
            with suppress(StoreError):
                store.write(self._log_key, self._output.tail)
        return 0, ""

    @property
    def _log_key(self) -> str:
        return f"{self._order.attempt}/{contract.LOG_FILE}"


def title_of(attempt_key: str) -> str:
    return attempt_key.partition("/")[0]
