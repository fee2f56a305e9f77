"""64 short trials, two at a time: `boss run`, Ray Tune with Optuna, and a bare loop.

All three call the same trainer with the same settings, and each is timed as a whole command.
Needs `pip install --group benchmarks`. Ray asks the clouds' metadata services where it is, so give
it no network. From the repository's root:
unshare --map-root-user --net sh -c 'ip link set lo up && python -m benchmarks.overhead'

With --script, it times a study of a shell script against a bare loop of it, and needs no Ray.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

TRIALS, AT_ONCE = 64, 2
RECIPE = {
    "dataset": {"name": "digits"},
    "model": {"name": "convnet"},
    "training": {"epochs": 2},
}
FIXED = {"momentum": 0.9, "weightDecay": 1e-4, "batchSize": 64}
RATES = 1e-3, 1e-1
SCRIPT = ["sh", "-c", "sleep 0.5; head -c 1000000 /dev/zero > $0/model; echo accuracy=$1"]


def train(folder: str, key: str, rate: float) -> float:
    import torch

    from boss_core.programs.recipe.assignments import Train
    from boss_core.store import FolderStore
    from boss_trainer.jobs.attempt import run_attempt
    from boss_trial.snapshots import Snapshots
    from boss_trial.workspace import Workspace

    store = FolderStore(Path(folder))
    assignment = Train(**RECIPE, trial=0, seed=0, parameters=FIXED | {"learningRate": rate})
    store.write(f"{key}/assignment.json", assignment.to_bytes())
    run_attempt(Workspace(store, key), Snapshots(300), torch.device("cpu"))
    return float(json.loads(store.read(f"{key}/result.json", limit=2**20)).get("score", 0))


def bare(folder: str) -> None:
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(AT_ONCE) as pool:
        list(pool.map(train, [folder] * TRIALS, map(str, range(TRIALS)), [0.01] * TRIALS))


def ray_tune(folder: str) -> None:
    import ray
    from ray import tune
    from ray.tune.search.optuna import OptunaSearch

    def trainable(config: dict[str, float]) -> dict[str, float]:
        return {"score": train(folder, tune.get_context().get_trial_id(), config["rate"])}

    ray.init(num_cpus=AT_ONCE, include_dashboard=False, _node_ip_address="127.0.0.1")
    settings = tune.TuneConfig(
        mode="max",
        metric="score",
        search_alg=OptunaSearch(),
        num_samples=TRIALS,
        max_concurrent_trials=AT_ONCE,
        reuse_actors=True,  # by default each trial would import torch anew
    )
    results = tune.Tuner(
        trainable,
        param_space={"rate": tune.loguniform(*RATES)},
        tune_config=settings,
        run_config=tune.RunConfig(storage_path=folder, verbose=0),
    ).fit()
    if results.errors:
        raise results.errors[0]


def boss_run(folder: str) -> list[str]:
    rate = {"min": RATES[0], "max": RATES[1], "scale": "Log"}
    spec = RECIPE | {
        "parameters": {name: {"value": v} for name, v in FIXED.items()} | {"learningRate": rate},
        "trials": {"total": TRIALS, "parallel": AT_ONCE},
        "distillation": {"enabled": False},
    }
    return running(spec, folder)


def script_by_boss_run(folder: str) -> list[str]:
    command = [*SCRIPT, "{dir}", "{rate}"]
    spec = {
        "script": {"command": command, "checkpoint": "model"},
        "parameters": {"rate": {"min": RATES[0], "max": RATES[1]}},
        "trials": {"total": TRIALS, "parallel": AT_ONCE},
        "distillation": {"enabled": False},
    }
    return running(spec, folder)


def bare_script(folder: str) -> None:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(subprocess.check_output, [[*SCRIPT, folder, "0.01"]] * TRIALS))


def running(spec: dict[str, Any], folder: str) -> list[str]:
    head = {"apiVersion": "boss-operator.dev/v1alpha1", "kind": "BossStudy"}
    file = Path(folder, "study.yaml")
    file.write_text(json.dumps(head | {"metadata": {"name": "short"}, "spec": spec}))
    return [str(Path(sys.executable).with_name("boss")), "run", str(file), "--dir", folder]


def calling(call: str) -> list[str]:
    return [sys.executable, "-c", f"from benchmarks.overhead import *; {call}"]


def seconds_of(command: list[str]) -> float:
    env = os.environ | {"OMP_NUM_THREADS": "1", "RAY_USAGE_STATS_ENABLED": "0"}
    started = time.perf_counter()
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr[-3000:])
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--script", action="store_true", help="time the launcher of scripts")
    options = parser.parse_args()
    commands: dict[str, Callable[[str], list[str]]] = {
        "A bare loop": lambda folder: calling(f"bare({folder!r})"),
        "Ray Tune, reusing actors": lambda folder: calling(f"ray_tune({folder!r})"),
        "boss run": boss_run,
    }
    baseline = "Ray Tune, reusing actors"
    if options.script:
        baseline = "A bare loop"
        commands = {
            baseline: lambda folder: calling(f"bare_script({folder!r})"),
            "boss run": script_by_boss_run,
        }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(options.repeats):
        for name, command in commands.items():
            with tempfile.TemporaryDirectory() as folder:
                times[name].append(seconds_of(command(folder)))
    for name, own in times.items():
        ratios = [a / b for a, b in zip(own, times[baseline], strict=True)]
        extras = (a - b for a, b in zip(own, times["A bare loop"], strict=True))
        print(
            f"{name}: {statistics.median(own):.1f} s, {statistics.median(ratios):.2f} times "
            f"'{baseline}' ({min(ratios):.2f} to {max(ratios):.2f}); "
            f"{statistics.median(extras) * AT_ONCE / TRIALS:.2f} s of overhead for a trial"
        )


if __name__ == "__main__":
    main()
