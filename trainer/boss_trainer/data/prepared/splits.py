"""A split's images, read in order or at random."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from boss_trainer.data.arrays import Images, Integers, Targets
from boss_trainer.data.prepared.copy import PreparedCopy, PreparedSplit
from boss_trainer.data.prepared.shards import FETCHERS, Shards
from boss_trainer.data.threads import map_ahead

_CHUNK_BYTES = 2**25


class Split(ABC):
    labels: Targets
    nbytes: int

    @abstractmethod
    def chunks(self) -> Iterator[Images]:
        """Yield all images in order, a bounded amount at a time. The caller may write to them."""

    @abstractmethod
    def take(self, indices: Integers) -> Images:
        """Return the images at these indices. Any thread may call it."""


class SplitInMemory(Split):
    def __init__(self, images: Images, labels: Targets) -> None:
        self._images = images
        self.labels = labels
        self.nbytes = images.nbytes

    def chunks(self) -> Iterator[Images]:
        step = max(1, _CHUNK_BYTES // max(1, self._images[:1].nbytes))
        for start in range(0, len(self._images), step):
            yield self._images[start : start + step].copy()

    def take(self, indices: Integers) -> Images:
        return self._images.take(indices, axis=0)


class JoinedSplit(Split):
    """The images of one split, followed by those of another."""

    def __init__(self, first: Split, second: Split) -> None:
        self._first, self._second = first, second
        self.labels = np.concatenate([first.labels, second.labels])
        self.nbytes = first.nbytes + second.nbytes

    def chunks(self) -> Iterator[Images]:
        yield from self._first.chunks()
        yield from self._second.chunks()

    def take(self, indices: Integers) -> Images:
        count = len(self._first.labels)
        is_second = indices >= count
        parts = (
            self._first.take(indices[~is_second]),
            self._second.take(indices[is_second] - count),
        )
        return np.concatenate(parts)[is_second.argsort(kind="stable").argsort()]


class SplitInShards(Split):
    def __init__(
        self, copy: PreparedCopy, split: PreparedSplit, on_progress: Callable[[], None]
    ) -> None:
        form = copy.contents.preprocessing
        self._shards = Shards(copy, split.shards, on_progress)
        self._shape = (form.height, form.width, form.channels)
        self._dtype = np.dtype(f"<u{form.bits // 8}")
        self._image_bytes = math.prod(self._shape) * self._dtype.itemsize
        self.labels = copy.read_array(split.labels)
        self.nbytes = self._shards.nbytes

    def chunks(self) -> Iterator[Images]:
        shards = map_ahead(self._shards.whole, range(len(self._shards.files)), FETCHERS)
        return (shard.view(self._dtype).reshape(-1, *self._shape) for shard in shards)

    def take(self, indices: Integers) -> Images:
        if len(indices) and not 0 <= indices.min() <= indices.max() < len(self.labels):
            raise IndexError(f"the split has {len(self.labels)} images")
        images = np.empty((len(indices), *self._shape), self._dtype)
        for image, index in zip(images, indices.tolist(), strict=True):
            self._shards.read_into(image, index * self._image_bytes)
        return images
