"""Settles what a new study's splits must keep clear of, and whether it draws a test split."""

import posixpath
from contextlib import suppress
from typing import NamedTuple

from boss_core.api import reasons
from boss_core.api.recipe.dataset import DEFAULT_TEST_SHARE, Dataset, count_of
from boss_core.api.spec import StudySpec
from boss_core.contract import INHERITED_FOLDER, Artifact
from boss_core.contract.earlier_study import (
    FINGERPRINTS_FILE,
    SPLITS_KEY,
    EarlierStudy,
    SplitSettings,
)
from boss_core.store import MissingError, Store
from boss_operator.reconcile.attempts.failures import CannotBeginError

_DIGITS = 1797


class Predecessor(NamedTuple):
    """A study that this one continues, or the search whose policy it takes."""

    name: str
    store: Store
    dataset: Dataset | None
    data: Artifact | None

    def copied_to(self, store: Store, folder: str = INHERITED_FOLDER) -> EarlierStudy:
        """Describe it, with a copy of its fingerprints so that it may be deleted."""
        described = EarlierStudy(name=self.name, uri=self.store.uri, data=self.data)
        if self.data and ("://" in self.store.uri) == ("://" in store.uri):
            theirs = posixpath.join(posixpath.dirname(self.data.key), FINGERPRINTS_FILE)
            with suppress(MissingError):  # earlier releases wrote none
                store.copy(key := f"{folder}/{FINGERPRINTS_FILE}", self.store.uri_of(theirs))
                return described.replace(fingerprints=key)
        return described


def settle(
    spec: StudySpec, store: Store, continued: Predecessor | None, search: Predecessor | None
) -> None:
    """Write the study's `SplitSettings`. A script or a trainer of the user's splits for itself."""
    if spec.runs_own_program or not spec.dataset:
        return
    default: float | None = DEFAULT_TEST_SHARE
    if not spec.prepares_data:
        default = _agreed_default(spec.dataset, continued, search)
    described = search.copied_to(store, f"{INHERITED_FOLDER}/search") if search else None
    store.write(SPLITS_KEY, SplitSettings(default_test=default, search=described).to_bytes())


def _agreed_default(
    ours: Dataset, continued: Predecessor | None, search: Predecessor | None
) -> float | None:
    """With no preparation to draw around seen images, splits of the same data must be the same."""
    others = [
        (other, theirs, _test_of(theirs, SplitSettings.read(other.store).default_test))
        for other in (continued, search)
        if other and (theirs := other.dataset) and _source_of(theirs) == _source_of(ours)
    ]
    default = others[0][2] if others else DEFAULT_TEST_SHARE
    sizes = default or 0, ours.validation, ours.train_samples or 0
    if ours.name == "digits" and sum(count_of(size, _DIGITS) for size in sizes) > _DIGITS:
        default = None
    test = _test_of(ours, default)
    for other, theirs, their_test in others:
        settings = {"test": (test, their_test), "splitSeed": (ours.split_seed, theirs.split_seed)}
        seen, reason = "chosen its policy on", reasons.POLICY_UNAVAILABLE
        if other is continued:
            settings["validation"] = ours.validation, theirs.validation
            seen, reason = "trained on", reasons.CANNOT_CONTINUE
        if (test or other is continued) and any(own != its for own, its in settings.values()):
            wanted = ", ".join(f"{field}: {its or 0:.10g}" for field, (_, its) in settings.items())
            raise CannotBeginError(
                f"This study would be scored on data that {other.name} has {seen}. Give dataset "
                f"the same splits: {wanted}.",
                reason,
            )
    return default


def _source_of(dataset: Dataset) -> object:
    return dataset.name, dataset.factory, dataset.uri, dataset.args


def _test_of(dataset: Dataset, default: float | None) -> float | None:
    dataset = dataset.with_default_test(default)
    return dataset.test or dataset.default_test
