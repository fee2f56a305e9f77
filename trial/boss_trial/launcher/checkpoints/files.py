"""Lists, packs and unpacks a script's files. A folder is stored as a zip file."""

import contextlib
import os
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from boss_core.documents import digest_of_file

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


def pack(
    members: Mapping[str, Path], archive: Path, notes: dict[str, bytes] | None = None
) -> None:
    """Write files and `notes` to a zip file, by their names in it. Weights do not compress."""
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as zipped:
        for name, content in (notes or {}).items():
            zipped.writestr(name, content)
        for name, file in members.items():
            zipped.write(file, name)
            # A script may resume from its newest file, and zip's own times are too coarse.
            zipped.getinfo(name).comment = b"%d" % file.stat().st_mtime_ns


def unpack(archive: Path, into: Path) -> None:
    """Extract an archive. zipfile keeps every member inside the folder, and makes no links."""
    with zipfile.ZipFile(archive) as zipped:
        if sum(member.file_size for member in zipped.infolist()) > archive.stat().st_size:
            raise zipfile.BadZipFile("it holds more than its size")
        for member in zipped.infolist():
            path = zipped.extract(member, into)
            if member.external_attr >> 16 & 0o100:
                Path(path).chmod(0o755)
            if member.comment.isdigit():
                os.utime(path, ns=(int(member.comment),) * 2)


def restore_checkpoint(stored: Path, name: str, into: Path) -> Path:
    """Turn a downloaded checkpoint into the file or folder `into/name`, and return that.

    `stored` must have its name from the store, which tells a file from a zipped folder.
    """
    into.mkdir(parents=True, exist_ok=True)
    if stored.name == name:
        shutil.move(stored, into / name)
    else:
        unpack(stored, into)
        stored.unlink()
    return into / name
