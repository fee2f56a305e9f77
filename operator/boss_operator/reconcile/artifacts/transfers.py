"""Hashes and copies large checkpoints in threads, so that a pass never waits for one.

The work belongs to the process and not to a reconciler, which is made anew after any error.
"""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast

from boss_core.contract import size_limit
from boss_core.store import Store, TooLargeError
from boss_operator.samplers.background import PendingError

T = TypeVar("T")
Wake = Callable[[], object]

LARGE_BYTES = 2**28
_KEEP_SECONDS = 600  # since a pass last asked. After that the file is read again, as disks decay
_TURNS = threading.Semaphore(4)
_LOCK = threading.Lock()
_wake: ContextVar[Wake | None] = ContextVar("wake", default=None)


@dataclass
class _Transfer:
    future: Future[Any] = field(default_factory=Future)
    used_at: float = field(default_factory=time.monotonic)


_transfers: dict[Hashable, _Transfer] = {}


@contextmanager
def in_background(wake: Wake | None) -> Iterator[None]:
    """Have large files raise `PendingError` here, and call `wake` later. With None, they block."""
    token = _wake.set(wake)
    try:
        yield
    finally:
        _wake.reset(token)


def digest(store: Store, key: str) -> str:
    """Return the digest of a checkpoint."""
    compute = partial(store.digest, key, limit=size_limit(key))
    entry = store.entry(key)
    if entry and entry.size > size_limit(key):
        raise TooLargeError(f"{store.uri_of(key)} is larger than {size_limit(key):,} bytes")
    if entry and entry.size > LARGE_BYTES and _wake.get():
        return _result((store.uri_of(key), entry), compute, keep=True)
    return compute()


def copy(source: Store, source_key: str, target: Store, key: str) -> None:
    """Copy a checkpoint. A large one that is there already is left as it is."""
    compute = partial(target.copy, key, source.uri_of(source_key))
    entry = source.entry(source_key)
    if not (entry and entry.size > LARGE_BYTES and _wake.get()):
        compute()
        return
    while not ((there := target.entry(key)) and there.size == entry.size):
        _result(target.uri_of(key), compute, keep=False)


def _result(name: Hashable, compute: Callable[[], T], *, keep: bool) -> T:
    now = time.monotonic()
    with _LOCK:
        for other, old in [*_transfers.items()]:
            if old.future.done() and now > old.used_at + _KEEP_SECONDS:
                del _transfers[other]
        if (transfer := _transfers.get(name)) is None:
            transfer = _transfers[name] = _Transfer()
            # A daemon, which a pool's threads are not: nothing should wait for it at the exit.
            arguments = transfer, compute, _wake.get()
            threading.Thread(target=_run, args=arguments, daemon=True).start()
            raise PendingError
        transfer.used_at = now
        if not transfer.future.done():
            raise PendingError
        if transfer.future.exception() or not keep:
            del _transfers[name]
    return cast(T, transfer.future.result())


def _run(transfer: _Transfer, compute: Callable[[], object], wake: Wake) -> None:
    try:
        with _TURNS:
            outcome = partial(transfer.future.set_result, compute())
    except Exception as error:  # raised in the pass that asks next
        outcome = partial(transfer.future.set_exception, error)
    transfer.used_at = time.monotonic()
    outcome()
    wake()
