"""Whole trials against a stock PyTorch loop, in turn on one device: the GPU, if there is one.

A trial's time runs from after the imports until its weights are saved. Each has a new process and
its own seed. --data is a folder or an archive of 32x32 colour images; without it they are made up.
From the repository's root: python -m benchmarks.speed
"""

import argparse
import logging.handlers
import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch._dynamo  # the stock loop's optimiser imports it

from benchmarks.stock_loop import Trainer
from boss_core.contract import Artifact, Checkpoint, Result
from boss_core.documents import digest_of
from boss_core.programs.recipe.assignments import Train
from boss_core.programs.recipe.dataset import Dataset
from boss_core.store import FolderStore
from boss_trainer.data.prepare.labeled import prepare
from boss_trainer.jobs.attempt import run_attempt
from boss_trainer.models import build_model, weights
from boss_trainer.runtime import mixed_precision
from boss_trainer.runtime.memory import keep_freed_memory
from boss_trainer.training import graph
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace

PARAMETERS = {"learningRate": 0.05, "momentum": 0.9, "weightDecay": 5e-4, "batchSize": 128}
GPU_IMAGES = 128 * 351  # CIFAR's, less a tenth for validation
_FORK = multiprocessing.get_context("fork")

Arm = Callable[[Train, FolderStore, str], float | None]


class Case(NamedTuple):
    model: str
    images_on_a_cpu: int
    has_teacher: bool = False
    has_policy: bool = False


CASES = {
    "resnet20": Case("resnet20", 128 * 24),
    "vgg16": Case("vgg16", 128 * 5),
    "vgg16-teacher": Case("vgg16", 128 * 5, has_teacher=True),
    "wrn-40-2-policy": Case("wrn-40-2", 128 * 3, has_policy=True),
}


def stock(assignment: Train, store: FolderStore, device: str, tuned: bool = False) -> float:
    return Trainer(assignment, store, device, tuned=tuned).whole_trial()


def floor(assignment: Train, store: FolderStore, device: str) -> None:
    keep_freed_memory()
    Trainer(assignment, store, device, tuned=True, fused=True).floor()


def ours(assignment: Train, store: FolderStore, device: str, **training: str) -> float:
    assignment = _training(assignment, **training)
    key = f"trial-{assignment.seed}"
    store.write(f"{key}/assignment.json", assignment.to_bytes())
    run_attempt(Workspace(store, key), Snapshots(300), torch.device(device))
    result = Result.model_validate_json(store.read(f"{key}/result.json", limit=2**20))
    if result.score is None:
        raise RuntimeError(f"{result.outcome}. {result.message}")
    return result.score


def graphed(assignment: Train, store: FolderStore, device: str) -> float:
    """Raises if the trial fell back to eager steps, whose time would pass for the graph's."""
    warnings = logging.handlers.BufferingHandler(capacity=100)
    logging.getLogger(graph.__name__).addHandler(warnings)
    accuracy = ours(assignment, store, device, compilation="CudaGraph")
    if warnings.buffer:
        raise RuntimeError(warnings.buffer[0].getMessage())
    return accuracy


def _training(assignment: Train, **fields: str) -> Train:
    return assignment.replace(training=assignment.training.replace(**fields))


def arms_on(device: str, precision: str | None) -> dict[str, Arm]:
    other = {}
    if device == "cuda":
        other = {"ours, CudaGraph": graphed}
    elif in_a_new_process(mixed_precision.uses_bf16, precision, torch.device(device)):
        other = {"ours, Float32": partial(ours, precision="Float32")}
    tuned = partial(stock, tuned=True)
    return {"stock": stock, "stock, tuned": tuned, **other, "ours": ours, "floor": floor}


