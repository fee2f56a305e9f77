"""The prepared copy of a study's data: data.json, and the files beside it that it lists."""

import hashlib
import io
import posixpath
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from boss_core import migrations
from boss_core.api.status import StudyWarning
from boss_core.contract import Artifact
from boss_core.documents import Digest, Document, problems
from boss_core.programs.recipe.model_card import OutputScale, Preprocessing
from boss_core.store import MissingError, Store, TooLargeError
from boss_trial.errors import MisconfiguredError

Write = Callable[[str, bytes], None]

_MAX_CONTENTS_BYTES = 2**26


class File(Document):
    name: str
    size: int
    digest: Digest


class PreparedSplit(Document):
    labels: File
    """An .npy file, with a class or a row of floats for each image."""
    shards: list[File]
    """Whole images back to back, each (H, W, C), little-endian, with no header."""


class Listing(Document):
    """What data.json has for every task."""

    version: Literal[1] = 1
    classes: list[str]
    inventory: File | None = None
    """The files that the data came from. Left out for a download."""
    unlabeled_inventory: File | None = None
    """The files at dataset.unlabeledUri. Their images end the training split, labelled -1."""
    training_images: int | None = None
    """The size of the training split, which the operator reads as part of `DataSummary`."""
    imbalanced: bool | None = None
    """Whether some classes are far rarer than others, which the operator reads too."""
    warnings: list[StudyWarning] | None = None

    @property
    def splits(self) -> dict[str, Any]:
        """The splits by name. Each subclass has these three fields, in the form that it needs."""
        names = "train", "validation", "test"
        return {name: split for name in names if (split := getattr(self, name))}


ListingT = TypeVar("ListingT", bound=Listing)


class Contents(Listing):
    """data.json, for images of one size that each have a label."""

    preprocessing: Preprocessing
    output_scale: OutputScale | None = None
    train: PreparedSplit
    validation: PreparedSplit | None = None
    """Left out where trials are scored on the test split."""
    test: PreparedSplit | None = None
    samples: File
    """An .npy file of a few small training images."""
    groups: File | None = None
    """An .npy file with a number for each training and then each validation image. Those that
    share one belong in one fold."""


class PreparedCopy:
    """Reads the files of a prepared copy, and checks each against its digest."""

    def __init__(self, artifact: Artifact, store: Store) -> None:
        folder, name = posixpath.split(artifact.key)
        self.store = store.within(folder) if folder else store
        self._uri = store.uri_of(artifact.key)
        self._text = self.read(File(name=name, size=_MAX_CONTENTS_BYTES, digest=artifact.digest))

    @cached_property
    def contents(self) -> Contents:
        return self.described_as(Contents)

    def described_as(self, kind: type[ListingT]) -> ListingT:
        try:
            return migrations.load(kind, self._text)
        except ValidationError as error:
            raise MisconfiguredError(
                f"{self._uri} was written by another version of the trainer "
                f"({problems(error)[0]}). Use the image that the study started with."
            ) from error

    def read(self, file: File) -> bytes:
        return b"".join(self.stream(file))

    def read_array(self, file: File) -> NDArray[Any]:
        return np.lib.format.read_array(io.BytesIO(self.read(file)))

    def stream(self, file: File) -> Iterator[bytes]:
        """Yield the file in pieces. Use none before the end, when the digest is checked."""
        sha256 = hashlib.sha256()
        try:
            for piece in self.store.stream(file.name, limit=file.size):
                sha256.update(piece)
                yield piece
        except MissingError as error:
            raise self.damaged(file, "does not exist") from error
        except TooLargeError as error:
            raise self.damaged(file) from error
        if f"sha256:{sha256.hexdigest()}" != file.digest:
            raise self.damaged(file)

    def damaged(
        self, file: File, how: str = "has changed since it was written"
    ) -> MisconfiguredError:
        return MisconfiguredError(
            f"{self.store.uri_of(file.name)}, of the study's prepared data, {how}. Restore it."
        )
