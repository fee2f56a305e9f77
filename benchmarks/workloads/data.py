"""Writes the workloads' data: principal components of images, and windows of text."""

import gzip
import io
import pydoc_data.topics
import sysconfig
import tarfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.decomposition import PCA

from benchmarks.workloads.network import ALPHABET, EPOCH

VALIDATION, TEST = 2000, 8000
_CONTEXT = 4  # characters
_CIFAR_ANIMALS = range(2, 8)
_FASHION_TOPS, _FASHION_SHIRT = (0, 2, 4, 6), 6


def write(folder: Path, fashion_mnist: Path, cifar10: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    x, y = _fashion(fashion_mnist)
    _images(folder / "fashion.npz", x, y, 48)
    tops = np.isin(y, _FASHION_TOPS)
    _images(folder / "shirts.npz", x[tops], y[tops] == _FASHION_SHIRT, 24)
    noisy, seen = y[::-1].copy(), EPOCH + VALIDATION
    noisy[:seen] = np.where(random.random(seen) < 0.2, random.integers(0, 10, seen), noisy[:seen])
    _images(folder / "noisy.npz", x[::-1], noisy, 48)
    x, y = _cifar10(cifar10, random)
    _images(folder / "cifar10.npz", x, y, 48)
    _images(folder / "animals.npz", x, np.isin(y, _CIFAR_ANIMALS), 24)
    _text(folder / "prose.npz", " ".join(" ".join(pydoc_data.topics.topics.values()).split()))
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-c]*.py"))
    _text(folder / "code.npz", " ".join(" ".join(m.read_text() for m in modules).split()))


def _fashion(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    def read(name: str, header: int) -> np.ndarray:
        return np.frombuffer(gzip.decompress((folder / name).read_bytes()), "B", offset=header)

    images = read("train-images-idx3-ubyte.gz", 16).reshape(-1, 28 * 28)
    return images, read("train-labels-idx1-ubyte.gz", 8)


def _cifar10(archive: Path, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return a sample of a tar file that has a folder of images for each class."""
    with tarfile.open(archive) as tar:
        files = [(m.name, f.read()) for m in tar if m.isfile() and (f := tar.extractfile(m))]
    sample = [files[i] for i in random.permutation(len(files))[: EPOCH + VALIDATION + TEST]]
    images = [np.ravel(Image.open(io.BytesIO(image)).reduce(2)) for _, image in sample]
    classes = [Path(name).parent.name for name, _ in sample]
    return np.array(images), np.unique(classes, return_inverse=True)[1]


def _images(file: Path, x: np.ndarray, y: np.ndarray, features: int) -> None:
    seen = EPOCH + VALIDATION
    x = x[: seen + TEST].astype("f")
    x = PCA(features, random_state=0).fit(x[:seen]).transform(x)
    _save(file, x / x.std(), y[: len(x)], seen)


def _text(file: Path, text: str) -> None:
    codes = {c: code for code, (c, _) in enumerate(Counter(text).most_common(ALPHABET - 1), 1)}
    characters = np.array([codes.get(c, 0) for c in text], "B")
    windows = np.lib.stride_tricks.sliding_window_view(characters, _CONTEXT + 1)
    windows = np.random.default_rng(0).permutation(windows)[:100_000]
    _save(file, windows[:, :-1], windows[:, -1], len(windows) - TEST)


def _save(file: Path, x: np.ndarray, y: np.ndarray, seen: int) -> None:
    y = y.astype("i")
    np.savez(file, x=x[:seen], y=y[:seen], test_x=x[seen:], test_y=y[seen:], validation=VALIDATION)
