"""A few small training images, for reports."""

import numpy as np

from boss_trainer.data.arrays import Integers, Pixels
from boss_trainer.data.pixels import resized

_COUNT = 8
_LONGEST_SIDE = 128


def choose(labels: Integers) -> Integers:
    """Return the first image of each class, then the second of each, and so on."""
    firsts = [np.flatnonzero(labels == label)[:_COUNT] for label in np.unique(labels)[:_COUNT]]
    in_turns = [rows[turn] for turn in range(_COUNT) for rows in firsts if turn < len(rows)]
    return np.array(in_turns[:_COUNT], np.int64)


def shrunk(pixels: Pixels, white: int) -> Pixels:
    scale = min(1, _LONGEST_SIDE / max(pixels.shape[:2]))
    height, width = (max(1, round(side * scale)) for side in pixels.shape[:2])
    return np.asarray(np.rint(resized(pixels, height, width) * (255 / white)), np.uint8)
