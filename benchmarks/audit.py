"""What the audit adds to a preparation, with the usual amount of data and with ten times as much.

The baseline is the same preparation with no image compared. From the repository's root:
OMP_NUM_THREADS=1 python -m benchmarks.audit
"""

import io
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import sklearn.model_selection  # noqa: F401  (so that its import is not timed)
from PIL import Image

from boss_core.programs.recipe.dataset import Dataset
from boss_core.store import FolderStore
from boss_trainer.data.arrays import Images, Integers
from boss_trainer.data.audit.fingerprints import FINGERPRINT
from boss_trainer.data.prepare import buffers, decoded_splits, labeled


class Cost(NamedTuple):
    seconds: float
    mib: float


def pictures(count: int, shape: tuple[int, ...], copied: float) -> tuple[Images, Integers]:
    random, copies = np.random.default_rng(0), round(copied * count)
    images = random.integers(256, size=(count, *shape), dtype=np.uint8)
    labels = random.integers(10, size=count)
    images[count - copies :], labels[count - copies :] = images[:copies], labels[:copies]
    return images, labels


def write_npz(folder: Path, count: int, copied: float) -> Path:
    """The worst case, as there is nothing to decode."""
    images, labels = pictures(count, (28, 28), copied)
    np.savez(path := folder / "data.npz", train_images=images, train_labels=labels)
    return path


def write_jpegs(folder: Path, count: int, copied: float) -> Path:
    for number, (image, label) in enumerate(
        zip(*pictures(count, (32, 32, 3), copied), strict=True)
    ):
        (class_folder := folder / str(label)).mkdir(exist_ok=True)
        Image.fromarray(image).save(file := io.BytesIO(), "JPEG")
        (class_folder / f"{number}.jpg").write_bytes(file.getvalue())
    return folder


def prepare(uri: Path, is_audited: bool) -> Cost:
    if not is_audited:
        mock.patch.object(
            buffers, "fingerprints_of", lambda x: np.zeros(len(x), FINGERPRINT)
        ).start()
        mock.patch.object(
            decoded_splits, "cluster_duplicates", lambda x, *_, **__: np.arange(len(x))
        ).start()
    with tempfile.TemporaryDirectory() as store:
        started = time.process_time()
        labeled.prepare(
            Dataset(uri=str(uri), test=0.1), FolderStore(Path(store)).write, lambda: None
        )
        seconds = time.process_time() - started
    return Cost(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def compare(write: Callable[[Path, int, float], Path], count: int, copied: float) -> str:
    """Each step has a process of its own, so that its peak memory is its own."""
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        uri = fresh.submit(write, Path(folder), count, copied).result()
        bare, audited = (fresh.submit(prepare, uri, audits).result() for audits in (False, True))
    return f"{audited.seconds:.1f} s | {bare.seconds:.1f} s | {audited.mib:,.0f} MiB"


def main() -> None:
    print("| Data | Images | CPU time | Without the search | Peak memory |")
    for name, write, usual in (("JPEG files", write_jpegs, 3_000), (".npz", write_npz, 30_000)):
        for count in (usual, 10 * usual):
            print(f"| {name} | {count:,} | {compare(write, count, copied=0.1)} |", flush=True)


if __name__ == "__main__":
    main()
