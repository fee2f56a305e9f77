"""Moves as few images between drawn splits as it takes to keep duplicates together.

Duplicates are known only once the images are decoded, and the draw decides which are decoded.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from boss_core.programs.recipe.dataset import Dataset
from boss_trainer.data.arrays import Integers, Mask
from boss_trainer.data.splitting import is_excluded

# If one image's duplicates fill most of a class, a split could otherwise take all the others.
_MAX_VARIETY = 1.5  # times its share of the class's different images


def keep_duplicates_together(
    drawn: Mapping[str, Integers],
    clusters: Integers,
    dataset: Dataset,
    *,
    labels: Integers,
    groups: Integers | None = None,
    seen: Integers | None = None,
) -> dict[str, Integers]:
    """Return the new members of each `drawn` split, as indices of the other arrays.

    Those that stay keep their order, and arrivals follow. Nothing moves if there are too few
    different images to fill a split.
    """
    members = np.concatenate([*drawn.values()])
    sides = np.repeat(np.arange(len(drawn)), [*map(len, drawn.values())])
    units = np.unique(clusters[members], return_inverse=True)[1]
    if units.max() + 1 == len(units):
        return dict(drawn)
    if groups is not None:
        units = joined_groups(units, groups[members])
    levels = np.zeros(len(members), np.int64) if seen is None else seen[members]
    random = np.random.RandomState(dataset.split_seed)
    free, chosen = np.ones(len(members), np.bool_), {}
    for side, name in reversed([*enumerate(drawn)][1:]):  # the test split first, as in the draw
        avoided = is_excluded(levels, scores_trials=name == dataset.select_on.lower())
        taken = _whole_groups(sides == side, free, labels[members], units, avoided, random)
        if taken is None:
            return dict(drawn)
        chosen[name], free = members[taken], free & ~taken
    chosen[next(iter(drawn))] = members[free]
    return {
        name: np.append(old[np.isin(old, chosen[name])], np.setdiff1d(chosen[name], old))
        for name, old in drawn.items()
    }


def joined_groups(first: Integers, second: Integers) -> Integers:
    """Return groups that join two items if either of the groupings does."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    second = second + first.max() + 1
    size = int(second.max()) + 1
    links = coo_array((np.ones(len(first), np.bool_), (first, second)), (size, size))
    return csgraph.connected_components(links, directed=False)[1][first].astype(np.int64)


def _whole_groups(
    drawn: Mask,
    free: Mask,
    labels: Integers,
    groups: Integers,
    avoided: Mask,
    random: np.random.RandomState,
) -> Mask | None:
    """Drop the groups that the draw has divided, and refill each class with whole ones."""
    sizes = np.bincount(groups)
    is_taken = np.bincount(groups[drawn & free], minlength=len(sizes)) == sizes
    kept: Mask = is_taken[groups]
    classes = labels.max() + 1
    lacking = np.bincount(labels[drawn & ~kept], minlength=classes)
    if not (missing := lacking.sum()):
        return kept
    left = np.bincount(labels[free & ~kept], minlength=classes)
    held = _groups_by_class(labels[kept], groups[kept], classes)
    share = np.bincount(labels[drawn], minlength=classes) / np.bincount(labels).clip(min=1)
    most_held = _MAX_VARIETY * share * _groups_by_class(labels, groups, classes)
    by_group, ends = labels[groups.argsort(kind="stable")], sizes.cumsum()
    candidates = random.permutation(np.flatnonzero(np.bincount(groups[free & ~kept])))

    for group in candidates[~np.isin(candidates, groups[avoided])].tolist():
        own = Counter(by_group[ends[group] - sizes[group] : ends[group]].tolist())
        comes_closer = sum(n * (n - 2 * lacking[c]) for c, n in own.items()) < 0
        saves_a_class = any(lacking[c] and not held[c] for c in own)
        # A class that would go unscored may overshoot, but must leave most images to training.
        most = {c: left[c] - 1 if comes_closer else left[c] // 2 for c in own}
        fits = all(n <= most[c] and held[c] <= most_held[c] for c, n in own.items())
        if fits and (comes_closer or saves_a_class):
            is_taken[group] = True
            for label, count in own.items():
                made_up = min(count, lacking[label])
                held[label] += 1
                left[label] -= count
                lacking[label] -= made_up
                missing -= made_up
            if not missing:
                break
    taken: Mask = is_taken[groups]
    return taken if np.count_nonzero(held) >= min(2, len(np.flatnonzero(share))) else None


def _groups_by_class(labels: Integers, groups: Integers, classes: int) -> Integers:
    pairs = np.unique_counts(groups * classes + labels).values  # which sorts; np.unique is slower
    return np.bincount(pairs % classes, minlength=classes)
