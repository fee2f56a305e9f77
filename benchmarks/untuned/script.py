"""A workload as an ordinary training script, which saves its model whenever that improves."""

import argparse
import math
import pickle
import sys
from pathlib import Path
from typing import Any

from benchmarks.workloads import KNOWN_ANSWERS, WORKLOADS, Workload

CHECKPOINT = "best.pickle"
_ALL = WORKLOADS | KNOWN_ANSWERS


def spec_of(name: str, data: Path, seed: int, budget: int, parallel: int) -> dict[str, Any]:
    """Return the spec of a study that runs this script."""
    workload, root = _ALL[name], Path(__file__).parents[2]
    command = ["env", f"PYTHONPATH={root}", sys.executable, "-m", __spec__.name, name, str(data)]
    command += [f"--seed={seed}", "--epochs={epochs}", "--out={dir}"]
    command += [f"--{parameter}={{{parameter}}}" for parameter in workload.parameters]
    command += ["--student={student}"] * workload.warm_starts
    return {
        "script": {"command": command, "checkpoint": CHECKPOINT},
        "metric": {"name": "val_score", "goal": "Maximize"},
        "parameters": workload.parameters,
        "training": {"selectEpoch": "Best"} | ({"epochs": n} if (n := workload.longest) else {}),
        "budget": {"epochs": budget},
        "trials": {"parallel": parallel},
        "seed": seed,
    }


def _options(workload: Workload) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload")
    for name in ("data", "--out", "--student"):
        parser.add_argument(name, type=Path)
    for name in ("--seed", "--epochs"):
        parser.add_argument(name, type=int)
    for name, parameter in workload.parameters.items():
        parser.add_argument(f"--{name}", type=type(parameter.get("max", "")))
    return parser.parse_args()


def main() -> None:
    options = _options(workload := _ALL[sys.argv[1]])
    if workload.learner.startswith("trees"):  # LightGBM would take seconds to import these
        sys.modules.update(dict.fromkeys(["sklearn", "pandas", "matplotlib"]))
    values = {name: getattr(options, name) for name in workload.parameters}
    weights = options.student and pickle.loads(options.student.read_bytes())
    learner, best = workload.start(options.data, values, options.seed, weights), -math.inf
    for epoch in range(options.epochs):
        learner.train_an_epoch(epoch, options.epochs)
        score = learner.score("validation")
        print(f"epoch={epoch + 1} val_score={score}", flush=True)
        if score > best:
            best = score
            (options.out / CHECKPOINT).write_bytes(pickle.dumps(learner.weights()))


if __name__ == "__main__":
    main()
