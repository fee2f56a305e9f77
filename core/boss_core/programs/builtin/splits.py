"""Decides which data a new study must not score on, and whether it gets a test split."""

from contextlib import suppress

from pydantic import ValidationError

from boss_core.api import reasons
from boss_core.contract import INHERITED_FOLDER
from boss_core.contract.earlier_study import SPLITS_KEY, Predecessor, SplitSettings
from boss_core.programs import SplitConflictError
from boss_core.programs.recipe.dataset import DEFAULT_TEST_SHARE, Dataset, count_of
from boss_core.store import Store

_DIGITS = 1797


def settle(
    dataset: Dataset, store: Store, continued: Predecessor | None, search: Predecessor | None
) -> None:
    """Write the study's `SplitSettings`."""
    default: float | None = DEFAULT_TEST_SHARE
    if not dataset.has_files_to_decode:
        default = _agreed_default(dataset, continued, search)
    described = search.copied_to(store, f"{INHERITED_FOLDER}/search") if search else None
    store.write(SPLITS_KEY, SplitSettings(default_test=default, search=described).to_bytes())


def _agreed_default(
    ours: Dataset, continued: Predecessor | None, search: Predecessor | None
) -> float | None:
    """Return the default test size. With no preparation, the same data needs the same splits."""
    others = [
        (other, theirs, _test_of(theirs, SplitSettings.read(other.store).default_test))
        for other in (continued, search)
        if other and (theirs := _dataset_of(other)) and _source_of(theirs) == _source_of(ours)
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
            raise SplitConflictError(
                f"This study would be scored on data that {other.name} has {seen}. Give dataset "
                f"the same splits: {wanted}.",
                reason,
            )
    return default


def _dataset_of(other: Predecessor) -> Dataset | None:
    with suppress(ValidationError):
        return Dataset.model_validate(other.spec.get("dataset"))
    return None


def _source_of(dataset: Dataset) -> object:
    return dataset.name, dataset.factory, dataset.uri, dataset.args


def _test_of(dataset: Dataset, default: float | None) -> float | None:
    dataset = dataset.with_default_test(default)
    return dataset.test or dataset.default_test
