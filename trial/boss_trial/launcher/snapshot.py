"""Carries what a script has saved, and its scores, over to the trial's next attempt."""

import logging
import shutil
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from boss_core.contract import MAX_SNAPSHOT_BYTES
from boss_core.programs.script.spec import Script
from boss_core.store import Stream
from boss_trial import disk_space
from boss_trial.launcher.checkpoints import files
from boss_trial.launcher.scores.history import History
from boss_trial.launcher.script.folders import Folders
from boss_trial.workspace import Workspace

_log = logging.getLogger(__name__)

HISTORY_FILE = "history.json"
_LARGE_BYTES = 2**20  # a smaller file that keeps changing is taken for a log
_QUIET_SECONDS = 1
_CHECK_SECONDS = 2
_TRIES = 5
_ROOM = 3  # times its size must be free for a snapshot to go on a disk, which the script needs too
_ONE_REQUEST_BYTES = 2**30  # which leaves no parts behind if the launcher is killed


class _AbandonedError(Exception):
    """The snapshot that is being written is torn, or no longer wanted."""


def restore(workspace: Workspace, folder: Path) -> History | None:
    """Fill {dir} from the last attempt's snapshot, if there is one, and return its scores."""
    archive, history = folder.with_name("restored.zip"), None
    if workspace.download_snapshot(archive) and archive.stat().st_size:
        try:
            files.unpack(archive, folder.parent)
            history = History.model_validate_json(folder.with_name(HISTORY_FILE).read_bytes())
            _log.info("Starting again with the files that the last attempt left.")
        except (zipfile.BadZipFile, FileNotFoundError, ValidationError) as error:
            _log.warning("Starting over, as the snapshot is unusable: %s", error)
            for unpacked in filter(Path.is_dir, folder.parent.iterdir()):
                shutil.rmtree(unpacked, ignore_errors=True)
    archive.unlink(missing_ok=True)
    folder.mkdir(exist_ok=True)
    return history


def discard(workspace: Workspace) -> None:
    """Make the next attempt start over. With no snapshot at all, it would get an earlier one."""
    workspace.write_snapshot(b"")


class Saver:
    def __init__(
        self,
        workspace: Workspace,
        folders: Folders,
        script: Script,
        history: Callable[[], History],
    ) -> None:
        self._workspace = workspace
        self._folders = folders
        self._checkpoint = script.checkpoint
        self._history = history
        self._saved = folders.state()
        self._is_cancelled = threading.Event()
        self._streaming = threading.Lock()

    def save(self, *, has_ended: bool = False) -> None:
        """Upload {dir} if it has changed, but never while the script is writing its model."""
        for _ in range(_TRIES):
            if (before := self._folders.state()) == self._saved:
                return
            if problem := self._why_not(sum(stamp.size for stamp in before.values())):
                _log.warning("No snapshot: %s", problem)
                return
            if self._is_cancelled.wait(0 if has_ended else _QUIET_SECONDS):
                return
            try:
                self._upload(self._packed(before))
                self._saved = before
                return
            except _AbandonedError:
                pass
            except (OSError, UnicodeError) as error:  # such as a file that has just gone
                _log.warning("Could not pack {dir}: %s", error)

    def cancel(self) -> None:
        """Take no more snapshots, and wait until one that is streaming has removed its parts."""
        self._is_cancelled.set()
        with self._streaming:
            pass

    def _why_not(self, size: int) -> str | None:
        if size > MAX_SNAPSHOT_BYTES:
            return f"{{dir}} holds more than {MAX_SNAPSHOT_BYTES >> 30} GiB."
        store = self._workspace.store.path_of("")
        what = "with room left for checkpoints, it"
        return disk_space.why_no_room(what, _ROOM * size, store) if store else None

    def _packed(self, before: dict[Path, files.Stamp]) -> Stream:
        """Return the zipped files. The stream breaks off if a model among them changes."""
        members = {self._folders.name_in_snapshot(file): file for file in before}
        zipped = files.pack(members, {HISTORY_FILE: self._history().to_bytes()})

        def check() -> None:
            if self._possible_models(self._folders.state()) != self._possible_models(before):
                raise _AbandonedError

        def chunks() -> Iterator[bytes]:
            checked_at = time.monotonic()
            try:
                for chunk in zipped.chunks():
                    if time.monotonic() > checked_at + _CHECK_SECONDS:
                        check()
                        checked_at = time.monotonic()
                    yield chunk
            except FileNotFoundError as error:  # which the store would take for its own
                raise _AbandonedError from error
            check()

        return self._until_cancelled(Stream(zipped.size, chunks))

    def _upload(self, zipped: Stream) -> None:
        """Upload from a copy if there is room, as the script may save again before that ends."""
        copy = self._folders.dir.with_name("snapshot.zip")
        room = disk_space.room_in(copy.parent, used=zipped.size)
        try:
            if not self._workspace.store.path_of("") and _ROOM * zipped.size <= room:
                with copy.open("wb") as file:
                    file.writelines(zipped.chunks())
                if zipped.size <= _ONE_REQUEST_BYTES:
                    self._workspace.write_snapshot(copy)
                    return
                zipped = self._until_cancelled(Stream(zipped.size, partial(files.chunks_of, copy)))
            with self._streaming:
                self._workspace.write_snapshot(zipped)
        finally:
            copy.unlink(missing_ok=True)

    def _until_cancelled(self, stream: Stream) -> Stream:
        def chunks() -> Iterator[bytes]:
            for chunk in stream.chunks():
                if self._is_cancelled.is_set():
                    raise _AbandonedError
                yield chunk

        return Stream(stream.size, chunks)

    def _possible_models(self, stamps: dict[Path, files.Stamp]) -> dict[Path, files.Stamp]:
        matches = self._folders.matches(self._checkpoint) if self._checkpoint else []
        return {
            file: stamp
            for file, stamp in stamps.items()
            if stamp.size >= _LARGE_BYTES or any(map(file.is_relative_to, matches))
        }
