"""Finds the items that must not give a score, and the duplicates whose labels differ."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boss_core.api.status import MAX_EXAMPLES, StudyWarning
from boss_trainer.data.arrays import Integers, Mask
from boss_trainer.data.problems import first_few, merged, warning_of
from boss_trainer.data.splitting import is_excluded, scoring_split, too_few_to_score
from boss_trial.errors import MisconfiguredError

Clusters = NDArray[np.integer[Any]]  # a number for each item, which only its duplicates share


class AuditedSplit(NamedTuple):
    clusters: Clusters
    labels: Integers
    """What duplicates should agree on. Negative for an item that has no label."""
    name_of: Callable[[int], str]

    def subset(self, rows: Integers) -> "AuditedSplit":
        return AuditedSplit(
            self.clusters[rows], self.labels[rows], lambda index: self.name_of(rows[index])
        )


class _Leak(NamedTuple):
    reason: str
    rows: Integers
    what: str
    examples: list[str]


def drop_leaks(
    splits: Mapping[str, AuditedSplit],
    noun: str = "image",
    *,
    seen: Mapping[str, Integers] | None = None,
    predecessors: Sequence[str] = (),
    keep_whole: Collection[str] = (),
) -> tuple[dict[str, Mask], list[StudyWarning]]:
    """Return which items of each split stay, and warnings that count the others.

    `splits` are in the order of their use: training, validation, test. An item goes if it is a
    duplicate of one in an earlier split, or if the `predecessors` have `seen` it. The splits in
    `keep_whole` only get the warning, so that their scores can be compared with known ones.
    """
    kept = {name: np.ones(len(split.labels), np.bool_) for name, split in splits.items()}
    earlier, warnings = {"train": splits["train"]}, []
    for name, split in [*splits.items()][1:]:
        total = len(split.labels)
        levels = seen[name] if seen else np.zeros(total, np.int64)
        are_seen = is_excluded(levels, scores_trials=name == scoring_split(splits))
        leaks = [*_leaks(split, earlier, are_seen, noun, predecessors)]
        counts = [
            f"{len(leak.rows):,} of the {total:,} {name} {noun}s {leak.what}" for leak in leaks
        ]
        outcome = "They stay, to keep the scores comparable with earlier ones."
        if leaks and name not in keep_whole:
            kept[name][np.concatenate([leak.rows for leak in leaks])] = False
            left = split.labels[kept[name]]
            if too_few_to_score(left, total, len(np.unique(split.labels))):
                raise MisconfiguredError(
                    f"{', and '.join(counts)}, which leaves too few to score on. Examples: "
                    f"{first_few(leaks[0].examples)}. Add other {noun}s."
                )
            outcome = f"They are left out, so the {name} score comes from {len(left):,}."
        warnings += [
            warning_of(leak.reason, f"{count}.", outcome, len(leak.rows), leak.examples)
            for leak, count in zip(leaks, counts, strict=True)
        ]
        earlier[name] = split.subset(np.flatnonzero(kept[name]))
    return kept, merged(warnings)


def _leaks(
    split: AuditedSplit,
    earlier: Mapping[str, AuditedSplit],
    are_seen: Mask,
    noun: str,
    predecessors: Sequence[str],
) -> Iterator[_Leak]:
    used = _concatenated(earlier)
    are_duplicates = np.isin(split.clusters, used.clusters)
    if (rows := np.flatnonzero(are_duplicates)).size:
        others = "training or validation" if "validation" in earlier else "training"
        shown = rows[:MAX_EXAMPLES]
        originals = ((used.clusters == cluster).argmax() for cluster in split.clusters[shown])
        pairs = [*map("{} = {}".format, map(split.name_of, shown), map(used.name_of, originals))]
        what = f"are copies or near copies of {others} {noun}s"
        yield _Leak("CopiesAcrossSplits", rows, what, pairs)
    if (rows := np.flatnonzero(are_seen & ~are_duplicates)).size:
        what = f"have been seen by {' or '.join(predecessors)}"
        yield _Leak("SeenInTraining", rows, what, [*map(split.name_of, rows[:MAX_EXAMPLES])])


def conflicting_labels(
    splits: Mapping[str, AuditedSplit], noun: str = "image", targets: str = "labels"
) -> Iterator[StudyWarning]:
    """Warn of duplicates whose labels differ."""
    every = _concatenated(splits)
    clusters, labels, name_of = every.subset(np.flatnonzero(every.labels >= 0))
    _, firsts, numbers = np.unique(clusters, return_index=True, return_inverse=True)
    dissenters = np.flatnonzero(labels != labels[firsts][numbers])
    if not dissenters.size:
        return
    # Each such cluster is shown by its first item, and the first that disagrees with it.
    originals, indices = np.unique(firsts[numbers[dissenters]], return_index=True)
    count = int(np.isin(clusters, clusters[originals]).sum())
    pairs = zip(originals, dissenters[indices], strict=True)
    yield warning_of(
        "ConflictingLabels",
        f"{count:,} {noun}s are copies of each other with different {targets}, so no network can "
        "be right on all of them.",
        "Keep the right one of each, and start a new study.",
        count,
        (f"{name_of(first)} = {name_of(other)}" for first, other in pairs),
    )


def _concatenated(splits: Mapping[str, AuditedSplit]) -> AuditedSplit:
    parts = [*splits.values()]
    starts = np.cumsum([0, *(len(part.labels) for part in parts)])

    def name_of(row: int) -> str:
        part = starts.searchsorted(row, "right") - 1
        return parts[part].name_of(row - starts[part])

    clusters = np.concatenate([part.clusters for part in parts])
    return AuditedSplit(clusters, np.concatenate([part.labels for part in parts]), name_of)
