"""The store in a folder of this machine."""

import errno
import os
import re
import shutil
import stat
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from boss_core.store.base import (
    CHUNK_BYTES,
    Content,
    Entry,
    MissingError,
    Store,
    StoreError,
    StoreRefusedError,
    open_binary,
)

NOT_A_FILE = Entry(0, "")
"""Stands for a broken link or a pipe in a listing, so that its reader can name it."""

_MAX_PATHS_TO_A_FOLDER = 100
_DRAFT = ".draft-"  # starts the name of the folder that a file is written in


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self._root = root.absolute()
        self.uri = str(self._root)

    def write(self, key: str, data: Content) -> None:
        path = self._root / key
        with _translated_os_errors():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=_DRAFT) as scratch:
                draft = Path(scratch, path.name)
                with draft.open("wb") as file, open_binary(data) as source:
                    shutil.copyfileobj(source, file, CHUNK_BYTES)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(path)

    def copy(self, key: str, source_uri: str) -> None:
        if not (source := Path(source_uri)).is_file():
            raise MissingError(f"{source} does not exist")
        self.write(key, source)

    def delete(self, key: str) -> None:
        with _translated_os_errors():
            (self._root / key).unlink(missing_ok=True)

    def purge(self, key: str) -> None:
        """Delete the key, and what killed writers have left of it."""
        self.delete(key)
        path = self._root / key
        for folder in path.parent.glob(f"{_DRAFT}*"):
            if (folder / path.name).exists():
                shutil.rmtree(folder, ignore_errors=True)

    def entry(self, key: str) -> Entry | None:
        with _translated_os_errors():
            return _file_entry(self._root / key)

    def entries(self) -> dict[str, Entry]:
        keys = self.keys()
        with _translated_os_errors():
            return {key: _listed_entry(self._root / key) for key in keys}

    def keys(self) -> list[str]:
        with _translated_os_errors():
            # All folders first, so that a maze of links is refused before its files multiply.
            folders = list(_walk(self._root))
        return sorted(prefix + name for prefix, names in folders for name in names)

    def folders(self) -> list[str]:
        with _translated_os_errors():
            return sorted(_list(self._root).folders)

    def within(self, prefix: str) -> "FolderStore":
        return FolderStore(self._root / prefix)

    def path_of(self, key: str) -> Path:
        return self._root / key

    def _chunks(self, key: str) -> Iterator[bytes]:
        path = self._root / key
        with _translated_os_errors():
            if not path.is_file():
                raise MissingError(
                    f"{path} {'is a folder' if path.is_dir() else 'does not exist'}"
                )
            with path.open("rb") as file:
                while chunk := file.read(CHUNK_BYTES):
                    yield chunk


def final_key(key: str) -> str:
    """Return the key itself or, of an unfinished file, the key that it was meant for."""
    return re.sub(f"/{re.escape(_DRAFT)}[^/]+/", "/", key)


class _Listing(NamedTuple):
    files: list[str]
    folders: dict[str, Path]
    """The real path of each, by name."""


def _walk(root: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield each folder's prefix and files. Links are followed, unless they form a loop."""
    list_once = cache(_list)
    visits: Counter[Path] = Counter()
    pending = [("", Path(os.path.realpath(root)), frozenset[Path]())]
    while pending:
        prefix, folder, above = pending.pop()
        visits[folder] += 1
        if visits[folder] > _MAX_PATHS_TO_A_FOLDER:
            raise StoreRefusedError(
                f"Links lead to {folder} by more than {_MAX_PATHS_TO_A_FOLDER} paths, such as "
                f"{root / prefix}. Remove some of them."
            )
        files, folders = list_once(folder)
        yield prefix, files
        if folders:
            above |= {folder, *folder.parents}
            pending += [
                (f"{prefix}{name}/", real, above)
                for name, real in folders.items()
                if real not in above
            ]


def _list(folder: Path) -> _Listing:
    listing = _Listing([], {})
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    listing.folders[entry.name] = folder / entry.name
                elif entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112
                    listing.folders[entry.name] = Path(os.path.realpath(entry))
                else:
                    listing.files.append(entry.name)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError:
        if folder.name != "lost+found":  # any other may hold data: a whole class, say
            raise
    return listing


def _listed_entry(path: Path) -> Entry:
    try:
        return _file_entry(path) or NOT_A_FILE
    except OSError as error:
        if error.errno == errno.ELOOP:  # a link to itself
            return NOT_A_FILE
        raise


def _file_entry(path: Path) -> Entry | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            return Entry(status.st_size, str(status.st_mtime_ns))
    return None


@contextmanager
def _translated_os_errors() -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise StoreRefusedError(str(error)) from error
    except OSError as error:
        raise StoreError(str(error)) from error
