"""Caches the prepared data and recent checkpoints on a worker's disk.

Its readers check digests as they would of the store's files. Several processes use it at once, so
a file appears whole or not at all. Only checkpoints are evicted, as nobody reads those in place.
"""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from boss_core.contract import CHECKPOINT_FOLDER, SNAPSHOT_FILE
from boss_core.contract.workers import DISK_BYTES_VARIABLE
from boss_core.store import CHUNK_BYTES

SIZE_VARIABLE = "BOSS_CACHE_GIB"
_DEFAULT_GIB = 10
_DATA = "data"


def size_from_environment() -> int:
    size = int(float(os.getenv(SIZE_VARIABLE, _DEFAULT_GIB)) * 2**30)
    limit = int(os.getenv(DISK_BYTES_VARIABLE, 0))  # 0 on a node that does not count its disk
    return min(size, limit // 2) if limit else size


class Cache:
    def __init__(self, folder: Path, size: int) -> None:
        self._files, self._partial = folder / "files", folder / "partial"
        self._size = size

    def data_file(self, key: str) -> Path | None:
        path = self._files / key
        return path if is_data(key) and path.is_file() else None

    def could_hold(self, size: int) -> bool:
        return size <= self._capacity(sum(status.st_size for status in self._contents().values()))

    def read(self, key: str, remote_chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Yield a file's chunks from its copy, or else from `remote_chunks` while copying them."""
        if not _is_immutable(key):
            yield from remote_chunks
        elif copy := self._open(key):
            with copy:
                yield from iter(lambda: copy.read(CHUNK_BYTES), b"")
        else:
            yield from self._copying(key, remote_chunks)

    def add(self, key: str, file: Path) -> None:
        """Move a file into the cache, if room can be made."""
        with suppress(OSError):  # a full disk costs only speed
            if _is_immutable(key) and self._make_room(file.stat().st_size):
                (path := self._files / key).parent.mkdir(parents=True, exist_ok=True)
                file.replace(path)

    def invalidate(self, key: str) -> None:
        if _is_immutable(key):
            (self._files / key).unlink(missing_ok=True)

    def clear(self) -> None:
        shutil.rmtree(self._files, ignore_errors=True)

    def delete_partial_files(self, pid: int) -> None:
        """Delete the unfinished copies of a process that has ended."""
        for partial in self._partial.glob(f"{pid}-*"):
            partial.unlink(missing_ok=True)

    def _open(self, key: str) -> BinaryIO | None:
        with suppress(FileNotFoundError):
            os.utime(path := self._files / key)
            return path.open("rb")
        return None

    def _copying(self, key: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
        partial, size, is_whole = self._partial / f"{os.getpid()}-{uuid.uuid4()}", 0, True
        try:
            for chunk in chunks:
                size += len(chunk)
                if is_whole and not (size <= self._size and _append(partial, chunk)):
                    is_whole = False
                    partial.unlink(missing_ok=True)  # at once, as its reader may need the room
                yield chunk
            if is_whole:
                self.add(key, partial)
        finally:
            partial.unlink(missing_ok=True)

    def _capacity(self, used: int) -> int:
        """Return the most that the cache may hold, which leaves half of the disk to trials."""
        self._files.mkdir(parents=True, exist_ok=True)
        return min(self._size, (used + shutil.disk_usage(self._files).free) // 2)

    def _contents(self) -> dict[Path, os.stat_result]:
        found = {}
        for path in self._files.rglob("*"):
            with suppress(FileNotFoundError):  # another process has evicted it
                if path.is_file():
                    found[path] = path.stat()
        return found

    def _make_room(self, size: int) -> bool:
        files = self._contents()
        used = size + sum(status.st_size for status in files.values())
        excess = used - self._capacity(used)
        evictable = [path for path in files if not path.is_relative_to(self._files / _DATA)]
        if excess > sum(files[path].st_size for path in evictable):
            return False
        for path in sorted(evictable, key=lambda path: files[path].st_mtime_ns):
            if excess > 0:
                path.unlink(missing_ok=True)
                excess -= files[path].st_size
        return True


def _append(partial: Path, chunk: bytes) -> bool:
    with suppress(OSError):
        partial.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("ab") as file:
            file.write(chunk)
        return True
    return False


def is_data(key: str) -> bool:
    return key.startswith(f"{_DATA}/")


def _is_immutable(key: str) -> bool:
    is_weights = key.endswith(".safetensors") and not key.endswith(f"/{SNAPSHOT_FILE}")
    return is_data(key) or is_weights or f"/{CHECKPOINT_FOLDER}/" in key
