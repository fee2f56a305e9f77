"""The nuclei of one image, true or predicted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from boss_trainer.data.arrays import Labels

MIN_SIDE = 16  # of an image: post-processing mirrors ten pixels at each edge


@dataclass(frozen=True)
class Nuclei:
    instances: Labels
    """(H, W): 0 for the background, and a number for each nucleus, from 1 with no gaps."""
    types: Labels
    """By that number, an index into the classes. 0 for the background, or with no types."""

    @classmethod
    def untyped(cls, instances: Labels) -> Self:
        return cls(instances, np.zeros(int(instances.max()) + 1, np.int64))

    @property
    def count(self) -> int:
        return len(self.types) - 1

    def type_map(self) -> Labels:
        return self.types[self.instances]


def numbered(instances: Labels) -> Labels:
    """Renumber the instances from 1, with no gaps."""
    inside = instances > 0
    renumbered = np.zeros(instances.shape, np.int64)
    renumbered[inside] = np.unique(instances[inside], return_inverse=True)[1] + 1
    return renumbered


def voted_types(instances: Labels, type_map: Labels) -> Labels:
    """Return each nucleus's commonest type, which is 0 only if all its pixels are."""
    voters = (instances > 0) & (type_map > 0)
    votes = np.zeros((int(instances.max()) + 1, int(type_map.max()) + 1), np.int64)
    np.add.at(votes, (instances[voters], type_map[voters]), 1)
    return np.asarray(votes.argmax(1))
