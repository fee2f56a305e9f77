"""The built-in data sets, read from the files that their makers publish."""

import gzip
import io
import pickle
import posixpath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from boss_core.programs.recipe.dataset import ImageSize
from boss_trainer.data.builtin.published import PublishedFiles
from boss_trainer.data.problems import Problems
from boss_trainer.data.sources.files import Files, is_image
from boss_trainer.data.sources.image_files import source_of
from boss_trainer.data.sources.labeling import Item
from boss_trainer.data.sources.source import Part, Source, joined, part_in_memory

SVHN_TRAINING_SPLITS = {"svhn": ["train"], "svhn-extra": ["train", "extra"]}

_DIGITS = list("0123456789")
_FASHION = [
    "T-shirt/top",
    "Trouser",
    "Pullover",
    "Dress",
    "Coat",
    "Sandal",
    "Shirt",
    "Sneaker",
    "Bag",
    "Ankle boot",
]


def read_builtin(name: str, files: Files, size: ImageSize | None) -> Source:
    published = PublishedFiles(files, name)
    if name in ("mnist", "fashion-mnist"):
        classes = _DIGITS if name == "mnist" else _FASHION
        train = _read_mnist(published, "train", size)
        return Source(classes, train, test=_read_mnist(published, "t10k", size))
    if name in SVHN_TRAINING_SPLITS:
        train = joined(
            [_read_svhn(published, split, size) for split in SVHN_TRAINING_SPLITS[name]]
        )
        return Source(_DIGITS, train, test=_read_svhn(published, "test", size))
    if name == "tiny-imagenet":
        return _read_tiny_imagenet(published, size)
    return _read_cifar(published, 10 if name == "cifar10" else 100, size)


def _read_mnist(files: PublishedFiles, prefix: str, size: ImageSize | None) -> Part:
    def array(name: str, dimensions: int) -> NDArray[np.uint8]:
        with files.open(f"{name}.gz", name) as (key, data):
            data = gzip.decompress(data) if key.endswith(".gz") else data
            shape = np.frombuffer(data, ">u4", count=dimensions, offset=4)
            return np.frombuffer(data, np.uint8, offset=4 + 4 * dimensions).reshape(shape)

    name = f"{prefix}-images-idx3-ubyte"
    images, labels = array(name, 3)[..., None], array(f"{prefix}-labels-idx1-ubyte", 1)
    return part_in_memory(name, images, labels.astype(np.int64), size)


def _read_cifar(files: PublishedFiles, classes: int, size: ImageSize | None) -> Source:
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


def _read_svhn(files: PublishedFiles, split: str, size: ImageSize | None) -> Part:
    with files.open(f"{split}_32x32.mat") as (key, data):
        variables = _matlab_variables(data)
        images, labels = variables["X"], variables["y"].ravel()
        if images.dtype != np.uint8 or images.shape != (32, 32, 3, len(labels)):
            raise ValueError("X is not one 32x32 colour image of bytes for each label in y")
        if not np.isin(labels, range(11)).all():
            raise ValueError("y has labels that are not digits")
    digits = labels.astype(np.int64) % 10  # the digit 0 is labelled 10
    # Only a view: the images of the extra file take 1.6 GB.
    return part_in_memory(key, images.transpose(3, 0, 1, 2), digits, size)


def _matlab_variables(data: bytes) -> dict[str, Any]:
    try:
        # scipy's stubs leave out that it takes an open file.
        return dict(loadmat(io.BytesIO(data), variable_names=["X", "y"]))  # type: ignore[arg-type]
    except (IndexError, MatReadError, NotImplementedError, OSError, TypeError) as error:
        raise ValueError(error) from error  # which one scipy raises depends on where the damage is


def _read_tiny_imagenet(published: PublishedFiles, size: ImageSize | None) -> Source:
    """Read Tiny ImageNet with val as the test split, as its test images have no labels."""
    files = published.files
    with published.open("val_annotations.txt") as (key, data):
        rows = [line.split() for line in data.decode().splitlines() if line.strip()]
        labels = {name: label for name, label, *_ in rows}
    val = posixpath.dirname(key)
    train = posixpath.join(posixpath.dirname(val), "train/")
    items = [
        Item(key, key.removeprefix(train).partition("/")[0])
        for key in files.sizes
        if key.startswith(train) and is_image(key)
    ]
    problems = Problems(files.uri)
    for name, label in labels.items():
        if (key := f"{val}/images/{name}") in files.sizes:
            items.append(Item(key, label, "test"))
        else:
            problems.add("Missing files", key, "Use the files as they were published.")
    return source_of(items, files, size, problems)
