"""Finds out at a script's first save that its checkpoint is too large for a disk or a study."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from boss_core.formatting import format_size
from boss_core.programs.script.spec import Script
from boss_trial import disk_space
from boss_trial.launcher.checkpoints import files
from boss_trial.launcher.checkpoints.discovery import CheckpointFiles
from boss_trial.launcher.scores.selection import Scores

_PERIOD_SECONDS = 1
_NOISE_BYTES = 2**20  # by which a log in the checkpoint's folder may grow between two looks
_FULL_BYTES = 2**24


class SizeWatcher:
    """Looks from a thread, as the launcher's own loop has to time the script's output."""

    def __init__(
        self,
        script: Script,
        checkpoint: CheckpointFiles,
        scores: Callable[[], Scores],
        *,
        scratch: Path,
        parents: Iterable[Path],
        store: Path | None,
    ) -> None:
        """`store` is the store's folder, if it is one."""
        self.problem: str | None = None
        self._checkpoint = checkpoint
        self._scores = scores
        self._scratch = scratch
        self._store = store
        self._most_parents = script.takes_a_student + ("teacher" in script.placeholders)
        self._parent_bytes = sum(s.size for path in parents for s in files.stamps(path).values())
        self._stopped = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()

    def why_not_stored(self, size: int | None = None) -> str | None:
        """Say why the checkpoint cannot be stored, as it is now or with that size."""
        size = self._size() if size is None else size
        if problem := self._checkpoint.why_too_large(size):
            return problem
        if self._store and (full := disk_space.why_no_room("Its checkpoint", size, self._store)):
            return f"{full} Make room, or give --dir a folder on a larger disk."
        return None

    def why_crashed(self) -> str:
        """Name a full disk, which many libraries report only as a failed write."""
        if disk_space.free_bytes(self._scratch) > _FULL_BYTES:
            return ""
        saved = format_size(sum(s.size for s in files.stamps(self._scratch / "dir").values()))
        return f"The disk of {self._scratch} is full, with {saved} in {{dir}}. {disk_space.ADVICE}"

    def _watch(self) -> None:
        last = judged = 0
        while not (self.problem or self._stopped.wait(_PERIOD_SECONDS)):
            with suppress(OSError):  # the script has just deleted a file
                size = self._size()
                # Not in mid-save, when the old files may still lie beside the new.
                if abs(size - last) < _NOISE_BYTES and size > 1.1 * judged:
                    self.problem = self.why_not_stored(size) or self._why_no_warm_start(size)
                    judged = size
                last = size

    def _size(self) -> int:
        scores = self._scores()
        if not (self._checkpoint.is_named or scores.all):  # downloads cannot be told apart yet
            return 0
        return self._checkpoint.least_size(self._checkpoint.find(scores))

    def _why_no_warm_start(self, size: int) -> str | None:
        """Say why a later trial could not hold its parents beside its own checkpoint."""
        what = f"With a checkpoint of {format_size(size)}, a trial that has parents"
        needed = size * (1 + self._most_parents)
        used = size + self._parent_bytes
        room = used + disk_space.room_in(self._scratch, used=used)
        if not self._most_parents or needed <= room:
            return None
        sizes = f"{format_size(needed)} of disk, and has {format_size(room)}"
        return f"{what} needs {sizes}. {disk_space.ADVICE}"
