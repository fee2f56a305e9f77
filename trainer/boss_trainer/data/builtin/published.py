"""Finds the files that a data set's makers publish, and names those that are damaged."""

import gzip
import pickle
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from boss_trainer.data.problems import first_few
from boss_trainer.data.sources.files import Files
from boss_trial.errors import MisconfiguredError

# The archive that a data set is published as, and a file that shows it to be unpacked already.
_ARCHIVES = {
    "cifar10": ("cifar-10-python.tar.gz", "batches.meta"),
    "cifar100": ("cifar-100-python.tar.gz", "meta"),
    "tiny-imagenet": ("tiny-imagenet-200.zip", "val_annotations.txt"),
}
_MAX_FILE_BYTES = 2**32
_PARSE_ERRORS = (
    EOFError,
    KeyError,
    ValueError,
    gzip.BadGzipFile,
    pickle.UnpicklingError,
    zlib.error,
)


class PublishedFiles:
    """Finds a published file at any depth, as torchvision and others keep them in subfolders."""

    def __init__(self, files: Files, dataset: str) -> None:
        self.files = files
        self._dataset = dataset

    def archive_to_unpack(self) -> str | None:
        if self._dataset not in _ARCHIVES:
            return None
        archive, sign = _ARCHIVES[self._dataset]
        return None if self.files.named(sign) else self._find(archive)

    @contextmanager
    def open(self, *names: str) -> Iterator[tuple[str, bytes]]:
        """Yield the first of these files that exists, and report a failure to parse it."""
        key = self._find(*names)
        try:
            if self.files.sizes[key] > _MAX_FILE_BYTES:
                raise ValueError("it is larger than the published file")
            yield key, self.files.read(key)
        except _PARSE_ERRORS as error:
            uri = self.files.uri_of(key)
            raise MisconfiguredError(f"{uri} is damaged ({error}). Replace it.") from error

    def _find(self, *names: str) -> str:
        matches = next(filter(None, map(self.files.named, names)), [])
        if len(matches) != 1:
            found = f"several ({first_few(matches)})" if matches else "none"
            raise MisconfiguredError(
                f"{self._dataset} needs one {' or '.join(names)}, and {self.files.uri} has "
                f"{found}. Point dataset.uri at the folder that holds its files."
            )
        return matches[0]
