"""Finds the images that the paths on a command line stand for."""

import os
import stat
from collections.abc import Callable, Sequence
from pathlib import Path

from boss_client.errors import BadInputError
from boss_core.store import FolderStore, StoreError
from boss_trainer.data.sources.files import is_image


def images_in(paths: Sequence[Path], on_unusable: Callable[[str], None]) -> list[Path]:
    """Each once. A file that is named counts, whatever its suffix."""
    files: list[Path] = []
    complaints = []
    for path in paths:
        try:
            if not (found := _images_at(path)):
                complaints.append(f"{path} holds no images.")
            files += found
        except OSError as error:
            complaints.append(f"{path} cannot be read: {error.strerror}.")
        except StoreError as error:
            complaints.append(f"{path} cannot be searched: {error}")
    if not files:
        raise BadInputError("\n".join(complaints))
    for complaint in complaints:
        on_unusable(complaint)
    return [*dict.fromkeys(files)]


def common_folder(paths: Sequence[Path]) -> Path:
    """The deepest that holds them all. Links are not followed, so files keep their given names."""
    existing = (absolute(path) for path in paths if os.path.lexists(path))
    return Path(os.path.commonpath([p if p.is_dir() else p.parent for p in existing]))


def absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _images_at(path: Path) -> list[Path]:
    if not stat.S_ISDIR(path.stat().st_mode):
        return [path]
    return [path / key for key in filter(is_image, FolderStore(path).keys())]
