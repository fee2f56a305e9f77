"""Follows the operator's orders, and reports, until there is nothing left to do."""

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
from boss_trial.errors import ending_of, log_to_stderr
from boss_trial.worker.attempt import Attempt, Bench, title_of
from boss_trial.worker.disk import Disk
from boss_trial.worker.forking import Trainer

_log = logging.getLogger(__name__)

IDLE_VARIABLE = "BOSS_IDLE_SECONDS"
_DEFAULT_IDLE_SECONDS = 30  # about what a new worker would cost
_TICK_SECONDS = 0.02
_EAGER_SECONDS, _CALM_SECONDS = 0.1, 1  # between two looks at the orders


def serve(trainer: Trainer) -> int:
    log_to_stderr()
    name, store = os.environ.pop(WORKER_VARIABLE), open_store(os.environ[contract.STORE_VARIABLE])
    disk = Disk(Path(tempfile.gettempdir(), name))
    worker = Worker(name, Bench(trainer, store, disk))
    signal.signal(signal.SIGTERM, lambda *_: worker.stop())
    try:
        return ending_of(worker.run)[0]
    finally:
        shutil.rmtree(disk.folder, ignore_errors=True)


class Worker:
    def __init__(self, name: str, bench: Bench) -> None:
        self._name = name
        self._bench = bench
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
        """For a signal handler."""
        self._is_stopping = True
        for attempt in [*self._attempts.values()]:
            attempt.stop()

    def run(self) -> tuple[int, str]:
        if self._bench.store.has(report_key(self._name)):
            return 0, "An earlier pod of this Job has had its orders."
        self._report()
        busy_at = time.monotonic()
        while True:
            self._advance()
            self._talk()
            if any(attempt.state != "Ended" for attempt in self._attempts.values()):
                busy_at = time.monotonic()
            elif self._is_stopping:
                return contract.EXIT_INTERRUPTED, "The worker was stopped."
            elif not self._due() and time.monotonic() > busy_at + self._idle_seconds:
                _log.info("No work for %g s. Giving the GPU back.", self._idle_seconds)
                return 0, ""
            time.sleep(_TICK_SECONDS)

    def _advance(self) -> None:
        for key, attempt in self._attempts.items():
            if key not in self._orders or self._is_stopping:
                attempt.stop()
            attempt.watch()
        self._tidy_the_cache()
        news = [order for key, order in self._orders.items() if key not in self._known]
        self._known = {*self._orders}
        for order in news:
            self._bench.import_for(order)
        for order in self._due():
            _log.info("Starting %s", order.attempt)
            self._attempts[order.attempt] = Attempt(order, self._bench)
        for order in news:
            if order.attempt not in self._attempts:
                self._bench.fetch_parents(order)
        for attempt in self._attempts.values():
            attempt.hand_in()

    def _due(self) -> list[Order]:
        running = {key for key, attempt in self._attempts.items() if not attempt.has_exited}
        in_the_way = running | (self._orders.keys() - self._attempts.keys())
        return [
            order
            for key, order in self._orders.items()
            if not (self._is_stopping or key in self._attempts or order.after in in_the_way)
            if title_of(key) not in map(title_of, running)  # they would share a folder
        ]

    def _tidy_the_cache(self) -> None:
        """A trainer that has refused its inputs may have been given a damaged copy."""
        ended = [a.run for a in self._attempts.values() if a.state == "Uploading"]
        self._is_cache_suspect |= any(r.exit_code == contract.EXIT_MISCONFIGURED for r in ended)
        if self._is_cache_suspect and all(a.has_exited for a in self._attempts.values()):
            self._bench.disk.cache.clear()
            self._is_cache_suspect = False

    def _talk(self) -> None:
        """Attempts go on while the store is down."""
        if time.monotonic() < self._retry_at and not self._is_stopping:
            return
        try:
            self._report()
            self._read_orders()
        except (StoreError, TooLargeError, ValidationError) as error:
            _log.warning("Cannot reach the operator through the store: %s", error)
            self._retry_at = time.monotonic() + _CALM_SECONDS

    def _report(self) -> None:
        states = {key: attempt.state for key, attempt in self._attempts.items()}
        if states != self._reported or time.monotonic() > self._reported_at + BEAT_SECONDS:
            self._bench.sharing.settle()
            self._beat += 1
            runs = {key: attempt.run for key, attempt in self._attempts.items()}
            report = Report(beat=self._beat, runs=runs)
            self._bench.store.write(report_key(self._name), report.to_bytes())
            self._reported, self._reported_at = states, time.monotonic()

    def _read_orders(self) -> None:
        pause = _EAGER_SECONDS if self._expects_an_order() else _CALM_SECONDS
        if self._is_stopping or time.monotonic() < self._read_at + pause:
            return
        try:
            text = self._bench.store.read(ORDERS_KEY, limit=contract.MAX_DOCUMENT_BYTES)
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
