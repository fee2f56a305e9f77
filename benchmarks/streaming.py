"""The peak memory of a preparation and of a trial, with some data and with ten times as much.

It needs 16 GB of temporary disk. From the repository's root: python -m benchmarks.streaming
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from boss_core.programs.recipe.assignments import Prepare, Train
from boss_core.store import FolderStore

SIDE = 512
COUNT = 1400  # 700 MiB: more than a trial keeps in memory
PARAMETERS = {"learningRate": 0.01, "momentum": 0.9, "weightDecay": 0, "batchSize": 32}
# So small a network that the data is what takes the memory.
NETWORK = """
from torch import nn
def network():
    return nn.Sequential(nn.AvgPool2d(64), nn.Flatten(), nn.Linear(64, 2))
"""


def write_images(folder: Path, count: int) -> None:
    """Every file is decoded and stored, though all are links to one."""
    pixels = np.random.default_rng(0).integers(4096, size=(SIDE, SIDE), dtype=np.uint16)
    Image.fromarray(pixels).save(folder / "scan.png", compress_level=0)
    for number in range(count):
        path = folder / f"images/{number % 2}/{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.hardlink_to(folder / "scan.png")


def peak_mib(folder: Path, key: str, assignment: Prepare | Train) -> float:
    store = FolderStore(folder / "store")
    store.write(f"{key}/assignment.json", assignment.to_bytes())
    env = {"BOSS_STORE": store.uri, "BOSS_ATTEMPT": key, "PYTHONPATH": str(folder)}
    trainer = subprocess.Popen([sys.executable, "-m", "boss_trainer"], env=os.environ | env)
    _, status, usage = os.wait4(trainer.pid, 0)
    if status:
        raise RuntimeError("the trainer failed")
    return usage.ru_maxrss / 1024


def peaks(count: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_images(folder, count)
        (folder / "tiny.py").write_text(NETWORK)
        recipe = {
            "dataset": {"uri": str(folder / "images"), "validation": 100},
            "model": {"factory": "tiny:network"},
            "training": {"epochs": 1},
            "trial": 0,
            "seed": 0,
            "parameters": PARAMETERS,
        }
        preparing = peak_mib(folder, "data", Prepare.model_validate(recipe))
        digest = json.loads((folder / "store/data/result.json").read_text())["data"]
        data = {"key": "data/data.json", "digest": digest}
        return preparing, peak_mib(folder, "trial", Train.model_validate(recipe | {"data": data}))


def main() -> None:
    for job, some, more in zip(
        ("Preparation", "Trial"), peaks(COUNT), peaks(10 * COUNT), strict=True
    ):
        print(f"{job}: {some:.0f} MiB, then {more:.0f} MiB; ratio {more / some:.2f}")


if __name__ == "__main__":
    main()
