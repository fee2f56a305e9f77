"""What the operator tells the built-in trainer about the studies that this one builds on."""

import posixpath
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Self

from boss_core import migrations
from boss_core.contract.assignments import Artifact
from boss_core.contract.names import INHERITED_FOLDER, MAX_DOCUMENT_BYTES
from boss_core.documents import Document
from boss_core.store import MissingError, Store

EARLIER_STUDY_KEY = f"{INHERITED_FOLDER}/study.json"
SPLITS_KEY = "splits.json"
FINGERPRINTS_FILE = "fingerprints.npz"  # beside data.json


class EarlierStudy(Document):
    version: Literal[1] = 1
    name: str
    uri: str
    """Its folder, which may be gone."""
    data: Artifact | None = None
    """The data.json in that folder."""
    classes: list[str] | None = None
    """Its classes, in the order of its networks' outputs."""
    fingerprints: str | None = None
    """The key, in this study's folder, of a copy of the fingerprints of what it has seen."""


class SplitSettings(Document):
    """The settings outside the spec that decide a study's splits. They are written once."""

    version: Literal[1] = 1
    default_test: float | None = None
    """The size of the test split to draw if dataset.test is left out."""
    search: EarlierStudy | None = None
    """The AugSearch whose policy the study trains with."""
    scores_items_as_given: bool | None = None
    """Whether a factory's held-out items keep their augmentation, and their copies stay."""

    @classmethod
    def read(cls, store: Store) -> Self:
        try:
            return migrations.load(cls, store.read(SPLITS_KEY, limit=MAX_DOCUMENT_BYTES))
        except MissingError:
            return migrations.load(cls, {})


class Predecessor(NamedTuple):
    """A study that this one continues, or the search whose policy it takes."""

    name: str
    store: Store
    spec: dict[str, Any]
    data: Artifact | None

    def copied_to(self, store: Store, folder: str = INHERITED_FOLDER) -> EarlierStudy:
        """Copy its fingerprints, so that it may be deleted, and return its description."""
        described = EarlierStudy(name=self.name, uri=self.store.uri, data=self.data)
        if self.data and ("://" in self.store.uri) == ("://" in store.uri):
            theirs = posixpath.join(posixpath.dirname(self.data.key), FINGERPRINTS_FILE)
            with suppress(MissingError):
                store.copy(key := f"{folder}/{FINGERPRINTS_FILE}", self.store.uri_of(theirs))
                return described.replace(fingerprints=key)
        return described
