"""64 short trials, two at a time: `boss run`, Ray Tune with Optuna, and a bare loop.

All three call the same trainer with the same settings, and each is timed as a whole command.
Needs `pip install --group benchmarks`. Ray asks the clouds' metadata services where it is, so give
it no network. From the repository's root:
unshare --map-root-user --net sh -c 'ip link set lo up && python -m benchmarks.overhead'

With --script, it times a study of a shell script against a bare loop of it, and needs no Ray.

With --growth, it compares the CPU time that `boss run` and its samplers spend on a script's trial
in a small study and in a large one. Only the measured trials run: the others are copies.
"""

import argparse
import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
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
GROWTH_SIZES, SETTLING, MEASURED = (100, 5000), 10, 60
GROWTH_PLANS: dict[str, dict[str, Any]] = {
    "No budget": {"trials": {"total": 10_000, "warmup": 10, "parallel": AT_ONCE}},
    "A budget": {"trials": {"total": 10_000, "parallel": AT_ONCE}, "budget": {"epochs": 30_000}},
}
RISING_SCORES = """
echo weights > $0/model
awk -v n=$1 -v x=$2 'BEGIN { for (e = 1; e <= n; e++) print "accuracy=" x * e / (e + 1) }'
"""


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


def growth(plan: dict[str, Any], folder: str) -> list[float]:
    """Return the CPU seconds for a trial at each of the sizes."""
    names = "abcdef"
    command = ["sh", "-c", RISING_SCORES, "{dir}", "{epochs}", *(f"{{{n}}}" for n in names)]
    spec = {
        "script": {"command": [*command, "{student}"], "checkpoint": "model"},
        "parameters": {name: {"min": 0.01, "max": 1} for name in names},
        "training": {"epochs": 3},
    }
    file = Path(running(spec | plan, folder)[2])
    run_more_trials(file, 40)
    costs = []
    for size in GROWTH_SIZES:
        copy_trials(Path(folder, "ledger.db"), size)
        spent = run_more_trials(file, SETTLING + MEASURED)
        costs.append((spent[SETTLING + MEASURED] - spent[SETTLING]) / MEASURED)
    return costs


def run_more_trials(file: Path, count: int) -> dict[int, float]:
    """Run the study as on a terminal. Return the CPU seconds so far, by the trials that ended."""
    import psutil
    from rich.console import Console

    from boss_client.local.display import Display
    from boss_client.local.running import LocalStudy, run_studies
    from boss_client.manifests import read_manifests

    spent: dict[int, float] = {}

    def on_step(study: LocalStudy) -> None:
        display.show(study)
        assert study.status
        if (ended := study.status.trials.ended) not in spent:
            samplers = [each for each in psutil.Process().children() if is_a_sampler(each)]
            now = time.process_time() + sum(sum(each.cpu_times()[:2]) for each in samplers)
            spent.update(dict.fromkeys(range(max(spent, default=ended - 1) + 1, ended + 1), now))
        if len(spent) > count:
            raise KeyboardInterrupt

    def is_a_sampler(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return "loky" in " ".join(process.cmdline())
        return False

    with (
        Path(os.devnull).open("w") as screen,
        Display(Console(file=screen, force_terminal=True)) as display,
        suppress(KeyboardInterrupt),
    ):
        [study] = run_studies(read_manifests([file]), file.parent, on_step)
        raise RuntimeError(f"The study ended too soon: {study.status}")
    return dict(enumerate(spent.values()))


def copy_trials(ledger: Path, size: int) -> None:
    """Fill the ledger with copies of its worse recent trials. Optuna would take minutes."""
    with closing(sqlite3.connect(ledger)) as db, db:
        stored = "SELECT trial_id, value_json FROM trial_user_attributes WHERE key = 'boss'"
        rows = [(row, json.loads(text)) for row, text in db.execute(f"{stored} ORDER BY trial_id")]
        scored = [(row, work) for row, work in rows[-25:] if "score" in work.get("outcome", {})]
        worse = sorted(scored, key=lambda found: found[1]["outcome"]["score"])[:10]
        for number in range(len(rows), size):
            row, work = worse[number % len(worse)]
            values = {name: random.uniform(0.01, 1) for name in work["assignment"]["parameters"]}
            work["assignment"] |= {"trial": number, "parameters": values}
            work["attempts"][-1]["key"] = f"trial-{number}/1-copy"
            new = db.execute(
                "INSERT INTO trials (number, study_id, state, datetime_start, datetime_complete) "
                "SELECT (SELECT count(*) FROM trials WHERE study_id = t.study_id), study_id, "
                "state, datetime_start, datetime_complete FROM trials t WHERE trial_id = ?",
                [row],
            ).lastrowid
            for table, columns in (
                ("trial_params", "param_name, param_value, distribution_json"),
                ("trial_values", "objective, value, value_type"),
            ):
                db.execute(
                    f"INSERT INTO {table} (trial_id, {columns}) "
                    f"SELECT ?, {columns} FROM {table} WHERE trial_id = ?",
                    [new, row],
                )
            db.execute(
                "INSERT INTO trial_user_attributes (trial_id, key, value_json) "
                "VALUES (?, 'boss', ?)",
                [new, json.dumps(work)],
            )


def start_samplers() -> None:
    """Start the samplers' processes, whose imports would count against the small study alone."""
    from boss_operator.samplers.background import WORKERS, PendingError, SharedPool

    def load() -> None:
        import boss_operator.samplers.sampling  # noqa: F401

        time.sleep(5)  # so that each process gets one call

    loaded = threading.Semaphore(0)
    for _ in range(WORKERS):
        with suppress(PendingError):
            SharedPool(wake=loaded.release).result("imports", load)
    for _ in range(WORKERS):
        loaded.acquire()


def print_growth() -> None:
    start_samplers()
    for name, plan in GROWTH_PLANS.items():
        with tempfile.TemporaryDirectory() as folder:
            small, large = growth(plan, folder)
        print(
            f"{name}: {small:.3f} CPU seconds for a trial at {GROWTH_SIZES[0]} trials, and "
            f"{large:.3f} at {GROWTH_SIZES[1]}: {large / small:.2f} times"
        )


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
    parser.add_argument("--growth", action="store_true", help="compare a small and a large study")
    options = parser.parse_args()
    if options.growth:
        print_growth()
        return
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
