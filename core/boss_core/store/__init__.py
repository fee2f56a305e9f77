"""Where assignments, weights and results live: a folder or a prefix of an S3 bucket."""

from pathlib import Path

from boss_core.store.base import (
    CHUNK_BYTES,
    Content,
    Entry,
    MissingError,
    Store,
    StoreError,
    StoreRefusedError,
    Stream,
    TooLargeError,
    VersionsKeptError,
    stays_inside,
)
from boss_core.store.folder import FolderStore

__all__ = [
    "CHUNK_BYTES",
    "Content",
    "Entry",
    "FolderStore",
    "MissingError",
    "Store",
    "StoreError",
    "StoreRefusedError",
    "Stream",
    "TooLargeError",
    "VersionsKeptError",
    "open_store",
    "stays_inside",
]


def open_store(uri: str) -> Store:
    if uri.startswith("s3://"):
        from boss_core.store.s3 import S3Store  # local trials skip the slow import of boto3

        return S3Store(uri)
    return FolderStore(Path(uri))
