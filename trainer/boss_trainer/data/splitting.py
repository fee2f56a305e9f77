"""Draws validation and test splits from the training images: stratified, and by whole groups."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boss_core.programs.recipe.dataset import Dataset, count_of
from boss_trainer.data.arrays import Integers, Mask
from boss_trainer.data.problems import first_few
from boss_trial.errors import MisconfiguredError

MIN_FOR_A_TEST_SPLIT = 200
_MIN_UNSEEN = 10

# How far earlier studies have seen an item. 0 is not at all.
SCORED = 1  # it has helped to choose a trial or a policy, so it can give no test score
TRAINED = 2  # inherited weights have learnt it, so it can give no score at all


@dataclass(frozen=True)
class Splitter:
    """Draws the splits that a data set lacks from its training items."""

    dataset: Dataset
    labels: Integers
    """What to stratify by: all zeros for items that have no classes."""
    groups: NDArray[Any] | None = None
    classes: Sequence[str] = ()
    """The names of the labels, for messages."""
    seen: Integers | None = None
    """Items that earlier studies have seen are not held out, so a split may fall short."""
    are_classes: bool = True
    """If not, the labels are only strata, which a split may lack."""

    def splits(
        self, given: Mapping[str, Integers], min_for_test: int = MIN_FOR_A_TEST_SPLIT
    ) -> dict[str, Integers]:
        """Return the indices of train, validation and test: those `given`, or drawn ones.

        Under selectOn: Test there is no validation split. Otherwise the test split is optional.
        """
        dataset = self.dataset
        if dataset.select_on == "Test" and not ("test" in given or dataset.test):
            raise MisconfiguredError(
                "selectOn is Test, but the data has no test split. Set dataset.test."
            )
        if dataset.default_test and len(self.labels) >= min_for_test:
            with suppress(MisconfiguredError):  # a default must not refuse data that works without
                return self._draw(given, dataset.default_test)
        return self._draw(given, dataset.test)

    def _draw(self, given: Mapping[str, Integers], test: float | None) -> dict[str, Integers]:
        """Draw the test split first, so that no other setting moves it."""
        dataset, rest, splits = self.dataset, np.arange(len(self.labels)), dict(given)
        if test and "test" not in given:
            rest, splits["test"] = self._take(rest, "test", test)
        if dataset.select_on == "Test":
            splits.pop("validation", None)
        elif "validation" not in given:
            rest, splits["validation"] = self._take(rest, "validation", dataset.validation)
        if dataset.train_samples and dataset.train_samples != len(rest):
            _, rest = self._take(rest, "trainSamples", dataset.train_samples)
        splits["train"] = np.sort(rest)
        return {name: splits[name] for name in ("train", "validation", "test") if name in splits}

    def _take(self, rest: Integers, field: str, size: float) -> tuple[Integers, Integers]:
        """Take a count, or a share of all items, from `rest`. Return what is left and taken."""
        labels, seed = self.labels, self.dataset.split_seed
        wanted = count_of(size, len(labels))
        present, sizes = np.unique(labels[rest], return_counts=True)
        if field == "validation" and size < 1 and self.are_classes and self.groups is None:
            wanted = max(wanted, len(present))  # a tenth of few images may not cover the classes
        failure = f"dataset.{field} cannot take {wanted} of {len(rest)} images"
        if not 0 < wanted < len(rest):
            raise MisconfiguredError(f"{failure}. Each side needs some.")
        is_held_out = field != "trainSamples"
        avoided = np.zeros(len(labels), np.bool_)
        if self.seen is not None and is_held_out:
            avoided = is_excluded(self.seen, scores_trials=field == self.dataset.select_on.lower())

        if self.groups is not None:
            chosen = _choose_groups(
                labels[rest],
                self.groups[rest],
                wanted,
                seed,
                spare=is_held_out,
                avoided=avoided[rest],
            )
            rest, taken = rest[~chosen], rest[chosen]
            found = np.unique(labels[taken])
            if len(found) < min(1 + self.are_classes, len(present)) and not avoided.any():
                lacking = np.setdiff1d(present, found)
                which = f" of {self._names(lacking)}" if self.are_classes else ""
                raise MisconfiguredError(
                    f"{failure} in whole groups: there are too few groups{which}. Check "
                    "dataset.index.group, or set it to None."
                )
        elif self.are_classes and sizes.min() < 2:
            raise MisconfiguredError(
                f"{failure}: each class needs at least 2, and there is only 1 of "
                f"{self._names(present[sizes < 2])}. Add images, or remove the class."
            )
        elif self.are_classes and min(wanted, len(rest) - wanted) < len(present):
            raise MisconfiguredError(
                f"{failure}: each side needs as many as there are classes, {len(present)}."
            )
        else:
            draw = _draw_by_class if self.are_classes else _draw_evenly
            rest, taken = draw(rest, labels, wanted, seed)
            _swap_out(avoided, rest, taken, labels)
            rest, taken = np.append(rest, taken[avoided[taken]]), taken[~avoided[taken]]

        if avoided.any() and too_few_to_score(labels[taken], wanted, len(present)):
            raise MisconfiguredError(
                f"{failure}: too few images are left that the earlier study, or the policy's "
                "search, has neither trained on nor been scored on. Add images"
                f"{', or set dataset.test to 0' if field == 'test' else ''}."
            )
        lost = np.setdiff1d(present, labels[rest if is_held_out else taken])
        if self.are_classes and lost.size:
            raise MisconfiguredError(
                f"{failure}: training would have no image of {self._names(lost)}. Change it."
            )
        return rest, np.sort(taken)

    def _names(self, labels: Integers) -> str:
        return first_few([self.classes[n] if self.classes else str(n) for n in labels])


def scoring_split(names: Collection[str]) -> str:
    """Return the name of the split that scores the trials."""
    return "validation" if "validation" in names else "test"


def is_excluded(seen: Integers, *, scores_trials: bool) -> Mask:
    """Return which items may not be in the split that scores trials, or else in the test split."""
    return seen >= (TRAINED if scores_trials else SCORED)


def too_few_to_score(labels: Integers, wanted: int, classes: int) -> bool:
    """Whether items with these labels, all that is left of a split, are too few for a score."""
    return len(labels) < min(_MIN_UNSEEN, wanted / 2) or len(np.unique(labels)) < min(2, classes)


def _draw_by_class(rest: Integers, labels: Integers, wanted: int, seed: int) -> list[Integers]:
    from sklearn.model_selection import train_test_split  # slow to import

    return [*train_test_split(rest, test_size=wanted, stratify=labels[rest], random_state=seed)]


def _draw_evenly(rest: Integers, strata: Integers, wanted: int, seed: int) -> list[Integers]:
    """Take every nth item in the order of the strata, which works however small they are."""
    random = np.random.RandomState(seed)
    shuffled = random.permutation(rest)
    ordered = shuffled[strata[shuffled].argsort(kind="stable")]
    places = (np.arange(wanted) * len(rest) + random.randint(len(rest))) // wanted
    return [np.delete(ordered, places), ordered[places]]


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

    With `spare`, some of each class stay unmarked. scikit-learn's StratifiedGroupKFold gives only
    shares of 1/k, and its GroupShuffleSplit ignores labels.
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