def timed(
    arm: Arm, assignment: Train, store: FolderStore, device: str, at_once: int
) -> tuple[float, list[float]]:
    """The time from the first trial's start to the last one's end, and their accuracies."""
    threads = max(1, torch.get_num_threads() // at_once)
    with ProcessPoolExecutor(at_once, _FORK, torch.set_num_threads, [threads]) as processes:
        trials = [assignment.replace(seed=assignment.seed + n) for n in range(at_once)]
        runs = [processes.submit(_clocked, arm, trial, store, device) for trial in trials]
    starts, accuracies, ends = zip(*(run.result() for run in runs), strict=True)
    return max(ends) - min(starts), [one for one in accuracies if one is not None]


def _clocked(arm: Arm, *args: object) -> tuple[float, float | None, float]:
    return time.monotonic(), arm(*args), time.monotonic()


def in_a_new_process(work: Callable[..., object], *args: object) -> object:
    with ProcessPoolExecutor(1, _FORK) as process:
        return process.submit(work, *args).result()


def made_up_images(file: Path, count: int) -> Path:
    """Noisy stripes, upright or level, of five widths: a class survives crops, flips and policies.

    Neighbouring widths overlap, so no network gets more than about 0.92 of them right.
    """
    random = np.random.default_rng(0)
    labels = np.arange(count) % 10
    cycles = 2 * 1.4 ** (labels // 2 + random.normal(0, 0.3, count))
    phases = cycles[:, None] * np.arange(32) / 32 + random.random((count, 1))
    waves = (48 + 48 * np.sin(2 * np.pi * phases)).astype(np.uint8)
    stripes = np.where(labels[:, None, None] % 2, waves[:, :, None], waves[:, None, :])
    noise = random.integers(160, size=(count, 32, 32, 3), dtype=np.uint8)
    np.savez(file, train_images=noise + stripes[..., None], train_labels=labels)
    return file


@contextmanager
def prepared(
    case: Case, images: int, epochs: int, uri: Path | None = None
) -> Iterator[tuple[Train, FolderStore]]:
    with tempfile.TemporaryDirectory() as scratch:
        store = FolderStore(Path(scratch))
        yield in_a_new_process(set_up, case, images, epochs, uri, store), store


def set_up(case: Case, images: int, epochs: int, uri: Path | None, store: FolderStore) -> Train:
    uri = uri or made_up_images(Path(store.uri, "images.npz"), images + images // 9)
    dataset = Dataset(uri=str(uri), train_samples=images, validation=images // 9)
    digest, teacher = prepare(dataset, store.write, lambda: None), None
    if case.has_teacher:
        stored = weights.to_bytes(weights.copy_of(build_model(case.model, (32, 32, 3), 10)))
        store.write("teacher", stored)
        teacher = Checkpoint(trial=0, score=0, key="teacher", digest=digest_of(stored))
    policy = {"policy": {"name": "autoaugment"}, "cutout": 16} if case.has_policy else {}
    return Train(
        dataset=dataset,
        model={"name": case.model},
        training={"epochs": epochs, "augmentation": {"cropPadding": 4, "flip": True} | policy},
        trial=1,
        seed=0,
        parameters=PARAMETERS | {"alpha": 0.5},
        teacher=teacher,
        data=Artifact(key="data.json", digest=digest),
    )


def compare(
    assignment: Train, store: FolderStore, device: str, repeats: int, at_once: int
) -> None:
    arms = arms_on(device, assignment.training.precision)
    rounds = [
        {
            name: timed(arm, assignment.replace(seed=seed), store, device, at_once)
            for name, arm in arms.items()
        }
        for seed in range(0, repeats * at_once, at_once)
    ]

    def spread(values: list[float]) -> str:
        return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"

    for name in arms:
        speed = spread([one["stock"][0] / one[name][0] for one in rounds])
        above = spread([one[name][0] / one["floor"][0] for one in rounds])
        seconds, accuracies = zip(*(one[name] for one in rounds), strict=True)
        scores = " ".join(f"{accuracy:.3f}" for some in accuracies for accuracy in some)
        print(
            f"  {name:16}{statistics.median(seconds):6.1f} s  speed over stock {speed}  "
            f"time over floor {above}  {scores}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--at-once", type=int, default=1, help="trials that share the device")
    parser.add_argument("--float32", action="store_true", help="no arm uses bfloat16")
    options = parser.parse_args()
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # the usual check would forbid a fork
    device = "cuda" if torch.cuda.is_available() else "cpu"
    for name in options.cases:
        case = CASES[name]
        images = GPU_IMAGES if device == "cuda" else case.images_on_a_cpu
        print(f"{name} on {device}: {options.epochs} epochs of {images:,} images")
        with prepared(case, images, options.epochs, options.data) as (assignment, store):
            if options.float32:
                assignment = _training(assignment, precision="Float32")
            compare(assignment, store, device, options.repeats, options.at_once)


if __name__ == "__main__":
    main()
