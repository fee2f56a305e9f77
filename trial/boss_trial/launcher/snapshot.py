"""Carries what a script has saved, and its scores, over to the trial's next attempt."""

import logging
import shutil
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from boss_core.contract import MAX_WEIGHTS_BYTES
from boss_core.programs.script.spec import Script
from boss_trial.launcher.checkpoints import files
from boss_trial.launcher.scores.history import History
from boss_trial.launcher.script.folders import Folders
from boss_trial.workspace import Workspace

_log = logging.getLogger(__name__)

HISTORY_FILE = "history.json"
_LARGE_BYTES = 2**20  # a smaller file that keeps changing is taken for a log
_QUIET_SECONDS = 1
_TRIES = 5


def restore(workspace: Workspace, folder: Path) -> History:
    """Fill {dir} from the last attempt's snapshot, if there is one, and return its scores."""
    archive, history = folder.with_name("restored.zip"), History()
    if workspace.download_snapshot(archive):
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

    def save(self, *, has_ended: bool = False) -> None:
        """Upload {dir} if it has changed, but never while the script is writing its model."""
        archive = self._folders.dir.with_name("snapshot.zip")
        for _ in range(_TRIES):
            if (before := self._folders.state()) == self._saved:
                return
            if sum(stamp.size for stamp in before.values()) > MAX_WEIGHTS_BYTES:
                _log.warning("No snapshot: {dir} holds more than 4 GiB.")
                return
            time.sleep(0 if has_ended else _QUIET_SECONDS)
            try:
                members = {self._folders.name_in_snapshot(file): file for file in before}
                files.pack(members, archive, {HISTORY_FILE: self._history().to_bytes()})
                if self._possible_models(self._folders.state()) == self._possible_models(before):
                    self._workspace.write_snapshot(archive)
                    self._saved = before
                    return
            except (OSError, UnicodeError) as error:  # such as a file that has just gone
                _log.warning("Could not pack {dir}: %s", error)
            finally:
                archive.unlink(missing_ok=True)

    def _possible_models(self, stamps: dict[Path, files.Stamp]) -> dict[Path, files.Stamp]:
        matches = self._folders.matches(self._checkpoint) if self._checkpoint else []
        return {
            file: stamp
            for file, stamp in stamps.items()
            if stamp.size >= _LARGE_BYTES or any(map(file.is_relative_to, matches))
        }
