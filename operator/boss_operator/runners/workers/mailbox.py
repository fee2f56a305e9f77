"""Writes the orders and reads the reports. Trials can write there too, so neither is trusted."""

import time
from collections.abc import Callable

from boss_core.contract.workers import (
    BEAT_SECONDS,
    ORDERS_KEY,
    REPORTS_FOLDER,
    Order,
    Orders,
    Report,
    report_key,
)
from boss_core.migrations import read_if_valid
from boss_core.store import Entry, Store, StoreError

SILENCE_SECONDS = 10 * BEAT_SECONDS


class Mailbox:
    def __init__(self, store: Store, monotonic: Callable[[], float] = time.monotonic) -> None:
        self.reports: dict[str, Report] = {}
        self._store = store
        self._monotonic = monotonic
        self._sent: list[Order] | None = None
        self._read: dict[str, Entry] = {}
        self._polled: dict[str, Entry] = {}
        self._heard_at: dict[str, float] = {}

    def last_orders(self) -> list[Order]:
        """Read the orders that an earlier operator left in the store."""
        stored = read_if_valid(self._store, ORDERS_KEY, Orders)
        self._sent = stored.orders if stored else []
        return [*self._sent]

    def send(self, orders: list[Order]) -> None:
        if orders != self._sent:
            self._sent = None  # a write that fails may still have arrived
            self._store.write(ORDERS_KEY, Orders(orders=orders).to_bytes())
            self._sent = [*orders]

    def collect(self) -> None:
        """Read the reports that have changed."""
        try:
            listed = self._listed()
            for name, _ in listed.items() - self._read.items():
                if report := read_if_valid(self._store, report_key(name), Report):
                    self.reports[name] = report
                    self._heard_at[name] = self._monotonic()
        except StoreError:
            self._heard_at.clear()  # the workers could not write either
            raise
        self._read = listed

    def has_news(self) -> bool:
        """Whether a report has changed since the last call. Another thread may call this."""
        before, self._polled = self._polled, self._listed()
        return self._polled not in (before, self._read)

    def is_silent(self, worker: str) -> bool:
        now = self._monotonic()
        return now - self._heard_at.setdefault(worker, now) > SILENCE_SECONDS

    def keep_only(self, workers: set[str]) -> None:
        """Delete the reports of all other workers."""
        for name in (self._read.keys() | self.reports.keys()) - workers:
            self._store.delete(report_key(name))
            self.reports.pop(name, None)
        self._read = {name: entry for name, entry in self._read.items() if name in workers}
        self._heard_at = {name: at for name, at in self._heard_at.items() if name in workers}

    def _listed(self) -> dict[str, Entry]:
        entries = self._store.within(REPORTS_FOLDER).entries()
        return {key.removesuffix(".json"): it for key, it in entries.items() if "/" not in key}
