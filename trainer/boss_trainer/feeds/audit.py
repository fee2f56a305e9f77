"""Audits a factory's data, which has no preparation, by reading it as a network would."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor
from torch.utils import _pytree as pytree
from xxhash import xxh3_64

from boss_core.api.status import StudyWarning
from boss_core.documents import Document
from boss_core.migrations import read_if_valid
from boss_core.store import Store
from boss_trainer.data.arrays import Integers
from boss_trainer.data.audit import leakage, sizes
from boss_trainer.data.audit.fingerprints import FINGERPRINT, Fingerprints, fingerprints_of
from boss_trainer.data.audit.leakage import AuditedSplit
from boss_trainer.data.labels import UNLABELED
from boss_trainer.data.sources.files import is_image
from boss_trainer.feeds import Feed

_log = logging.getLogger(__name__)

_BATCH_SIZE = 32
_MAX_BYTES = 2**28
_MIN_SIDE = 8
_MAX_CODES = 32


class Audit(Document):
    version: Literal[1] = 1
    left_out: dict[str, list[int]] = {}
    """By split, the indices of the items that give no score."""
    warnings: list[StudyWarning] = []


@dataclass
class TimeLimit:
    seconds: float
    lacking: float = 0
    """How much longer an audit that was given up would have taken."""


_limit: ContextVar[TimeLimit] = ContextVar("limit")


@contextmanager
def time_limit(seconds: float) -> Iterator[TimeLimit]:
    """Give up an audit that takes longer. This is for `boss check`, which publishes no score."""
    token = _limit.set(limit := TimeLimit(seconds))
    try:
        yield limit
    finally:
        _limit.reset(token)


def audit_once(store: Store, key: str, audit: Callable[[], Audit]) -> Audit:
    """Return the stored audit, or run and store it, so that all trials score the same items."""
    if not (found := read_if_valid(store, key, Audit, _MAX_BYTES)):
        store.write(key, (found := audit()).to_bytes())
    return found


def audit_feeds(
    feeds: Mapping[str, Feed],
    classes: list[str] | None,
    name_of: Callable[[str, int], str],
    on_progress: Callable[[], None],
    *,
    keep_whole: bool,
) -> Audit:
    """Find leaks and thin splits. Without `classes`, the targets are not compared."""
    from boss_trainer.data.audit.matching import cluster_duplicates  # slow to import

    counts = {name: len(feed) for name, feed in feeds.items()}
    limit, start, done = _limit.get(TimeLimit(math.inf)), time.monotonic(), 0

    def count_a_batch() -> None:
        nonlocal done
        on_progress()
        done += _BATCH_SIZE
        taken, rest = time.monotonic() - start, sum(counts.values()) - done
        if taken > limit.seconds and rest > 0:
            limit.lacking = taken * rest / done
            raise TimeoutError("there is too much of it to read now")

    try:
        read = [_read(feed, bool(classes), count_a_batch) for feed in feeds.values()]
    except Exception as error:  # the user's code, which says more where a trial meets it
        _log.warning("Could not read the data to audit it: %r", error)
        return Audit(warnings=[*sizes.small_validation(counts, "item")])
    fingerprints, labels = map(np.concatenate, zip(*read, strict=True))
    clusters = cluster_duplicates(fingerprints, labels, on_progress)
    ends = np.cumsum([*counts.values()])[:-1]
    splits = {
        name: AuditedSplit(own, own_labels, partial(name_of, name))
        for name, own, own_labels in zip(
            feeds, np.split(clusters, ends), np.split(labels, ends), strict=True
        )
    }
    kept, warnings = leakage.drop_leaks(splits, "item", keep_whole=splits if keep_whole else ())
    left = {name: split.labels[kept[name]] for name, split in splits.items()}
    return Audit(
        left_out={name: np.flatnonzero(~stay).tolist() for name, stay in kept.items()},
        warnings=[
            *warnings,
            *leakage.conflicting_labels(splits, "item"),
            *sizes.thin_classes(left, classes or [], "items"),
            *sizes.small_validation({name: len(own) for name, own in left.items()}, "item"),
        ],
    )


def _read(
    feed: Feed, has_labels: bool, on_progress: Callable[[], None]
) -> tuple[Fingerprints, Integers]:
    fingerprints, labels = [], []
    batches = torch.arange(len(feed)).split(_BATCH_SIZE)
    for indices, (inputs, targets) in zip(batches, feed.batches(batches), strict=True):
        count = len(indices)
        fingerprints.append(_fingerprints(inputs, count))
        are_labels = has_labels and targets.shape == (count,)
        labels.append(targets.long().numpy() if are_labels else np.full(count, UNLABELED))
        on_progress()
    return np.concatenate(fingerprints), np.concatenate(labels)


def _fingerprints(inputs: Any, count: int) -> Fingerprints:
    """Return a fingerprint for each item of a batch. Those of images also find near duplicates."""
    tree = dict(inputs) if isinstance(inputs, Mapping) else inputs
    leaves = pytree.tree_leaves(tree, is_leaf=_is_text)
    # A copy has another file name.
    leaves = [leaf for leaf in leaves if not (_is_text(leaf) and is_image(leaf[0]))] or leaves
    if len(leaves) == 1 and _are_images(leaves[0]):
        return fingerprints_of(leaves[0].detach().float().movedim(1, -1).numpy())
    digests = [xxh3_64() for _ in range(count)]
    if len(leaves) == 1 and _are_codes(leaves[0]):
        leaves.append(torch.randint(2**62, (count,)))  # so that no two are alike
    for leaf in leaves:
        for digest, row in zip(digests, _as_bytes(leaf), strict=True):
            digest.update(row)
    fingerprints = np.zeros(count, FINGERPRINT)
    fingerprints["digest"] = [digest.intdigest() for digest in digests]
    return fingerprints


def _are_images(leaf: Any) -> bool:
    has_planes = isinstance(leaf, Tensor) and leaf.ndim == 4 and leaf.shape[1] in (1, 3)
    return has_planes and min(leaf.shape[2:]) >= _MIN_SIDE and bool(leaf.isfinite().all())


def _are_codes(leaf: Any) -> bool:
    """Whether rows are a few small integers, such as categories, and so equal by chance."""
    if not isinstance(leaf, Tensor) or leaf[0].numel() > _MAX_CODES:
        return False
    values = leaf.double()
    return bool((values == values.round()).all() and values.abs().max() <= _MAX_CODES)


def _is_text(node: Any) -> bool:
    return isinstance(node, list | tuple) and all(isinstance(each, str) for each in node)


def _as_bytes(leaf: Any) -> Iterator[bytes]:
    if _is_text(leaf):
        return (ascii(text).encode() for text in leaf)
    rows = leaf.detach().reshape(len(leaf), -1).contiguous().view(torch.uint8)
    return (row.tobytes() for row in rows.numpy())
