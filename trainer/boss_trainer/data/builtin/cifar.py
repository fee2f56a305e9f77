"""CIFAR-10 and CIFAR-100, from the pickles that they are published as."""

import io
import pickle
from typing import Any

import numpy as np

from boss_core.programs.recipe.dataset import ImageSize
from boss_trainer.data.builtin.published import PublishedFiles
from boss_trainer.data.sources.source import Part, Source, joined, part_in_memory


def read_cifar(files: PublishedFiles, classes: int, size: ImageSize | None) -> Source:
    if classes == 10:
        meta, train, test = "batches.meta", [f"data_batch_{n}" for n in range(1, 6)], "test_batch"
    else:
        meta, train, test = "meta", ["train"], "test"
    prefix = "" if classes == 10 else "fine_"

    def part(name: str) -> Part:
        with files.open(name) as (key, data):
            batch = _ArrayUnpickler(io.BytesIO(data)).load()
            images = batch["data"].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
            return part_in_memory(key, images, np.array(batch[f"{prefix}labels"], np.int64), size)

    with files.open(meta) as (_, data):
        names = _ArrayUnpickler(io.BytesIO(data)).load()[f"{prefix}label_names"]
    return Source(names, joined([part(name) for name in train]), test=part(test))


class _ArrayUnpickler(pickle.Unpickler):
    """An unpickler that builds arrays, and runs nothing else."""

    _ALLOWED = frozenset({"_reconstruct", "ndarray", "dtype"})

    def __init__(self, file: Any) -> None:
        super().__init__(file, encoding="latin1")

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] != "numpy" or name not in self._ALLOWED:
            raise pickle.UnpicklingError(f"it would run {module}.{name}")
        return super().find_class(module.replace("numpy.core", "numpy._core"), name)
