"""Tells whether a file or a folder still holds what it did, even after a move or a fresh clone."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from boss_client.storage.run_folder import NAMESPACE
from boss_core.contract import MODEL_CARD_FILE
from boss_core.documents import digest_of_file
from boss_core.programs.script.spec import CARD_FILE
from boss_core.store import open_store

MAX_FILES = 200_000
MAX_HASHED_FILES = 20_000
MAX_HASHED_BYTES = 2**30

_LEDGER = "ledger.db"
# A folder with one of these is a pulled winner or an environment.
_NO_INPUT = {CARD_FILE, MODEL_CARD_FILE, "pyvenv.cfg"}


class Stamp(NamedTuple):
    size: int
    modified: int | str
    """The time of modification in nanoseconds, or an ETag."""
    digest: str | None = None


Stamps = dict[str, Stamp]  # by the path within a folder. A file on its own is named ""


@dataclass
class Fingerprint:
    location: str
    """Where it was taken. The files of a copy have other times."""
    files: Stamps

    def differences(self, location: str, now: Stamps) -> dict[str, str]:
        """Return "changed", "added" or "removed" for each file that differs."""
        found = dict.fromkeys(self.files.keys() - now.keys(), "removed")
        for name, stamp in now.items():
            if name not in self.files:
                found[name] = "added"
            elif not self._is_same(location, name, stamp):
                found[name] = "changed"
        return found

    def _is_same(self, location: str, name: str, now: Stamp) -> bool:
        then = self.files[name]
        if now.size != then.size or now.modified == then.modified:
            return now.size == then.size
        if not then.digest:
            return location != self.location
        if _digest(Path(location, name)) != then.digest:
            return False
        self.files[name] = then._replace(modified=now.modified)  # so that it is read only once
        return True


def fingerprint(location: str, files: Stamps) -> Fingerprint:
    """Return a fingerprint in which the smallest files are hashed, as far as the limits go."""
    hashed, room = dict(files), 0 if "://" in location else MAX_HASHED_BYTES
    for name in sorted(files, key=lambda name: files[name].size)[:MAX_HASHED_FILES]:
        if (room := room - files[name].size) <= 0:
            break
        hashed[name] = files[name]._replace(digest=_digest(Path(location, name)))
    return Fingerprint(location, hashed)


def listing(location: str, counts: Callable[[str], bool]) -> Stamps:
    """Return the stamp of a file, or of each file in a folder whose name `counts`."""
    if "://" not in location:
        return dict(islice(_walk(location, "", counts, set()), MAX_FILES))
    folder, _, name = location.rpartition("/")
    if entries := open_store(location).entries():
        return {key: Stamp(*entry) for key, entry in entries.items() if counts(key)}
    entry = open_store(folder).entry(name) if name and folder != "s3:/" else None
    return {"": Stamp(*entry)} if entry else {}


def _walk(
    path: str, name: str, counts: Callable[[str], bool], seen: set[tuple[int, int]]
) -> Iterator[tuple[str, Stamp]]:
    with suppress(OSError):  # whoever reads it will say so
        status = os.stat(path)  # noqa: PTH116 (pathlib would double the time)
        if stat.S_ISREG(status.st_mode) and (not name or counts(name)):
            yield name, Stamp(status.st_size, status.st_mtime_ns)
        elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in seen:
            seen.add((status.st_dev, status.st_ino))
            inside = sorted(os.listdir(path))  # noqa: PTH208
            if _LEDGER in inside:
                inside = [e for e in inside if e != NAMESPACE and not e.startswith(_LEDGER)]
            for each in inside if not name or _NO_INPUT.isdisjoint(inside) else []:
                if not each.startswith(".") and each != "__pycache__":
                    yield from _walk(f"{path}/{each}", f"{name}/{each}".lstrip("/"), counts, seen)


def _digest(path: Path) -> str | None:
    try:
        return digest_of_file(path)
    except OSError:
        return None
