"""A byte stream that the prepared copy stores in several files."""

import os
import tempfile
import threading
import weakref
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from boss_trainer.data.prepared.copy import File, PreparedCopy
from boss_trainer.data.problems import full_disk_errors
from boss_trainer.data.threads import map_ahead

FETCHERS = 4


class Shards:
    """Reads shards as one file, with no memory map: mapped pages would count as resident."""

    def __init__(
        self, copy: PreparedCopy, files: list[File], on_progress: Callable[[], None]
    ) -> None:
        self.files = files
        self._copy = copy
        self._on_progress = on_progress
        self._starts = np.cumsum([0, *(file.size for file in files)])
        self._lock = threading.Lock()
        self._is_on_disk = False
        self._download: IO[bytes] | None = None
        self.nbytes = int(self._starts[-1])

    def whole(self, number: int) -> NDArray[np.uint8]:
        """Return the bytes of one file. Unlike `read_into`, it downloads nothing to local disk."""
        content = np.empty(self.files[number].size, np.uint8)
        if self._is_on_disk:
            self.read_into(content, self._starts[number])
            return content
        room = content.data
        for piece in self._copy.stream(self.files[number]):
            room[: len(piece)] = piece
            room = room[len(piece) :]
            self._on_progress()
        return content

    def read_into(self, array: NDArray[Any], position: int) -> None:
        """Fill the array, from any thread. The first call checks and downloads all files."""
        with self._lock:
            if not self._is_on_disk:
                self._bring_to_disk()
        room = array.data.cast("B")
        while room:
            number = int(self._starts.searchsorted(position, side="right")) - 1
            size = min(len(room), self._starts[number + 1] - position)
            if self._read(room[:size], number, position) != size:
                raise self._copy.damaged(self.files[number])
            room, position = room[size:], position + size

    def _bring_to_disk(self) -> None:
        store = self._copy.store

        def is_here() -> bool:
            return all(store.path_of(file.name) for file in self.files)

        if is_here() or store.keeps_copies:
            self._check_and_keep_all()
        if not is_here():
            if self._download is None:
                self._download = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._download.close)
            self._check_and_keep_all()
        self._is_on_disk = True

    def _check_and_keep_all(self) -> None:
        with full_disk_errors():
            list(map_ahead(self._check_and_keep, range(len(self.files)), FETCHERS))

    def _check_and_keep(self, number: int) -> None:
        position = self._starts[number]
        for piece in self._copy.stream(self.files[number]):
            while self._download and piece:  # a disk that is filling up takes only a part
                written = os.pwrite(self._download.fileno(), piece, position)
                piece, position = piece[written:], position + written
            self._on_progress()

    def _read(self, room: memoryview, number: int, position: int) -> int:
        if self._download:
            return os.preadv(self._download.fileno(), [room], position)
        path = self._copy.store.path_of(self.files[number].name)
        assert path
        try:
            # Opened each time, as there may be more shards than a process may hold open.
            with path.open("rb", buffering=0) as file:
                return os.preadv(file.fileno(), [room], position - self._starts[number])
        except FileNotFoundError as error:
            raise self._copy.damaged(self.files[number], "does not exist") from error
