"""scikit-learn's digits, which need no files and no preparation."""

import numpy as np
from sklearn.datasets import load_digits

from boss_core.programs.recipe.dataset import ImageSize
from boss_trainer.data.sources.source import Source, part_in_memory


def read_digits(size: ImageSize | None) -> Source:
    digits = load_digits()
    images = np.round(digits.images[..., None] * (255 / 16)).astype(np.uint8)
    return Source(list("0123456789"), part_in_memory("digits", images, digits.target, size))
