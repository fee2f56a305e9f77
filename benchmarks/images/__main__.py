"""Compares a study that is given only images and a budget with its peers, by CPU seconds.

See docs/reference/benchmarks.md. Run it again to resume, or to add seeds. It writes
DIR/results.csv, and sums that up. From the repository's root: python -m benchmarks.images --help
"""

import argparse
import itertools
import json
import os
import random
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.images import samples
from benchmarks.images.arms import Run
from benchmarks.images.summary import gather, summarise
from benchmarks.studies import Object

PROBES = {
    "Probe of DINOv2-small": "vit_small_patch14_dinov2.lvd142m",
    "Probe of ResNet-18": "resnet18.a1_in1k",
}
# Budgets, as multiples of the CPU seconds of a data set's first arm.
MULTIPLES = {"AutoGluon": 5, "Study 1x": 1, "Study 1.5x": 1.5, "Study 5x": 5, "continueFrom": 5}
CLASSIFIERS = [*PROBES, "Named ResNet-18", "AutoGluon", "Study 1.5x", "Study 5x"]
FINE_TUNES = ["Fine-tune by hand", "Study 1x"]


class DataSet(NamedTuple):
    checkout: str
    draw: samples.Draw
    task: str
    arms: list[str]


DATA_SETS = {
    "Cartons": DataSet(
        "grocery", samples.products, "Classification", [*CLASSIFIERS, "continueFrom"]
    ),
    "Tiles": DataSet("tiles", samples.tiles, "Classification", CLASSIFIERS),
    "Carton tags": DataSet("grocery", samples.tags, "MultiLabel", FINE_TUNES),
    "Solar cells": DataSet("elpv", samples.solar_cells, "Regression", FINE_TUNES),
}
ARMS = [*CLASSIFIERS, "continueFrom", *FINE_TUNES]


def run_arm(arm: str, run: Run, seconds: float | None, options: argparse.Namespace) -> Object:
    if arm in PROBES:
        return run.peer("probe", PROBES[arm])
    if arm == "Fine-tune by hand":
        return run.peer("by_hand", run.task, run.seed)
    if arm == "AutoGluon":
        return run.peer("automm", seconds, run.seed, python=options.autogluon)
    if arm == "Named ResNet-18":
        return run.study(
            options.earlier_boss,
            model={"name": "timm/resnet18.a1_in1k"},
            dataset={"imageSize": {"height": 96, "width": 96}},
            budget={"epochs": 30},
        )
    hours = seconds / 3600
    if arm == "continueFrom":
        earlier = replace(run, sample=run.sample.with_name(f"{run.sample.name}-earlier"))
        earlier.study(options.boss, "earlier", budget={"gpuHours": hours})
        later = {"budget": {"gpuHours": hours / 3}, "continueFrom": {"study": "earlier"}}
        return run.study(options.boss, **later)
    return run.study(options.boss, budget={"gpuHours": hours})


def lay_out(data: DataSet, checkout: Path, seed: int, sample: Path) -> None:
    """Write the sample, and an earlier state of it that lacks a sixth of the training images."""
    rows = data.draw(checkout, random.Random(seed))
    earlier = [row for number, row in enumerate(rows) if number % 6 or row.split == "test"]
    samples.write(earlier, sample.with_name(f"{sample.name}-earlier"))
    samples.write(rows, sample)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    boss = Path(sys.executable).with_name("boss")
    parser.add_argument("dir", type=Path)
    for checkout in sorted({data.checkout for data in DATA_SETS.values()}):
        parser.add_argument(f"--{checkout}", type=Path, required=True, help="its checkout")
    parser.add_argument("--autogluon", type=Path, help="a Python that has autogluon.multimodal")
    parser.add_argument("--boss", type=Path, default=boss, help="the command to measure")
    parser.add_argument("--earlier-boss", type=Path, default=boss, help="for the named ResNet-18")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--data", nargs="+", choices=DATA_SETS, default=DATA_SETS)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS)
    options = parser.parse_args()
    if "AutoGluon" in options.arms and not options.autogluon:
        parser.error("give --autogluon, or leave AutoGluon out of --arms")
    return options


def main() -> None:
    options = parse_options()
    # On one core, a limit on wall time is also one on CPU seconds.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = "1"
    for seed, name in itertools.product(options.seeds, options.data):
        data = DATA_SETS[name]
        home = options.dir.resolve() / _slug(f"{name} {seed}")
        if not (home / "sample/labels.csv").exists():
            lay_out(data, getattr(options, data.checkout), seed, home / "sample")
        unit = None
        for arm in data.arms:
            run = Run(home / "sample", data.task, seed, home / _slug(arm))
            file = run.folder / "outcome.json"
            if not file.exists() and (arm in options.arms or unit is None):
                run.start_afresh()
                seconds = unit * MULTIPLES[arm] if arm in MULTIPLES else None
                outcome = {"data": name, "arm": arm, "seed": seed}
                file.write_text(json.dumps(outcome | run_arm(arm, run, seconds, options)))
                print(file.read_text(), file=sys.stderr)
            unit = unit or json.loads(file.read_text())["cpuSeconds"]
    summarise(gather(options.dir))


def _slug(name: str) -> str:
    return name.lower().replace(" ", "-")


if __name__ == "__main__":
    main()
