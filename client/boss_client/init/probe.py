"""Runs a script for a limited time in a copy of the working folder, as a trial would run it."""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from boss_client.errors import BadInputError
from boss_client.init.command import Command
from boss_client.local.search_path import script_path
from boss_core.programs.script.placeholders import fill
from boss_core.programs.script.spec import Script
from boss_trial.errors import MisconfiguredError
from boss_trial.group import Group
from boss_trial.launcher.checkpoints import best_weights
from boss_trial.launcher.checkpoints.discovery import CheckpointFiles
from boss_trial.launcher.checkpoints.files import Stamp, stamps
from boss_trial.launcher.scores.selection import Scores
from boss_trial.launcher.scores.terminal import Interval, Terminal
from boss_trial.launcher.script import command as launching
from boss_trial.launcher.script.folders import Folders
from boss_trial.launcher.script.library import LibraryChannel
from boss_trial.launcher.script.process import ScriptProcess
from boss_trial.launcher.script.working_folder import WorkingFolder

_MAX_OUTPUT_BYTES = 2**22
_SECONDS_BETWEEN_LOOKS = 2
_MODEL = re.compile(
    r"(?i)\.(pth?|ckpt|safetensors|keras)(\.tar)?$|model|best|weights|ckpt|checkpoint"
    # Data has these extensions too, and may be too large to copy for nothing.
    r"|^(?!.*(data|train|val|test)).*\.(bin|h(df)?5|pkl|pickle|joblib|npz|onnx|msgpack|pdparams)$"
)


class Probe:
    """One run, with what it printed and wrote."""

    def __init__(self, command: Command, scratch: Path) -> None:
        values = {"dir": scratch / "dir"}
        values["dir"].mkdir()
        self.secrets = command.secrets
        self.source = best_weights.source_of(command.words, Path.cwd())
        working = WorkingFolder(Path.cwd(), scratch / "root", [scratch], self.source)
        self._copied = _copy_linked_models(working.path)
        # It stands for a script that names no checkpoint, so that all of its files are looked at.
        script = Script(command=["probe"], files=dict.fromkeys(command.files, ""))
        self._folders = Folders(script, values["dir"], working)
        self._checkpoint = CheckpointFiles(script, self._folders, None)
        launching.write_files(command.files, values, self._folders.path)
        self._words = [fill(word, lambda name, _: str(values[name])) for word in command.words]
        self.library = LibraryChannel(scratch / "channel", {"parameters": {}, **values})
        self.chunks: list[tuple[bytes, Interval]] = []
        self.terminal = Terminal()
        self.lines: list[str] = []
        self.exit_code: int | None = None
        """None if it was stopped."""

    def run(self, seconds: float, has_shown_enough: Callable[["Probe"], bool]) -> "Probe":
        cwd, process = self._folders.working.path, ScriptProcess()
        ours = {"PATH": script_path(), "PYTHONDONTWRITEBYTECODE": "1", "COLUMNS": "200"}
        env = launching.environment(self.library.variables | ours, cwd, Group())
        sys.stdout.flush()
        try:
            words = [*map(launching.expand_variables, self._words)]
            process.start(words, env, cwd, marker=LibraryChannel.VARIABLE)
        except MisconfiguredError as error:
            raise BadInputError(str(error).removeprefix("script.command: ")) from error
        deadline, next_look, size = time.monotonic() + seconds, 0.0, 0
        with process:
            for chunk, at in process.output(list):
                if chunk:
                    self.chunks.append((chunk, at))
                    self.lines += [drawn.text for drawn in self.terminal.feed(chunk, at)]
                size += len(chunk)
                if time.monotonic() > deadline or size > _MAX_OUTPUT_BYTES:
                    break
                if time.monotonic() > next_look:
                    if has_shown_enough(self):
                        break
                    next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        self.lines += [drawn.text for drawn in self.terminal.close()]
        self.exit_code = process.exit_code
        if changed := self._folders.working.overwritten():
            raise BadInputError(
                f"{changed[0]} changed while the script ran. It is too large to copy, so all "
                "trials would share it. If the script writes there, move the file away."
            )
        return self

    def written(self) -> dict[str, Path]:
        """Return the script's files, by their paths as a manifest gives them."""
        folders = self._folders
        outside = folders.written_outside().values()
        return {folders.name(file): file for file in folders.stamps(folders.dir)} | {
            f"./{folders.name(file)}": file
            for file in outside
            if file.is_relative_to(folders.working.path)
            if not stamps(file).items() <= self._copied.items()
        }

    def models(self) -> dict[str, Path]:
        """Return those of its files that the launcher would take for models."""
        files = {*self._checkpoint.models(self._checkpoint.find(Scores()), Scores()).values()}
        return {name: file for name, file in self.written().items() if file in files}


def _copy_linked_models(copy: Path) -> dict[Path, Stamp]:
    """Copy the user's models, however large, as nothing says yet which the script saves over."""
    copied: dict[Path, Stamp] = {}
    for folder, _, names in os.walk(copy):
        for link in (Path(folder, name) for name in names if _MODEL.search(name)):
            if link.is_symlink() and (original := link.resolve()).is_file():
                link.unlink()
                if original.stat().st_size < shutil.disk_usage(copy).free / 2:
                    copied |= stamps(Path(shutil.copy2(original, link)))
    return copied
