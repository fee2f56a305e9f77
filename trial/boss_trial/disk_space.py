"""Checks that a large file has room on a disk, before any time is spent on it."""

import os
import shutil
from pathlib import Path

from boss_core.contract.workers import DISK_BYTES_VARIABLE
from boss_core.formatting import format_size

ADVICE = "Point TMPDIR at a larger disk. In a cluster, raise ephemeral-storage in resources."


def free_bytes(path: Path) -> int:
    """Return the room on the disk that has, or would have, this path."""
    return shutil.disk_usage(next(each for each in (path, *path.parents) if each.exists())).free


def room_in(scratch: Path, *, used: int) -> int:
    """Return what a trial may still write: a pod is evicted at its limit, whatever is free."""
    free, limit = free_bytes(scratch), int(os.getenv(DISK_BYTES_VARIABLE, 0))
    return min(free, limit - used) if limit else free


def why_no_room(what: str, size: int, folder: Path) -> str | None:
    if size <= (free := free_bytes(folder)):
        return None
    return f"{what} needs {format_size(size)} in {folder}, which has {format_size(free)} free."
