"""Finds the images that the paths on a command line stand for."""

import os
import stat
from collections.abc import Callable, Sequence
from pathlib import Path

from boss_client.errors import BadInputError
from boss_core.store import FolderStore, StoreError
from boss_trainer.data.sources.files import is_image


def find_images(paths: Sequence[Path], on_unusable: Callable[[str], None]) -> list[Path]:
    """Return each image once. A file that is named counts, whatever its suffix."""
    files: list[Path] = []
    problems = []
    for path in paths:
        try:
            if not (found := _images_at(path)):
                problems.append(f"{path} holds no images.")
            files += found
        except OSError as error:
            problems.append(f"{path} cannot be read: {error.strerror}.")
        except StoreError as error:
            problems.append(f"{path} cannot be searched: {error}")
    if not files:
        raise BadInputError("\n".join(problems))
    for problem in problems:
        on_unusable(problem)
    return [*dict.fromkeys(files)]


def common_folder(paths: Sequence[Path]) -> Path:
    """Return the deepest folder that holds all the paths, without following links."""
    existing = (Path(os.path.normpath(path.absolute())) for path in paths if os.path.lexists(path))
    # Path.is_dir would raise for a link into a folder that may not be read.
    return Path(os.path.commonpath([p if os.path.isdir(p) else p.parent for p in existing]))  # noqa: PTH112


def _images_at(path: Path) -> list[Path]:
    if not stat.S_ISDIR(path.stat().st_mode):
        return [path]
    return [path / key for key in filter(is_image, FolderStore(path).keys())]
