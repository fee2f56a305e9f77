"""A worker in a pod, which polls the store for orders and writes its reports there."""

import logging
import os
import shutil
import signal
import tempfile
import time
from pathlib import Path

from pydantic import ValidationError

from boss_core import contract
from boss_core.contract.workers import (
    BEAT_SECONDS,
    ORDERS_KEY,
    WORKER_VARIABLE,
    Order,
    Orders,
    Report,
    report_key,
)
from boss_core.store import MissingError, StoreError, TooLargeError, open_store
from boss_trial.errors import log_to_stderr, run_to_exit
from boss_trial.worker.attempt import Attempt, WorkerContext
from boss_trial.worker.disk import Disk
from boss_trial.worker.forking import Trainer

_log = logging.getLogger(__name__)

IDLE_VARIABLE = "BOSS_IDLE_SECONDS"
_DEFAULT_IDLE_SECONDS = 30  # about what a new worker would cost
_TICK_SECONDS = 0.02
_FAST_POLL_SECONDS, _SLOW_POLL_SECONDS = 0.1, 1


def serve(trainer: Trainer) -> int:
    log_to_stderr()
    name, store = os.environ.pop(WORKER_VARIABLE), open_store(os.environ[contract.STORE_VARIABLE])
    disk = Disk(Path(tempfile.gettempdir(), name))
    worker = Worker(name, WorkerContext(trainer, store, disk))
    signal.signal(signal.SIGTERM, lambda *_: worker.stop())
    try:
        return run_to_exit(worker.run)[0]
    finally:
        shutil.rmtree(disk.folder, ignore_errors=True)


class Worker:
    def __init__(self, name: str, context: WorkerContext) -> None:
        self._name = name
        self._context = context
        self._idle_seconds = float(os.getenv(IDLE_VARIABLE, _DEFAULT_IDLE_SECONDS))
        self._orders: dict[str, Order] = {}
        self._attempts: dict[str, Attempt] = {}
        self._known: set[str] = set()
        self._is_stopping = False
        self._is_cache_suspect = False
        self._beat = 0
        self._reported: object = None
        self._read_at = self._reported_at = self._retry_at = 0.0

    def stop(self) -> None:
        """Stop all attempts, and start no more. This is safe in a signal handler."""
        self._is_stopping = True
        for attempt in [*self._attempts.values()]:
            attempt.stop()

    def run(self) -> tuple[int, str]:
        if self._context.store.has(report_key(self._name)):
            return 0, "An earlier pod of this Job has already run."
        self._report()
        busy_at = time.monotonic()
        while True:
            self._advance()
            self._sync_with_store()
            if any(attempt.state != "Ended" for attempt in self._attempts.values()):
                busy_at = time.monotonic()
            elif self._is_stopping:
                return contract.EXIT_INTERRUPTED, "The worker was stopped."
            elif not self._due() and time.monotonic() > busy_at + self._idle_seconds:
                _log.info("No work for %g s. Releasing the GPU.", self._idle_seconds)
                return 0, ""
            time.sleep(_TICK_SECONDS)

    def _advance(self) -> None:
        for key, attempt in self._attempts.items():
            if key not in self._orders or self._is_stopping:
                attempt.stop()
            attempt.poll()
        self._clear_suspect_cache()
        new_orders = [order for key, order in self._orders.items() if key not in self._known]
        self._known = {*self._orders}
        for order in new_orders:
            self._context.preload(order)
        for order in self._due():
            _log.info("Starting %s", order.attempt)
            self._attempts[order.attempt] = Attempt(order, self._context)
        for order in new_orders:
            if order.attempt not in self._attempts:
                self._context.prefetch(order)
        for attempt in self._attempts.values():
            attempt.upload()

    def _due(self) -> list[Order]:
        """Return the orders that can start now."""
        running = {key for key, attempt in self._attempts.items() if not attempt.has_exited}
        unfinished = running | (self._orders.keys() - self._attempts.keys())
        titles = {
            attempt.order.title for attempt in self._attempts.values() if not attempt.has_exited
        }
        return [
            order
            for key, order in self._orders.items()
            if not (self._is_stopping or key in self._attempts or order.after in unfinished)
            if order.title not in titles  # two attempts at one trial would share a folder
        ]

    def _clear_suspect_cache(self) -> None:
        """Empty the cache after a trainer has refused its inputs, as a copy may be damaged."""
        ended = [a.run for a in self._attempts.values() if a.state == "Uploading"]
        self._is_cache_suspect |= any(r.exit_code == contract.EXIT_MISCONFIGURED for r in ended)
        if self._is_cache_suspect and all(a.has_exited for a in self._attempts.values()):
            self._context.disk.cache.clear()
            self._is_cache_suspect = False

    def _sync_with_store(self) -> None:
        """Write the report and read the orders. Attempts go on while the store is down."""
        if time.monotonic() < self._retry_at and not self._is_stopping:
            return
        try:
            self._report()
            self._read_orders()
        except (StoreError, TooLargeError, ValidationError) as error:
            _log.warning("Cannot reach the operator through the store: %s", error)
            self._retry_at = time.monotonic() + _SLOW_POLL_SECONDS

    def _report(self) -> None:
        states = {key: attempt.state for key, attempt in self._attempts.items()}
        if states != self._reported or time.monotonic() > self._reported_at + BEAT_SECONDS:
            self._context.gpu.update()
            self._beat += 1
            runs = {key: attempt.run for key, attempt in self._attempts.items()}
            report = Report(beat=self._beat, runs=runs)
            self._context.store.write(report_key(self._name), report.to_bytes())
            self._reported, self._reported_at = states, time.monotonic()

    def _read_orders(self) -> None:
        pause = _FAST_POLL_SECONDS if self._expects_an_order() else _SLOW_POLL_SECONDS
        if self._is_stopping or time.monotonic() < self._read_at + pause:
            return
        try:
            text = self._context.store.read(ORDERS_KEY, limit=contract.MAX_DOCUMENT_BYTES)
        except MissingError:
            text = Orders().to_bytes()
        orders = Orders.model_validate_json(text).orders
        self._orders = {order.attempt: order for order in orders if order.worker == self._name}
        self._read_at = time.monotonic()
        for key in self._attempts.keys() - self._orders.keys():
            if self._attempts[key].state == "Ended":
                del self._attempts[key]

    def _expects_an_order(self) -> bool:
        if self._orders.keys() - self._attempts.keys():
            return False
        states = [attempt.state for attempt in self._attempts.values()]
        return "Running" not in states or "Ending" in states or "Ended" in states
