"""Searches for a policy on CIFAR-10 at a scale for two CPU cores, and tests it against others.

Everything runs through `boss run`, so the benchmark resumes if it is run again.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from boss_core.api.policy import OPERATIONS

Object = dict[str, Any]

SEEDS = range(3)
RUNS = 2
SEARCH_EPOCHS = 30
FINAL_EPOCHS = 80
BASIC = {"cropPadding": 4, "flip": True}
PARAMETERS = {"learningRate": 0.02, "momentum": 0.9, "weightDecay": 5e-4, "batchSize": 64}


def resource(kind: str, name: str, images: Path, validation: int, **spec: Any) -> Object:
    shared = {
        "dataset": {"uri": str(images), "trainSamples": 1000, "validation": validation},
        "model": {"name": "convnet"},
        "parameters": {name: {"value": value} for name, value in PARAMETERS.items()},
    }
    head = {"apiVersion": "boss-operator.dev/v1alpha1", "kind": kind, "metadata": {"name": name}}
    return head | {"spec": shared | spec}


def search(images: Path) -> Object:
    return resource(
        "AugSearch",
        "search",
        images,
        validation=800,
        training={"epochs": SEARCH_EPOCHS, "augmentation": BASIC},
        runs=RUNS,
        trials={"perRun": 22, "initial": 10, "parallel": RUNS},
        confirmation={"leaders": 2, "seeds": 2},
    )


def final_training(name: str, images: Path, policy: Object | None, seed: int) -> Object:
    training = {
        "epochs": FINAL_EPOCHS,
        "optimizer": {"nesterov": True},
        "schedule": {"interval": "Step"},
        "maxGradientNorm": 5,
        "selectEpoch": "Last",
        "augmentation": BASIC | {"policy": policy},
    }
    trials = {"total": 1, "parallel": 1}
    # Validation selects nothing here, so it is as small and as quick as can be.
    return resource("BossStudy", name, images, 10, training=training, trials=trials, seed=seed)


def random_policy(seed: int) -> Object:
    """Return a policy of the searched one's size, sampled uniformly from the same space."""
    draw = random.Random(seed)

    def step() -> Object:
        op = draw.choice(OPERATIONS)
        return {"op": op, "probability": draw.random(), "magnitude": draw.uniform(0, 9)}

    return {"subPolicies": [[step(), step()] for _ in range(3 * RUNS)]}


def boss_run(resources: list[Object], folder: Path) -> list[Object]:
    manifests = folder / "manifests.yaml"
    manifests.write_text("\n---\n".join(map(json.dumps, resources)))
    boss = Path(sys.executable).with_name("boss")
    output = subprocess.check_output([boss, "run", manifests, "--dir", folder, "-o", "json"])
    return [json.loads(line)["status"] for line in output.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="holds train/CLASS/ and test/CLASS/")
    parser.add_argument("--published", type=Path, help="another policy.json to compare with")
    parser.add_argument("--dir", type=Path, default=Path("boss-runs/policy-search"))
    options = parser.parse_args()
    images = options.images.resolve()
    options.dir.mkdir(parents=True, exist_ok=True)

    contenders: dict[str, list[Object | None]] = {
        "none": [None for _ in SEEDS],
        "searched": [{"augSearch": "search"} for _ in SEEDS],
        "random": [random_policy(seed) for seed in SEEDS],
        "trivialaugment": [{"name": "trivialaugment"} for _ in SEEDS],
    }
    if options.published:
        contenders["published"] = [{"uri": str(options.published.resolve())} for _ in SEEDS]
    [found] = boss_run([search(images)], options.dir)
    studies = [
        final_training(f"{name}-{seed}", images, policies[seed], seed)
        for name, policies in contenders.items()
        for seed in SEEDS
    ]
    scores = iter(100 * status["best"]["testScore"] for status in boss_run(studies, options.dir))

    print(json.dumps(found["runs"]))
    print("| Policy | Test accuracy, % (mean ± standard error) | Each seed |\n|---|---|---|")
    for name in contenders:
        own = [next(scores) for _ in SEEDS]
        error = statistics.stdev(own) / math.sqrt(len(own))
        each = ", ".join(f"{score:.1f}" for score in own)
        print(f"| {name} | {statistics.fmean(own):.1f} ± {error:.1f} | {each} |")


if __name__ == "__main__":
    main()
