"""The interface of a store, and its errors."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from boss_core.documents import digest_of_stream

CHUNK_BYTES = 2**20


class StoreError(Exception):
    """A request to the store has failed. It may succeed later."""


class StoreRefusedError(StoreError):
    """The credentials, the permissions or the bucket are wrong."""


class VersionsKeptError(StoreError):
    """The key has been deleted, but a versioned bucket still holds what was in it."""


class MissingError(LookupError):
    """Nothing is stored under the key."""


class TooLargeError(ValueError):
    """The object under the key exceeds the reader's size limit."""


class Entry(NamedTuple):
    size: int
    revision: str
    """An ETag or a modification time, which changes with the content."""


class Stream(NamedTuple):
    """Content that is made while it is written. If `chunks` raises, nothing is stored."""

    size: int
    """Roughly: enough to choose how to send it."""
    chunks: Callable[[], Iterator[bytes]]
    """Yields the content, from its start at each call."""


Content = bytes | Path | Stream


class Store(ABC):
    uri: str

    @abstractmethod
    def write(self, key: str, data: Content) -> None:
        """Write the key atomically. A file is copied without being loaded."""

    @abstractmethod
    def copy(self, key: str, source_uri: str) -> None:
        """Copy a file from a store of the same kind, without loading it."""

    @abstractmethod
    def delete(self, key: str) -> None:
        """Delete the key, if it exists."""

    @abstractmethod
    def entry(self, key: str) -> Entry | None:
        """Return the key's size and revision, or None if it does not exist."""

    @abstractmethod
    def entries(self) -> dict[str, Entry]:
        """Return the entry of every key, sorted by key."""

    @abstractmethod
    def keys(self) -> list[str]:
        """Return every key, sorted."""

    @abstractmethod
    def folders(self) -> list[str]:
        """List the names of the immediate sub-folders, sorted. An emptied one may be listed."""

    @abstractmethod
    def within(self, prefix: str) -> "Store":
        """Return the store of the keys under that prefix."""

    @abstractmethod
    def _chunks(self, key: str) -> Iterator[bytes]: ...

    def purge(self, key: str) -> None:
        """Delete the key with the versions that a bucket would keep. It cannot be undone."""
        self.delete(key)

    def uri_of(self, key: str) -> str:
        return f"{self.uri}/{key}"

    def path_of(self, key: str) -> Path | None:
        """Return the path at which the key can be read in place, if there is one."""
        return None

    @property
    def keeps_copies(self) -> bool:
        """Whether a key that has been read can then be read in place."""
        return False

    def has(self, key: str) -> bool:
        return self.entry(key) is not None

    def read(self, key: str, *, limit: int) -> bytes:
        return b"".join(self.stream(key, limit=limit))

    def download(self, key: str, path: Path, *, limit: int) -> str:
        """Write the key's content to `path`, and return its digest."""

        def written() -> Iterator[bytes]:
            with path.open("wb") as file:
                for chunk in self.stream(key, limit=limit):
                    file.write(chunk)
                    yield chunk

        return digest_of_stream(written())

    def digest(self, key: str, *, limit: int) -> str:
        return digest_of_stream(self.stream(key, limit=limit))

    def stream(self, key: str, *, limit: int) -> Iterator[bytes]:
        size = 0
        for chunk in self._chunks(key):
            size += len(chunk)
            if size > limit:
                raise TooLargeError(f"{self.uri_of(key)} is larger than {limit:,} bytes")
            yield chunk


def stays_inside(key: str) -> bool:
    """Whether the key has no `..`, by which some S3 servers would leave its folder."""
    return ".." not in key.replace("\\", "/").split("/")


def size_of(data: Content) -> int:
    if isinstance(data, Stream):
        return data.size
    return data.stat().st_size if isinstance(data, Path) else len(data)


def open_binary(data: Content) -> BinaryIO:
    if isinstance(data, Stream):
        return io.BufferedReader(_ChunkReader(data.chunks()))
    return data.open("rb") if isinstance(data, Path) else io.BytesIO(data)


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
