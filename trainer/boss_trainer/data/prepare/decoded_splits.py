"""Draws a source's splits, decodes each of their images once, and keeps leaks out of the scores.

A task's preparation makes `DecodedSplits`, then calls `regroup` and `drop_leaks`.
"""

import logging
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from boss_core.api.status import StudyWarning
from boss_core.programs.recipe.dataset import ImageSize
from boss_trainer.data.arrays import Integers, Targets
from boss_trainer.data.audit import leakage, sizes
from boss_trainer.data.audit.leakage import AuditedSplit, Clusters
from boss_trainer.data.audit.matching import cluster_duplicates
from boss_trainer.data.audit.regrouping import joined_groups, keep_duplicates_together
from boss_trainer.data.labels import UNLABELED
from boss_trainer.data.prepare.history import History
from boss_trainer.data.prepare.preparation import Preparation
from boss_trainer.data.problems import warning_of
from boss_trainer.data.sources.source import Block, Source, joined
from boss_trainer.data.splitting import MIN_FOR_A_TEST_SPLIT

_log = logging.getLogger(__name__)

Rows = dict[str, Integers]


class DecodedSplits:
    """The splits as rows of `Preparation.images`, so that moving an image copies nothing."""

    def __init__(
        self,
        preparation: Preparation,
        source: Source,
        history: History,
        read_at: Callable[[ImageSize | None], Source],
        min_for_test: int = MIN_FOR_A_TEST_SPLIT,
    ) -> None:
        """`read_at` gives the source at an earlier study's image size, for `history`."""
        self._dataset, self._images = preparation.dataset, preparation.images
        self._on_progress = preparation.on_progress
        self._source, self._history = source, history
        # The splits of a built-in data set are to stay comparable with published ones.
        self._cluster = partial(
            cluster_duplicates, on_progress=self._on_progress, near=not self._dataset.name
        )
        whole = joined([*source.parts.values()])
        seen = history.exposure(whole.labels, read_at, self._cluster)
        drawn = source.draw_splits(self._dataset, seen, min_for_test)
        used = np.sort(np.concatenate([*drawn.values()]))
        _log.info("Decoding %d images", len(used))
        self._decode(whole.read(used))
        source.check()

        self.rows: Rows = {name: used.searchsorted(own) for name, own in drawn.items()}
        self.labels = whole.labels[used]
        """The class or the stratum of each row."""
        self._targets = None if whole.targets is None else whole.targets[used]
        self.warnings = [*history.warnings]
        self._seen = seen[used]
        groups = source.train.groups
        self._groups = None if groups is None else groups[used[used < len(groups)]]
        self._clusters = self._find_duplicates()

    @property
    def targets(self) -> Targets:
        """What the network is to learn of each row."""
        return self.labels if self._targets is None else self._targets

    def conflicts(self) -> list[StudyWarning]:
        """Warn of duplicates whose targets differ."""
        kinds = np.unique(self.targets, axis=0, return_inverse=True)[1].ravel()
        return [*leakage.conflicting_labels(self.audited(targets=kinds))]

    def regroup(self, strata: Integers, accept: Callable[[Rows], bool] = lambda _: True) -> None:
        """Move duplicates that ended up in different splits into one, if `accept` agrees."""
        drawn = {name: self.rows[name] for name in ("train", *self._drawn_names())}
        regrouped = keep_duplicates_together(
            drawn,
            self._clusters,
            self._dataset,
            labels=strata,
            groups=self._groups,
            seen=self._seen,
        )
        if accept(regrouped):
            self.rows |= regrouped

    def drop_leaks(self) -> None:
        """Drop duplicates, and images that earlier studies have seen, from held-out splits."""
        kept, warnings = leakage.drop_leaks(
            self.audited(),
            seen={name: self._seen[rows] for name, rows in self.rows.items()},
            predecessors=self._history.names,
            keep_whole=self._source.parts if self._dataset.name else (),
        )
        self.rows = {name: rows[kept[name]] for name, rows in self.rows.items()}
        counts = {name: len(self.rows[name]) for name in self._drawn_names()}
        total = len(self._source.train.labels)
        self.warnings += sizes.short_splits(counts, self._dataset, total, self._history.names)
        self.warnings += warnings

    def add_unlabeled(self, blocks: Iterable[Block]) -> None:
        """Add images without labels to the training split, except duplicates of held-out ones."""
        self._decode(blocks)
        added = np.arange(len(self.labels), len(self._images))
        self.labels = np.append(self.labels, np.full(len(added), UNLABELED))
        train, *held_out = self.rows.values()
        self.rows["train"] = np.append(train, added)
        self._clusters = self._find_duplicates()
        leaks = added[np.isin(self._clusters[added], self._clusters[np.concatenate(held_out)])]
        if leaks.size:
            self.rows["train"] = np.append(train, np.setdiff1d(added, leaks))
            finding = (
                f"{len(leaks):,} of the {len(added):,} unlabelled images are left out of "
                "training, because they are copies of validation or test images."
            )
            names = map(self._images.name_of, leaks)
            self.warnings.append(warning_of("CopiesAcrossSplits", finding, "", len(leaks), names))

    def related(self) -> Integers:
        """Number the training and validation images. Groups and copies share a number."""
        rows = np.concatenate([own for name, own in self.rows.items() if name != "test"])
        clusters: Integers = self._clusters[rows]
        if self._groups is None:
            return clusters
        groups = self._groups.max() + 1 + np.arange(len(self.labels))  # a given split has none
        groups[: len(self._groups)] = self._groups
        return joined_groups(clusters, groups[rows])

    def audited(
        self, clusters: Clusters | None = None, targets: Integers | None = None
    ) -> dict[str, AuditedSplit]:
        """Return the splits for an audit: by default with their near duplicates and labels."""
        every = AuditedSplit(
            self._clusters if clusters is None else clusters,
            self.labels if targets is None else targets,
            self._images.name_of,
        )
        return {name: every.subset(rows) for name, rows in self.rows.items()}

    def _drawn_names(self) -> list[str]:
        return [name for name in self.rows if name not in self._source.parts]

    def _decode(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            self._images.add(block)
            self._on_progress()

    def _find_duplicates(self) -> Integers:
        rows = np.concatenate([*self.rows.values()])
        clusters = np.full(len(self._images), -1)
        clusters[rows] = self._cluster(self._images.fingerprints(rows), self.labels[rows])
        return clusters
