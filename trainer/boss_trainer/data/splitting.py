"""Draws validation and test splits from the training images: stratified, and by whole groups."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from boss_core.programs.recipe.dataset import Dataset, count_of
from boss_trainer.data.arrays import Integers, Mask
from boss_trainer.data.problems import first_few
from boss_trial.errors import MisconfiguredError

SplitT = TypeVar("SplitT")

MIN_FOR_A_TEST_SPLIT = 200
_MIN_UNSEEN = 10

# How far earlier studies have seen an item. 0 is not at all.
SCORED = 1  # it has helped to choose a trial or a policy, so it can give no test score
TRAINED = 2  # inherited weights have learnt it, so it can give no score at all


@dataclass(frozen=True)
class Indices:
    train: Integers
    validation: Integers
    test: Integers


def complete_splits(
    given: Mapping[str, SplitT],
    dataset: Dataset,
    count: int,
    subset: Callable[[Integers], SplitT],
    *,
    labels: Integers | None = None,
    groups: NDArray[Any] | None = None,
    classes: Sequence[str] | None = None,
    seen: Integers | None = None,
    min_for_test: int = MIN_FOR_A_TEST_SPLIT,
) -> dict[str, SplitT]:
    """Return the `given` splits, and draw the others from the `count` training items.

    The training split comes first. Under selectOn: Test there is no validation split.
    """
    validates = dataset.select_on == "Validation"
    if not (validates or "test" in given or dataset.test):
        raise MisconfiguredError("selectOn is Test and the data has none. Set dataset.test.")

    def draw(test: float | None) -> Indices:
        return split_indices(
            labels,
            count,
            dataset.replace(test=test),
            take_validation=validates and "validation" not in given,
            take_test="test" not in given,
            groups=groups,
            classes=classes,
            seen=seen,
        )

    indices = None
    if dataset.default_test and count >= min_for_test:
        with suppress(MisconfiguredError):  # a default must not refuse data that works without it
            indices = draw(dataset.default_test)
    indices = indices or draw(dataset.test)
    splits = {"train": subset(indices.train)}
    if validates:
        splits["validation"] = given.get("validation") or subset(indices.validation)
    if "test" in given or indices.test.size:
        splits["test"] = given.get("test") or subset(indices.test)
    return splits


def split_indices(
    labels: Integers | None,
    count: int,
    dataset: Dataset,
    *,
    take_validation: bool,
    take_test: bool,
    groups: NDArray[Any] | None = None,
    classes: Sequence[str] | None = None,
    seen: Integers | None = None,
) -> Indices:
    """Draw the splits of `count` items. The test split is first, so no other setting moves it.

    Shares are of the whole. Without labels, the splits are not stratified. `classes` names the
    labels in messages. Items that earlier studies have `seen` are not held out, so a split may
    fall short of its size.
    """
    strata = np.zeros(count, np.int64) if labels is None else labels
    rest = np.arange(count)

    def names_of(some_labels: Integers) -> str:
        return first_few([classes[label] if classes else str(label) for label in some_labels])

    def take(field: str, size: float) -> Integers:
        nonlocal rest
        wanted = count_of(size, count)
        refusal = f"dataset.{field} cannot take {wanted} of {len(rest)} images"
        if not 0 < wanted < len(rest):
            raise MisconfiguredError(f"{refusal}. Each side needs some.")
        present, sizes = np.unique(strata[rest], return_counts=True)
        is_for_training = field == "trainSamples"
        avoided = np.zeros(count, np.bool_)
        if seen is not None and not is_for_training:
            avoided = is_excluded(seen, scores_trials=field == dataset.select_on.lower())

        if groups is not None:
            chosen = _choose_groups(
                strata[rest],
                groups[rest],
                wanted,
                dataset.split_seed,
                spare=not is_for_training,
                avoided=avoided[rest],
            )
            rest, taken = rest[~chosen], rest[chosen]
            found = np.unique(strata[taken])
            if len(found) < min(2, len(present)) and not avoided.any():
                lacking = "" if labels is None else f" of {names_of(np.setdiff1d(present, found))}"
                raise MisconfiguredError(
                    f"{refusal} in whole groups: there are too few groups{lacking}. Check "
                    "dataset.index.group, or set it to None."
                )
        elif sizes.min() < 2:
            raise MisconfiguredError(
                f"{refusal}: each class needs at least 2, and there is only 1 of "
                f"{names_of(present[sizes < 2])}. Add images, or remove the class."
            )
        elif min(wanted, len(rest) - wanted) < len(present):
            raise MisconfiguredError(
                f"{refusal}: each side needs as many as there are classes, {len(present)}."
            )
        else:
            rest, taken = _stratified(rest, strata[rest], wanted, dataset.split_seed)
            _swap_out(avoided, rest, taken, strata)
            rest, taken = np.append(rest, taken[avoided[taken]]), taken[~avoided[taken]]

        if avoided.any() and too_few_to_score(strata[taken], wanted, len(present)):
            raise MisconfiguredError(
                f"{refusal}: too few are left that the study which this one continues, or the "
                "search of its policy, has neither trained on nor been scored on. Add images"
                f"{', or set dataset.test to 0' if field == 'test' else ''}."
            )
        if (lost := np.setdiff1d(present, strata[taken if is_for_training else rest])).size:
            raise MisconfiguredError(
                f"{refusal}: training would have no image of {names_of(lost)}. Change it."
            )
        return np.sort(taken)

    nothing = rest[:0]
    test = take("test", dataset.test) if take_test and dataset.test else nothing
    validation = take("validation", dataset.validation) if take_validation else nothing
    if dataset.train_samples is None or dataset.train_samples == len(rest):
        return Indices(np.sort(rest), validation, test)
    return Indices(take("trainSamples", dataset.train_samples), validation, test)


def scoring_split(names: Collection[str]) -> str:
    """Return the name of the split that scores the trials."""
    return "validation" if "validation" in names else "test"


def is_excluded(seen: Integers, *, scores_trials: bool) -> Mask:
    """Return which items may not be in the split that scores trials, or else in the test split."""
    return seen >= (TRAINED if scores_trials else SCORED)


def too_few_to_score(labels: Integers, wanted: int, classes: int) -> bool:
    """Whether items with these labels, all that is left of a split, are too few for a score."""
    return len(labels) < min(_MIN_UNSEEN, wanted / 2) or len(np.unique(labels)) < min(2, classes)


def _stratified(
    indices: Integers, labels: Integers, wanted: int, seed: int
) -> tuple[Integers, Integers]:
    from sklearn.model_selection import train_test_split  # slow to import, and rare in a trial

    rest, taken = train_test_split(indices, test_size=wanted, stratify=labels, random_state=seed)
    return rest, taken


def _swap_out(avoided: Mask, rest: Integers, taken: Integers, labels: Integers) -> None:
    """Trade avoided items of `taken` for others of their class. Both are in a random order."""
    for label in np.unique(labels[taken][avoided[taken]]):
        leaving = np.flatnonzero(avoided[taken] & (labels[taken] == label))
        coming = np.flatnonzero(~avoided[rest] & (labels[rest] == label))[: len(leaving)]
        leaving = leaving[: len(coming)]
        taken[leaving], rest[coming] = rest[coming], taken[leaving]


def _choose_groups(
    labels: Integers, groups: NDArray[Any], wanted: int, seed: int, *, spare: bool, avoided: Mask
) -> Mask:
    """Mark whole groups with about `wanted` images in all, and none that is `avoided`.

    With `spare`, some of each class stay unmarked.
    scikit-learn's StratifiedGroupKFold gives only shares of 1/k, and GroupShuffleSplit ignores
    labels.
    """
    _, numbers = np.unique(groups, return_inverse=True)
    contents: dict[int, Counter[int]] = defaultdict(Counter)
    for group, label in zip(numbers.tolist(), labels.tolist(), strict=True):
        contents[group][label] += 1
    totals = Counter(labels.tolist())
    targets = {label: total * wanted / len(labels) for label, total in totals.items()}
    taken: Counter[int] = Counter()
    chosen = np.zeros(len(contents), np.bool_)

    def is_free(group: int) -> bool:
        empties_a_class = any(taken[c] + n == totals[c] for c, n in contents[group].items())
        return not chosen[group] and not (spare and empties_a_class)

    def cost(group: int) -> float:
        """Return the growth of the chi-squared distance from the targets, were the group taken."""
        return sum(
            n * (n + 2 * (taken[c] - targets[c])) / targets[c] for c, n in contents[group].items()
        )

    def take(group: int) -> None:
        chosen[group] = True
        taken.update(contents[group])

    shuffled = np.random.RandomState(seed).permutation(len(contents)).tolist()
    excluded = set(numbers[avoided].tolist())
    shuffled = [group for group in shuffled if group not in excluded]
    for group in shuffled:
        if cost(group) < 0 and is_free(group):
            take(group)
    # A rare class, whose every group overshoots its target, still gets one.
    for label in sorted(totals):
        if not taken[label]:
            candidates = [g for g in shuffled if label in contents[g] and is_free(g)]
            if candidates:
                take(min(candidates, key=cost))
    return chosen[numbers]
