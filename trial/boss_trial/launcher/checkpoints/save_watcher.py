"""Watches when a script saves its files, through Linux's inotify."""

import contextlib
import ctypes
import os
import struct
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from boss_trial.launcher.scores.terminal import Interval

_MODIFY, _CLOSE_WRITE, _MOVED_FROM, _MOVED_TO, _CREATE = 0x2, 0x8, 0x40, 0x80, 0x100
_OVERFLOW, _IS_A_FOLDER = 0x4000, 0x40000000
_EVENT = struct.Struct("iIII")
_SAME_SAVE = 0.02  # seconds between two writes
_LIBC = ctypes.CDLL(None)


@dataclass
class Saves:
    """The history of one file. Writes with no output between them are one save."""

    times: list[Interval] = field(default_factory=list)
    is_complete: bool = True
    """Whether every save was seen. The first ones in a new folder may be too quick."""
    outputs_before: int = -1


class SaveWatcher:
    """Records the saves in some folders, and their order among the script's output.

    The kernel queues both in their true order, however late they are read.
    Where inotify is missing or used up, it sees nothing, and the files' own times must do.
    """

    def __init__(
        self,
        folders: Iterable[Path],
        outputs: Iterable[Path],
        is_score_file: Callable[[Path], bool] | None = None,
    ) -> None:
        self._is_score_file = is_score_file
        self._saves: dict[Path, Saves] = {}
        self._folders: dict[int, Path] = {}
        self._outputs = 0
        self._moved: Saves | None = None
        self._read_at = time.time()
        self._queue = -1
        if hasattr(_LIBC, "inotify_init1"):
            self._queue = _LIBC.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._queue >= 0 and any(self._watch(path, _MODIFY) < 0 for path in outputs):
            self.close()
        for folder in folders if self._queue >= 0 else ():
            self._watch_tree(folder, is_new=False)

    def close(self) -> None:
        if self._queue >= 0:
            os.close(self._queue)
            self._queue = -1

    @property
    def descriptors(self) -> list[int]:
        """The file descriptors that become readable when there is something to `poll`."""
        return [self._queue] if self._queue >= 0 else []

    def times(self, file: Path) -> list[Interval]:
        """Return when the file was saved, or nothing unless all of its saves were seen."""
        saves = self._saves.get(file)
        return [*saves.times] if saves and saves.is_complete else []

    def saved(self) -> dict[Path, Saves]:
        """Return the history of each file, also of those that have been deleted."""
        return self._saves.copy()

    def has_saved_between(self, after: float, before: float) -> bool:
        return any(
            after < save.earliest and save.latest < before
            for saves in [*self._saves.values()]
            for save in saves.times[-2:]
        )

    def is_silent_since(self, file: Path) -> bool:
        """Whether the script is known to have printed nothing since it saved the file."""
        saves = self._saves.get(file)
        return bool(saves and saves.outputs_before == self._outputs)

    def poll(self) -> None:
        started = time.time()
        events = [*self._events()]
        at, self._read_at = Interval(self._read_at, time.time()), started
        for watch, mask, name in events:
            if mask & _OVERFLOW:
                self._saves.clear()
                self.close()
                return
            if mask & _MODIFY:
                self._outputs += 1
            elif watch in self._folders and name:
                self._note(self._folders[watch] / name, mask, at)

    def _note(self, path: Path, mask: int, at: Interval) -> None:
        moved, self._moved = self._moved, None
        if mask & _MOVED_FROM:
            self._moved = self._saves.pop(path, None)
        elif mask & _IS_A_FOLDER:
            self._watch_tree(path, is_new=True)
        elif self._follows(path):
            self._outputs += 1
        elif mask & _MOVED_TO and moved and path not in self._saves:
            self._saves[path] = moved
        elif not mask & _CREATE or _is_a_link(path):  # any other new file is saved when it closes
            saves = self._saves.setdefault(path, Saves())
            # A script that keeps its scores in a buffer may train for epochs with no output.
            if saves.outputs_before == self._outputs and not (
                self._is_score_file and at.earliest - saves.times[-1].latest > _SAME_SAVE
            ):
                saves.times.pop()
            saves.times.append(at)
            saves.outputs_before = self._outputs

    def _follows(self, path: Path) -> bool:
        """Count the writes to a score file as output, and return whether this is one."""
        if is_one := bool(self._is_score_file and self._is_score_file(path)):
            self._watch(path, _MODIFY)
        return is_one

    def _watch_tree(self, folder: Path, *, is_new: bool) -> None:
        self._folders[self._watch(folder, _CLOSE_WRITE | _MOVED_FROM | _MOVED_TO | _CREATE)] = (
            folder
        )
        with contextlib.suppress(OSError), os.scandir(folder) as entries:  # it has gone again
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    self._watch_tree(Path(entry), is_new=is_new)
                elif not self._follows(Path(entry)) and is_new:
                    self._saves[Path(entry)] = Saves(is_complete=False)

    def _watch(self, path: Path, mask: int) -> int:
        return int(_LIBC.inotify_add_watch(self._queue, os.fsencode(path), mask))

    def _events(self) -> Iterator[tuple[int, int, str]]:
        if self._queue < 0:
            return
        with contextlib.suppress(BlockingIOError):
            data, start = os.read(self._queue, 2**20), 0
            while start < len(data):
                watch, mask, _, length = _EVENT.unpack_from(data, start)
                start += _EVENT.size + length
                yield watch, mask, os.fsdecode(data[start - length : start].rstrip(b"\0"))


def _is_a_link(path: Path) -> bool:
    with contextlib.suppress(OSError):
        return path.is_symlink() or path.stat().st_nlink > 1
    return False
