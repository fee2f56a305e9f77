"""The store inside a worker: reads go through the cache, and results through the outbox."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from boss_core.contract import (
    MAX_WEIGHTS_BYTES,
    PARTIAL_RESULT_FILE,
    PROGRESS_FILE,
    RESULT_FILE,
    SNAPSHOT_FILE,
)
from boss_core.store import Content, Entry, Store, StoreError
from boss_core.store.base import open_binary, size_of
from boss_trial.worker import cache

DISK_VARIABLE = "BOSS_WORKER_DISK"
# A larger file skips the outbox, where it would take its room twice and get no heartbeat.
_LARGE_BYTES = 2**30


class Disk:
    """A worker's folder, which holds the cache and the outbox."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cache = cache.Cache(folder / "cache", cache.size_from_environment())

    def outbox(self, key: str) -> Path:
        return self.folder / "outbox" / key

    def unsent(self, attempt_key: str) -> list[str]:
        """Return the keys to upload, the results last. With no result there are none."""
        folder = self.outbox(attempt_key)
        names = {
            file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()
        }
        if not (results := [name for name in (PARTIAL_RESULT_FILE, RESULT_FILE) if name in names]):
            return []
        ordered = [*names - {PROGRESS_FILE, *results}, *results]
        return [f"{attempt_key}/{name}" for name in ordered]


class CachedStore(Store):
    def __init__(self, remote: Store, disk: Disk, prefix: str = "") -> None:
        self.uri = remote.uri
        self._remote = remote
        self._disk = disk
        self._prefix = prefix

    def write(self, key: str, data: Content) -> None:
        """Leave a trial's checkpoint and result in the outbox, so that it can exit at once."""
        name = (full_key := self._prefix + key).split("/", 2)[-1]
        if name == PROGRESS_FILE:
            with suppress(StoreError):
                self._write_to_outbox(full_key, data)  # for the worker's forecast
        elif (
            full_key.startswith("trial-")
            and name != SNAPSHOT_FILE
            and size_of(data) <= _LARGE_BYTES
        ):
            self._write_to_outbox(full_key, data)
            return
        self._disk.cache.invalidate(full_key)
        self._remote.write(key, data)

    def copy(self, key: str, source_uri: str) -> None:
        self._remote.copy(key, source_uri)

    def delete(self, key: str) -> None:
        self._remote.delete(key)

    def entry(self, key: str) -> Entry | None:
        return self._remote.entry(key)

    def entries(self) -> dict[str, Entry]:
        return self._remote.entries()

    def keys(self) -> list[str]:
        return self._remote.keys()

    def folders(self) -> list[str]:
        return self._remote.folders()

    def within(self, prefix: str) -> "CachedStore":
        return CachedStore(self._remote.within(prefix), self._disk, f"{self._prefix}{prefix}/")

    def path_of(self, key: str) -> Path | None:
        return self._disk.cache.data_file(self._prefix + key)

    @cached_property
    def keeps_copies(self) -> bool:
        """Whether the prepared data fits in the cache whole. A part of it would not help."""
        if not cache.is_data(self._prefix):
            return False
        return self._disk.cache.could_hold(sum(entry.size for entry in self.entries().values()))

    def _chunks(self, key: str) -> Iterator[bytes]:
        # The reader's own limit is the one that counts.
        remote_chunks = self._remote.stream(key, limit=MAX_WEIGHTS_BYTES**2)
        full_key = self._prefix + key
        if cache.is_data(full_key) and not (self.path_of(key) or self.keeps_copies):
            return remote_chunks
        return self._disk.cache.read(full_key, remote_chunks)

    def _write_to_outbox(self, key: str, data: Content) -> None:
        """Write a file atomically, with no fsync, as the disk goes when the worker does."""
        path, draft = self._disk.outbox(key), self._disk.outbox(f"{key}.draft")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file, open_binary(data) as source:
                shutil.copyfileobj(source, file)
            draft.replace(path)
        except OSError as error:
            raise StoreError(f"The worker's disk: {error}") from error
