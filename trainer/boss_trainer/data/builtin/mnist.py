"""MNIST and Fashion-MNIST, which are published as IDX files."""

import gzip

import numpy as np
from numpy.typing import NDArray

from boss_core.programs.recipe.dataset import ImageSize
from boss_trainer.data.builtin.published import PublishedFiles
from boss_trainer.data.sources.source import Part, part_in_memory


def read_mnist(files: PublishedFiles, prefix: str, size: ImageSize | None) -> Part:
    def array(name: str, dimensions: int) -> NDArray[np.uint8]:
        with files.open(f"{name}.gz", name) as (key, data):
            data = gzip.decompress(data) if key.endswith(".gz") else data
            shape = np.frombuffer(data, ">u4", count=dimensions, offset=4)
            return np.frombuffer(data, np.uint8, offset=4 + 4 * dimensions).reshape(shape)

    name = f"{prefix}-images-idx3-ubyte"
    images, labels = array(name, 3)[..., None], array(f"{prefix}-labels-idx1-ubyte", 1)
    return part_in_memory(name, images, labels.astype(np.int64), size)
