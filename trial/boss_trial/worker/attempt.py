"""One attempt in a pod's worker: it is forked, watched, and its results are uploaded."""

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
from boss_trial.errors import MisconfiguredError, run_to_exit
from boss_trial.gpu_sharing import SharedGpu, divide_threads
from boss_trial.redacting import secrets_of_attempt
from boss_trial.worker import oom
from boss_trial.worker.disk import DISK_VARIABLE, Disk
from boss_trial.worker.forecast import EndForecast
from boss_trial.worker.forking import Fork, Trainer
from boss_trial.worker.log import Log
from boss_trial.workspace import Workspace, write_with_retries

_GRACE_SECONDS = 55  # of the 60 that a pod has. The rest is for uploads
_KILLED = 128 + signal.SIGKILL
_ORIGINAL_ENVIRONMENT = dict(os.environ)


@dataclass
class WorkerContext:
    """What the attempts of a worker share."""

    trainer: Trainer
    store: Store
    disk: Disk
    gpu: SharedGpu = field(default_factory=SharedGpu)
    seconds_per_epoch: float = math.inf
    """The pace of the last attempt that succeeded."""

    def variables(self, order: Order) -> dict[str, str]:
        disk = {DISK_VARIABLE: str(self.disk.folder)} if self.trainer.is_ours else {}
        threads = divide_threads(order.places, _ORIGINAL_ENVIRONMENT)
        return {contract.STORE_VARIABLE: self.store.uri, **order.variables, **disk, **threads}

    def secrets(self, order: Order) -> Secrets:
        """Return what to hide in a log. Our trainers hide their assignment's secrets."""
        if self.trainer.is_ours:
            return Secrets.of()
        return secrets_of_attempt(self.store, order.attempt, sys.argv)

    def preload(self, order: Order) -> None:
        os.environ.update(divide_threads(order.places, _ORIGINAL_ENVIRONMENT))  # read on import
        self.trainer.preload(self.variables(order))

    def prefetch(self, order: Order) -> None:
        """Read a queued attempt's input checkpoints into the cache, in the background."""

        def fetch() -> int:
            # The attempt will meet the same error, and report it.
            with suppress(MisconfiguredError, StoreError, LookupError, ValueError):
                workspace = Workspace.from_environment(self.variables(order))
                for parent in workspace.assignment.inputs:
                    entry = workspace.store.entry(parent.key)
                    if entry and self.disk.cache.could_hold(entry.size):
                        workspace.store.digest(parent.key, limit=entry.size)
            return 0

        if self.trainer.is_ours:
            Fork(fetch)


class Attempt:
    def __init__(self, order: Order, context: WorkerContext) -> None:
        self.order = order
        self._context = context
        self._outbox = context.disk.outbox(order.attempt)
        # The same in every attempt at a trial, as a script may write it into what it saves.
        name = digest_of(context.store.uri_of(order.title).encode())[-12:]
        self._scratch = Path(tempfile.gettempdir(), f"boss-{name}")
        for folder in (self._outbox, self._scratch):
            folder.mkdir(parents=True, exist_ok=True)
        self._log = Log(self._outbox.with_suffix(".log"), order.attempt, context.secrets(order))
        self._run = Run(state="Running", started_at=datetime.now(UTC))
        self._started = time.monotonic()
        usual = context.seconds_per_epoch * order.epochs
        self._end = EndForecast(order.epochs, resumes=bool(order.snapshot), usual_seconds=usual)
        self._oom_kills_before = oom.kill_count()
        self._deadline = self._started + (order.deadline_seconds or math.inf)
        self._kill_at = math.inf
        self._usage = context.gpu.join()
        variables = context.variables(order) | {"TMPDIR": str(self._scratch)}
        with self._log.path.open("ab") as output:
            self._process = context.trainer.fork(variables, output.fileno())
        self._upload: Fork | None = None

    @property
    def run(self) -> Run:
        """The attempt's entry in the worker's report."""
        usage = self._usage
        return self._run.replace(neighbours=usage.neighbours, share=min(1, usage.share))

    @property
    def state(self) -> str:
        return self._run.state

    @property
    def has_exited(self) -> bool:
        return self._run.has_exited

    def stop(self) -> None:
        """Send SIGTERM, and give it time for a snapshot before it is killed."""
        if self._kill_at == math.inf:
            self._kill_at = time.monotonic() + _GRACE_SECONDS
            self._process.send_signal(signal.SIGTERM)

    def poll(self) -> None:
        """Update the state. This must be quick, as the next attempt may be waiting for the GPU."""
        if self.has_exited:
            return
        if (code := self._process.poll()) is not None:
            self._record_exit(code)
        elif time.monotonic() > self._kill_at:
            self._process.send_signal(signal.SIGKILL)
        elif time.monotonic() > self._deadline:
            self.stop()
        else:
            is_near = self._end.is_near(time.monotonic() - self._started, self._epochs_done())
            self._run = self._run.replace(state="Ending" if is_near else "Running")

    def upload(self) -> None:
        """Copy the log to the store while the attempt runs, and the outbox once it has exited."""
        if not self.has_exited:
            self._log.follow()
            self._log.save_if_due(self._context.store)
        elif self._upload is None:
            self._upload = Fork(lambda: run_to_exit(self._send_outbox)[0])
        elif self.state == "Uploading" and (code := self._upload.poll()) is not None:
            if code and not self._run.exit_code:
                self._run = self._run.replace(
                    exit_code=contract.EXIT_INTERRUPTED, output="Its result could not be uploaded."
                )
            self._run = self._run.replace(state="Ended")
            self._log.path.unlink()
            shutil.rmtree(self._outbox, ignore_errors=True)

    def _epochs_done(self) -> int:
        with suppress(OSError, ValidationError):
            text = (self._outbox / contract.PROGRESS_FILE).read_bytes()
            return contract.Progress.model_validate_json(text).epoch
        return 0

    def _record_exit(self, code: int) -> None:
        context = self._context
        if code and self._kill_at != math.inf:  # it was stopped, and perhaps had to be killed
            code = contract.EXIT_INTERRUPTED
        self._process.kill_all()
        context.gpu.leave(self._usage)
        self._log.finish()
        last_lines = self._log.tail[-MAX_OUTPUT:].decode(errors="replace") if code else ""
        was_alone = not self._usage.neighbours
        if code == _KILLED and was_alone and oom.kill_count() > self._oom_kills_before:
            code, last_lines = contract.EXIT_MISCONFIGURED, oom.ADVICE
        self._run = self._run.replace(
            state="Uploading", exited_at=datetime.now(UTC), exit_code=code, output=last_lines
        )
        shutil.rmtree(self._scratch, ignore_errors=True)
        context.disk.cache.delete_partial_files(self._process.pid)
        if code == 0:
            context.seconds_per_epoch = self._usage.seconds / self.order.epochs

    def _send_outbox(self) -> tuple[int, str]:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        store = open_store(self._context.store.uri)  # a fork needs connections of its own
        disk = self._context.disk
        for key in disk.unsent(self.order.attempt):
            write_with_retries(store, key, disk.outbox(key))
            disk.cache.add(key, disk.outbox(key))
        self._log.save(store)
        return 0, ""
