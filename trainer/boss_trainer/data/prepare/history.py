"""The images that earlier studies have seen: those that this one continues, and its search.

Images are compared at the earlier study's size, so that an unchanged one always matches.
"""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from boss_core import migrations
from boss_core.api.status import StudyWarning
from boss_core.contract import MAX_DOCUMENT_BYTES
from boss_core.contract.earlier_study import EARLIER_STUDY_KEY, FINGERPRINTS_FILE, EarlierStudy
from boss_core.programs.recipe.dataset import ImageSize
from boss_core.store import MissingError, Store, StoreRefusedError, open_store
from boss_trainer.data.arrays import Images, Integers
from boss_trainer.data.audit.fingerprints import FINGERPRINT, Fingerprints, fingerprints_of
from boss_trainer.data.prepare.preparation import Preparation
from boss_trainer.data.prepared.copy import PreparedCopy
from boss_trainer.data.sources.source import Source, joined
from boss_trainer.data.splitting import SCORED, TRAINED, scoring_split
from boss_trial.errors import MisconfiguredError

Size = tuple[int, int] | None  # None where images keep their own sizes
ImagesBySplit = Mapping[str, Iterable[Images]]

_MAX_BYTES = 2**34


class Predecessors(NamedTuple):
    store: Store
    """This study's folder, which has copies of their fingerprints."""
    continued: EarlierStudy | None
    search: EarlierStudy | None


class _Seen(NamedTuple):
    fingerprints: Fingerprints
    levels: Integers
    """SCORED or TRAINED, for each image."""

    @classmethod
    def of(cls, trained: Fingerprints, scored: Fingerprints) -> "_Seen":
        levels = np.repeat([TRAINED, SCORED], [len(trained), len(scored)])
        return cls(np.concatenate([trained, scored]), levels)


class History:
    """The fingerprints of what a study's predecessors have trained on or been scored on."""

    def __init__(
        self,
        predecessors: Predecessors | None,
        read_copy: Callable[[PreparedCopy], tuple[Size, ImagesBySplit]],
        on_progress: Callable[[], None],
    ) -> None:
        """`read_copy` gives the images of a predecessor whose fingerprints were not copied."""
        self.warnings: list[StudyWarning] = []
        self.names: list[str] = []
        """The predecessors whose images are known, for messages."""
        self._read_copy = read_copy
        self._on_progress = on_progress
        self._seen: dict[Size, _Seen] = {}
        if not predecessors:
            return
        store, continued, search = predecessors
        if continued and not continued.data:
            self._warn(continued.name, "It has no prepared images to compare.")
        # A policy carries no weights, so what its search trained on may still score trials.
        for earlier, most, kind in ((continued, TRAINED, "study"), (search, SCORED, "search")):
            if earlier and earlier.data:
                self.names.append(name := f"the {kind} {earlier.name}")
                try:
                    for size, seen in self._load(earlier, store):
                        self._add(size, seen._replace(levels=seen.levels.clip(max=most)))
                except (MisconfiguredError, StoreRefusedError) as error:
                    raise MisconfiguredError(
                        f"The images that {name} has seen must be kept out of the scores, but "
                        f"cannot be read. {error}"
                    ) from error

    def exposure(
        self,
        labels: Integers,
        read_at: Callable[[ImageSize | None], Source],
        cluster: Callable[[Fingerprints, Integers], Integers],
    ) -> Integers:
        """Return 0, SCORED or TRAINED for each image of a source, whose `labels` these are."""
        levels = np.zeros(len(labels), np.int64)
        for size, seen in self._seen.items():
            source = read_at(size and ImageSize.model_construct(height=size[0], width=size[1]))
            own = self._fingerprints(b.images for b in joined([*source.parts.values()]).blocks())
            source.check()
            clusters = cluster(
                np.concatenate([own, seen.fingerprints]),
                np.append(labels, np.full(len(seen.levels), -1)),
            )
            by_cluster = np.zeros(clusters.max() + 1, np.int64)
            np.maximum.at(by_cluster, clusters[len(own) :], seen.levels)
            levels = np.maximum(levels, by_cluster[clusters[: len(own)]])
        return levels

    def save(self, preparation: Preparation, size: Size, rows: Mapping[str, Integers]) -> None:
        """Add this study's splits, and write the whole history for studies that build on it."""
        used = rows["train"], rows[scoring_split(rows)]
        self._add(size, _Seen.of(*map(preparation.images.fingerprints, used)))
        arrays: dict[str, Any] = {}
        for own_size, seen in self._seen.items():
            name = "x".join(map(str, own_size or ()))
            arrays |= {f"fingerprints-{name}": seen.fingerprints, f"levels-{name}": seen.levels}
        np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
        preparation.write_file(FINGERPRINTS_FILE, buffer.getvalue())

    def _add(self, size: Size, seen: _Seen) -> None:
        if known := self._seen.get(size):
            fingerprints = np.concatenate([known.fingerprints, seen.fingerprints])
            seen = _Seen(fingerprints, np.append(known.levels, seen.levels))
        order = np.argsort(-seen.levels, kind="stable")
        kept = order[np.unique(seen.fingerprints["digest"][order], return_index=True)[1]]
        self._seen[size] = _Seen(seen.fingerprints[kept], seen.levels[kept])

    def _load(self, earlier: EarlierStudy, store: Store) -> Iterator[tuple[Size, _Seen]]:
        if earlier.fingerprints:
            yield from _read_saved(store, earlier.fingerprints)
            return
        assert earlier.data
        theirs = open_store(earlier.uri)
        size, splits = self._read_copy(PreparedCopy(earlier.data, theirs))
        used = splits["train"], splits[scoring_split(splits)]
        yield size, _Seen.of(*map(self._fingerprints, used))
        if theirs.has(EARLIER_STUDY_KEY):
            text = theirs.read(EARLIER_STUDY_KEY, limit=2 * MAX_DOCUMENT_BYTES)
            older = migrations.load(EarlierStudy, text)
            if older.data and open_store(older.uri).has(older.data.key):
                yield from self._load(older, theirs)
            else:
                self._warn(older.name, f"{earlier.name} continued it, and its images are gone.")

    def _fingerprints(self, batches: Iterable[Images]) -> Fingerprints:
        found = [np.empty(0, FINGERPRINT)]
        for images in batches:
            found.append(fingerprints_of(images))
            self._on_progress()
        return np.concatenate(found)

    def _warn(self, name: str, why: str) -> None:
        message = f"Make sure that {name} did not train on what this study scores on. {why}"
        self.warnings.append(StudyWarning(reason="SeenInTraining", message=message))


def _read_saved(store: Store, key: str) -> Iterator[tuple[Size, _Seen]]:
    try:
        arrays = dict(np.load(io.BytesIO(store.read(key, limit=_MAX_BYTES))))
    except (MissingError, EOFError, ValueError, zipfile.BadZipFile) as error:
        raise MisconfiguredError(
            f"{store.uri_of(key)} is missing or damaged. Restore it."
        ) from error
    for name in (name.removeprefix("levels-") for name in arrays if name.startswith("levels-")):
        height, _, width = name.partition("x")
        seen = _Seen(arrays[f"fingerprints-{name}"], arrays[f"levels-{name}"])
        yield (int(height), int(width)) if name else None, seen
