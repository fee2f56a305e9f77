"""Lists, packs and unpacks a script's files. A folder is stored as a zip file."""

import contextlib
import io
import os
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from boss_core.documents import digest_of_file
from boss_core.store import CHUNK_BYTES, Stream

CLOCK_TICK = 0.01  # a file's time may be behind by this many seconds


class Stamp(NamedTuple):
    size: int
    modified_ns: int


def stamps(path: Path) -> dict[Path, Stamp]:
    """Return the size and time of a file, or of each file in a folder. Links are followed."""
    files = _files_in(path) if path.is_dir() else [path]
    found = {}
    for file in files:
        with contextlib.suppress(OSError):  # the script has just deleted it, or it leads nowhere
            if file.is_file():
                found[file] = Stamp((status := file.stat()).st_size, status.st_mtime_ns)
    return found


def digests(folder: Path, name: str) -> dict[str, str]:
    """Return the digests of the files of the checkpoint `name`, by their paths from `folder`."""
    paths = stamps(folder / name)
    return {path.relative_to(folder).as_posix(): digest_of_file(path) for path in paths}


def _files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) not in above:  # a link such as latest -> . would never end
        with contextlib.suppress(FileNotFoundError):
            for path in sorted(folder.iterdir()):
                yield from _files_in(path, (*above, real)) if path.is_dir() else [path]


def chunks_of(file: Path) -> Iterator[bytes]:
    with file.open("rb") as source:
        yield from iter(lambda: source.read(CHUNK_BYTES), b"")


def pack(members: Mapping[str, Path], notes: dict[str, bytes] | None = None) -> Stream:
    """Return a zip file of the files and `notes`, made as it is read. Weights do not compress."""

    def chunks() -> Iterator[bytes]:
        pipe = _Pipe()
        with zipfile.ZipFile(pipe, "w") as zipped:
            for name, content in (notes or {}).items():
                zipped.writestr(name, content)
            for name, file in members.items():
                info = zipfile.ZipInfo.from_file(file, name, strict_timestamps=False)
                # A script may resume from its newest file, and zip's own times are too coarse.
                info.comment = b"%d" % file.stat().st_mtime_ns
                with zipped.open(info, "w") as member:
                    for chunk in chunks_of(file):
                        member.write(chunk)
                        yield pipe.take()
        yield pipe.take()

    return Stream(sum(file.stat().st_size for file in members.values()), chunks)


class _Pipe(io.RawIOBase):
    """Holds what has been written until it is taken."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        taken, self._pieces = b"".join(self._pieces), []
        return taken


def unpack(archive: Path, into: Path) -> None:
    """Turn an archive into its files. zipfile keeps them inside the folder, and makes no links."""
    times = {}
    with zipfile.ZipFile(archive) as zipped:
        if sum(member.file_size for member in zipped.infolist()) > archive.stat().st_size:
            raise zipfile.BadZipFile("it holds more than its size")
        # From the end, which is then cut off, so that only one file at a time is there twice.
        for member in sorted(zipped.infolist(), key=lambda member: -member.header_offset):
            path = Path(zipped.extract(member, into))
            os.truncate(archive, member.header_offset)
            if member.external_attr >> 16 & 0o100:
                path.chmod(0o755)
            if member.comment.isdigit():
                times[path] = int(member.comment)
    archive.unlink()
    for path in sorted(times, key=times.__getitem__):  # a folder is as new as its newest file
        for each in (path, *(folder for folder in path.parents if into in folder.parents)):
            os.utime(each, ns=(times[path],) * 2)


def restore_checkpoint(stored: Path, name: str, into: Path) -> Path:
    """Turn a downloaded checkpoint into the file or folder `into/name`, and return that.

    `stored` must have its name from the store, which tells a file from a zipped folder.
    """
    into.mkdir(parents=True, exist_ok=True)
    if stored.name == name:
        shutil.move(stored, into / name)
    else:
        unpack(stored, into)
    return into / name
