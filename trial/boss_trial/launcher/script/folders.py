"""The two folders that a script writes to, and the paths and patterns that point into them."""

import contextlib
import logging
import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePath

from boss_core.programs.script.spec import WILDCARD, Script
from boss_trial.launcher.checkpoints import files
from boss_trial.launcher.checkpoints.files import Stamp
from boss_trial.launcher.script.working_folder import WorkingFolder

_log = logging.getLogger(__name__)

DOWNLOAD = re.compile(r"(?i)(^|/)[^/]*(data|cache|download)[^/]*/|\.(tar|t?gz|zip|bz2|xz)$")
_WORKING = "work"  # what a snapshot calls the working folder
_NAMES_SHOWN = 5
_NOTHING = "{dir} holds nothing: does the command pass it on?"


class Folders:
    """{dir}, and the trial's copy of the working folder, where a path that starts with ./ is.

    A file that came with the working folder is an input until the script changes it, so what the
    user's own runs have left there is never taken for a trial's score or checkpoint.
    """

    def __init__(self, script: Script, folder: Path, working: WorkingFolder) -> None:
        """Take over the files of a snapshot that has been unpacked beside `folder`."""
        self.dir, self.working = folder, working
        self._outside = [path for path in script.paths if path.startswith("./")]
        self._configs = {self.path(name) for name in script.files or {}}
        for path in [*self._outside, *(n for n in script.files or {} if n.startswith("./"))]:
            working.make_private(self.base(path))
        if script.checkpoint and script.checkpoint.startswith("./"):
            self._leave_out_linked(script.checkpoint)
        unpacked = folder.with_name(_WORKING)
        for file in files.stamps(unpacked):
            target = working.path / file.relative_to(unpacked)
            working.make_private(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)

    def path(self, text: str) -> Path:
        return self._root(text) / text

    def base(self, pattern: str) -> Path:
        """Return a path as it is, and of a pattern the folder before its first wildcard."""
        return self.path(re.sub(f"[^/]*{WILDCARD}(?s:.*)", "", pattern))

    def matches(self, pattern: str, *, with_inputs: bool = False) -> list[Path]:
        """Return the files and folders of the trial's own that match a path or a pattern."""
        root, found = self._root(pattern), [self.path(pattern)]
        if re.search(WILDCARD, pattern):
            found = []
            with contextlib.suppress(OSError):  # the script has just deleted a folder
                found = sorted(root.glob(_as_glob(pattern)))
        return [path for path in found if with_inputs or self.stamps(path)]

    def stamps(self, path: Path) -> dict[Path, Stamp]:
        """Return the trial's own files at a path. script.files may hold secrets, so not those."""
        return {
            file: stamp
            for file, stamp in files.stamps(path).items()
            if file not in self._configs and not self.working.came_with_it(file, stamp)
        }

    def written_outside(self) -> dict[str, Path]:
        """Return what the script has written outside {dir}, by paths from the working folder."""
        return {n: file for n, file in self.working.written().items() if file not in self._configs}

    def state(self) -> dict[Path, Stamp]:
        """Return the files that a later attempt needs.

        That is {dir} and, if a path starts with ./, all but downloads in the working folder.
        """
        found = self.stamps(self.dir)
        paths = [path for pattern in self._outside for path in self.matches(pattern)]
        if self._outside:
            paths += [f for name, f in self.written_outside().items() if not DOWNLOAD.search(name)]
        for path in paths:
            found |= self.stamps(path) if path.is_relative_to(self.working.path) else {}
        return found

    def name_in_snapshot(self, file: Path) -> str:
        return f"{self.dir.name if file.is_relative_to(self.dir) else _WORKING}/{self.name(file)}"

    def name(self, file: Path) -> str:
        """Return a file's path from the folder that it is in."""
        return os.path.relpath(
            file, self.dir if file.is_relative_to(self.dir) else self.working.path
        )

    def describe(self, pattern: str) -> str:
        """Say what the script has written, for a message about a pattern with no match."""
        inside = _some(map(self.name, self.stamps(self.dir)), pattern)
        outside = _some((f"./{name}" for name in self.written_outside()), pattern)
        if outside:
            return (
                f"{{dir}} holds {inside or 'nothing'}. In its working folder it wrote {outside}."
            )
        if pattern.startswith("./"):
            return f"It wrote nothing to its working folder. {{dir}} holds {inside or 'nothing'}."
        return f"{{dir}} holds {inside}." if inside else _NOTHING

    def discard_input(self, file: Path) -> bool:
        """Remove a file from the trial's copy if it came with that. Return whether it did."""
        if is_one := any(self.working.came_with_it(*each) for each in files.stamps(file).items()):
            self.working.make_private(file)
            file.unlink(missing_ok=True)
        return is_one

    def _leave_out_linked(self, checkpoint: str) -> None:
        """Keep the script from saving, through a link, over a model of the user's own runs."""
        found = (f for m in self.matches(checkpoint, with_inputs=True) for f in files.stamps(m))
        if linked := [*filter(self.working.is_linked, found)]:
            names = _some(map(self.name, linked), checkpoint)
            _log.info("Left out of the trial's copy, as script.checkpoint matches: %s", names)
        for file in linked:
            self.working.make_private(file)

    def _root(self, text: str) -> Path:
        return self.working.path if text.startswith("./") else self.dir


def matches_name(pattern: str, path: PurePath) -> bool:
    """Whether the end of a path fits a pattern, without a look at the disk."""
    return path.match(_as_glob(pattern).rpartition("**/")[2])


def shown(pattern: str) -> str:
    return ("" if pattern.startswith("./") else "{dir}/") + pattern.rstrip("/")


def _as_glob(pattern: str) -> str:
    """Return the pattern for pathlib: [ is plain text, and ** is special only as a folder."""
    pattern = Path(pattern).as_posix().replace("[", "[[]")
    return re.sub(r"(?<=[^/])\*{2,}|\*{2,}(?!/)|\*{3,}", "*", pattern)


def _some(names: Iterable[str], pattern: str) -> str:
    """List a few names, first those with the pattern's extension."""
    ordered = sorted(names, key=lambda name: Path(name).suffix != Path(pattern).suffix)
    more = f" and {len(ordered) - _NAMES_SHOWN} more" * (len(ordered) > _NAMES_SHOWN)
    return ", ".join(ascii(name)[1:-1] for name in ordered[:_NAMES_SHOWN]) + more
