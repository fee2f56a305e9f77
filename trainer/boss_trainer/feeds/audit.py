"""Audits a factory's data, which has no preparation, by reading it as a network would."""

import logging
from array import array
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils import _pytree as pytree
from xxhash import xxh3_64

from boss_core.api.status import StudyWarning
from boss_trainer.data.audit import copies, sizes
from boss_trainer.data.audit.census import AuditedSplit
from boss_trainer.data.labels import UNLABELED
from boss_trainer.feeds import Feed

_log = logging.getLogger(__name__)

BATCH_SIZE = 32


def audit_feeds(
    feeds: Mapping[str, Feed],
    classes: list[str] | None,
    name_of: Callable[[str, int], str],
    on_progress: Callable[[], None],
) -> Iterator[StudyWarning]:
    """Without `classes`, the targets are not compared."""

    def audited(name: str, feed: Feed) -> AuditedSplit:
        fingerprints, labels = array("Q"), array("q")
        for indices, (inputs, targets) in zip(
            batches := torch.arange(len(feed)).split(BATCH_SIZE),
            feed.batches(batches),
            strict=True,
        ):
            fingerprints.extend(_fingerprints(inputs, len(indices)))
            labels.extend(targets.tolist() if classes else [UNLABELED] * len(indices))
            on_progress()
        return AuditedSplit(np.array(fingerprints), np.array(labels), partial(name_of, name))

    try:
        splits = {name: audited(name, feed) for name, feed in feeds.items()}
    except Exception as error:  # the user's code, which must not cost a trained network
        _log.warning("Could not read the data to audit it: %r", error)
    else:
        yield from copies.copies_across_splits(splits, "item")
        yield from copies.conflicting_labels(splits, "item")
        labels = {name: split.labels for name, split in splits.items()}
        yield from sizes.thin_classes(labels, classes or [], "items")
    yield from sizes.small_validation({name: len(feed) for name, feed in feeds.items()}, "item")


def _fingerprints(inputs: Any, count: int) -> Iterator[int]:
    digests = [xxh3_64() for _ in range(count)]
    tree = dict(inputs) if isinstance(inputs, Mapping) else inputs
    for leaf in pytree.tree_leaves(tree, is_leaf=_is_text):
        for digest, row in zip(digests, _as_bytes(leaf), strict=True):
            digest.update(row)
    return (digest.intdigest() for digest in digests)


def _is_text(node: Any) -> bool:
    return isinstance(node, list | tuple) and all(isinstance(each, str) for each in node)


def _as_bytes(leaf: Any) -> Iterator[bytes]:
    if _is_text(leaf):
        return (ascii(text).encode() for text in leaf)
    rows = leaf.detach().reshape(len(leaf), -1).contiguous().view(torch.uint8)
    return (row.tobytes() for row in rows.numpy())
