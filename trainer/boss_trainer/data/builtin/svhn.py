"""SVHN's cropped digits, which are published as MATLAB files."""

import io
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from boss_core.programs.recipe.dataset import ImageSize
from boss_trainer.data.builtin.published import PublishedFiles
from boss_trainer.data.sources.source import Part, part_in_memory

SVHN_TRAINING_SPLITS = {"svhn": ["train"], "svhn-extra": ["train", "extra"]}


def read_svhn(files: PublishedFiles, split: str, size: ImageSize | None) -> Part:
    with files.open(f"{split}_32x32.mat") as (key, data):
        variables = _variables(data)
        images, labels = variables["X"], variables["y"].ravel()
        if images.dtype != np.uint8 or images.shape != (32, 32, 3, len(labels)):
            raise ValueError("X is not one 32x32 colour image of bytes for each label in y")
        if not np.isin(labels, range(11)).all():
            raise ValueError("y has labels that are not digits")
    digits = labels.astype(np.int64) % 10  # the digit 0 is labelled 10
    # Only a view: the images of the extra file take 1.6 GB.
    return part_in_memory(key, images.transpose(3, 0, 1, 2), digits, size)


def _variables(data: bytes) -> dict[str, Any]:
    try:
        # scipy's stubs leave out that it takes an open file.
        return dict(loadmat(io.BytesIO(data), variable_names=["X", "y"]))  # type: ignore[arg-type]
    except (IndexError, MatReadError, NotImplementedError, OSError, TypeError) as error:
        raise ValueError(error) from error  # which one scipy raises depends on where the damage is
