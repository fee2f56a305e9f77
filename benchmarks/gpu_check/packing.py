"""The trials an hour of a ResNet-20 study under `boss run`, alone on the card and packed."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import speed
from benchmarks.gpu_check.local_run import CheckError, LocalRun

TRIALS_PER_GPU = 4
LEAST_GAIN = 2


def packing(device: str, scratch: Path) -> Iterator[dict[str, Any]]:
    images, epochs, packed = speed.GPU_IMAGES, 3, TRIALS_PER_GPU
    if device == "cpu":
        images, epochs, packed = 256, 1, 2
    else:  # one card, however many the machine has
        os.environ["CUDA_VISIBLE_DEVICES"] = os.getenv("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    data = speed.made_up_images(scratch / "images.npz", images)
    rates = {}
    for at_once in (1, packed):
        spec = _spec(data, epochs, at_once)
        rates[at_once] = _trials_an_hour(f"packed-{at_once}", spec, device, scratch)
        yield {"trialsPerGpu": at_once, "trialsAnHour": round(rates[at_once])}
    yield {"gain": round(gain := rates[packed] / rates[1], 2)}
    if device == "cuda" and gain < LEAST_GAIN:
        raise CheckError(f"Packing gives {gain:.2f} times the trials an hour, not {LEAST_GAIN}.")


def _spec(data: Path, epochs: int, at_once: int) -> dict[str, Any]:
    fixed = {name: {"value": value} for name, value in speed.PARAMETERS.items()}
    return {
        "dataset": {"uri": str(data)},
        "model": {"name": "resnet20"},
        "training": {"epochs": epochs},
        "parameters": fixed | {"learningRate": {"min": 0.02, "max": 0.05}},
        "distillation": {"enabled": False},
        "trials": {"total": 2 * at_once, "parallel": at_once},
        "workers": {"trialsPerGpu": at_once},
    }


def _trials_an_hour(name: str, spec: dict[str, Any], device: str, scratch: Path) -> float:
    """Return the throughput of each slot's second trial, as its first also imports torch."""
    head = {"apiVersion": "boss-operator.dev/v1alpha1", "kind": "BossStudy"}
    manifest = scratch / f"{name}.yaml"
    manifest.write_text(json.dumps(head | {"metadata": {"name": name}, "spec": spec}))
    run = LocalRun(name, scratch / name, manifest)
    run.finish()
    trials = len([*run.trials_on(device)])
    later = range(trials // 2, trials)

    def times_of(file: str) -> list[float]:
        return [path.stat().st_mtime for n in later for path in run.files(f"trial-{n}/*/{file}")]

    return 3600 * len(later) / (max(times_of("result.json")) - min(times_of("assignment.json")))
