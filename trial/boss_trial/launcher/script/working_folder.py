"""Gives a trial its own copy of the working folder, which no other trial writes to."""

import contextlib
import itertools
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from boss_trial.launcher.checkpoints.files import Stamp, stamps

MOST_ENTRIES = 2000  # a folder with more holds data or packages, and is linked whole
MOST_BYTES = 2**28  # the smallest files are copied up to this, and the others linked
_BESIDE = re.compile(r"\.\.(?:/|['\"]\W{1,4})(\w[\w.-]*)")  # also as in join("..", "models")


class WorkingFolder:
    """A copy of a folder, in which large files and subfolders are links to the originals.

    A subfolder is linked whole or not at all, as `os.walk` and `rglob` skip links inside it.
    """

    def __init__(self, original: Path, root: Path, shared: Iterable[Path], source: str) -> None:
        """Copy `original` under `root`, but for the study's own folders, which are `shared`.

        What the script's `source` names beside the original, as in ../models, is copied too.
        """
        self.path = root / original.relative_to("/")
        self._root = root
        self.path.mkdir(parents=True)
        tops, named = [*_entries(original)], set(_BESIDE.findall(source))
        for folder in original.parents:
            for entry in itertools.islice(_entries(folder), MOST_ENTRIES):
                if original.is_relative_to(entry):
                    continue
                if entry.name in named:
                    tops.append(entry)
                else:
                    self._mirror(entry).symlink_to(entry)
        shared = [folder.resolve() for folder in shared]
        sizes = {}
        for top in tops:
            is_ours = any(folder.is_relative_to(top) for folder in shared)
            is_a_tools = top.name.startswith(".") and top.is_dir()
            if is_ours or is_a_tools or not (tree := _small_tree(top)):
                self._mirror(top).symlink_to(top)
                continue
            for path, status in tree:
                if stat.S_ISDIR(status.st_mode):
                    self._mirror(path).mkdir()
                elif stat.S_ISLNK(status.st_mode):
                    self._mirror(path).symlink_to(path.readlink())
                else:
                    sizes[path] = status.st_size if stat.S_ISREG(status.st_mode) else MOST_BYTES
        self._linked = self._copy(sizes)
        self._copied = self._own_files()

    def written(self) -> dict[str, Path]:
        """Return the files that the script has made or changed, by their paths from the folder."""
        changed = self._own_files().items() - self._copied.items()
        return {
            os.path.relpath(file, self.path).replace("../", ""): file
            for file, _ in sorted(changed)
            if "__pycache__" not in file.parts
        }

    def came_with_it(self, file: Path, stamp: Stamp) -> bool:
        """Whether the file is one of the original's, unchanged."""
        return self._copied.get(file) == stamp or self.is_linked(file)

    def is_linked(self, file: Path) -> bool:
        """Whether a write to this path of the copy would reach a file outside it."""
        is_ours = file.is_relative_to(self.path)
        return is_ours and not file.resolve().is_relative_to(self._root.resolve())

    def make_private(self, path: Path) -> None:
        """Replace the links on the way to a path, so that what is written there is not shared.

        A linked folder becomes a folder of links. A linked file is left out.
        """
        for part in (*reversed(path.parents), path):
            if part.is_relative_to(self.path) and part.is_symlink():
                target = part.resolve()
                part.unlink()
                if target.is_dir():
                    part.mkdir()
                    for entry in _entries(target):
                        (part / entry.name).symlink_to(entry)
                        self._linked |= stamps(entry) if entry.is_file() else {}

    def overwritten(self) -> list[Path]:
        """Return the files that were too large to copy, and that have changed."""
        return [file for file, stamp in self._linked.items() if stamps(file).get(file) != stamp]

    def _copy(self, sizes: dict[Path, int]) -> dict[Path, Stamp]:
        linked: dict[Path, Stamp] = {}
        room = MOST_BYTES
        for file in sorted(sizes, key=sizes.__getitem__):
            room -= sizes[file]
            if room > 0 and os.access(file, os.R_OK):
                with contextlib.suppress(FileNotFoundError):
                    shutil.copy2(file, self._mirror(file))
            else:
                self._mirror(file).symlink_to(file)
                linked |= stamps(file)
        return linked

    def _own_files(self) -> dict[Path, Stamp]:
        found: dict[Path, Stamp] = {}
        for folder, _, names in os.walk(self._root):
            for file in (Path(folder, name) for name in names):
                found |= {} if file.is_symlink() else stamps(file)
        return found

    def _mirror(self, path: Path) -> Path:
        return self._root / path.relative_to("/")


def _entries(folder: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        yield from map(Path, entries)


def _small_tree(top: Path) -> list[tuple[Path, os.stat_result]]:
    """List a tree, parents first. Return nothing if it is large or holds a mount point."""
    tree, waiting = [], [top]
    while waiting:
        path = waiting.pop()
        with contextlib.suppress(FileNotFoundError):
            tree.append((path, status := path.lstat()))
            if stat.S_ISDIR(status.st_mode):
                waiting += itertools.islice(_entries(path), MOST_ENTRIES)
                if path.is_mount() or len(tree) + len(waiting) > MOST_ENTRIES:
                    return []
    return tree
