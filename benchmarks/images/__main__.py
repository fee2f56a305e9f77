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
from benchmarks.peers import by_hand
from benchmarks.studies import Object

PROBES = {
    "Probe of DINOv2-small": "vit_small_patch14_dinov2.lvd142m",
    "Probe of ResNet-18": "resnet18.a1_in1k",
    "Probe of MobileNetV3": "mobilenetv3_large_100.ra_in1k",
}
# Budgets are in epochs, so that a busy machine changes no result. These two are meant to cost
# 1.5 and 5 times the first probe.
STUDIES = {"Small study": 1, "Large study": 2}
AUTOGLUON_COST = 5  # times the first probe's CPU seconds
CLASSIFIERS = [*PROBES, "Named ResNet-18", "AutoGluon", *STUDIES]
FINE_TUNES = ["Fine-tune by hand", "Study of the same length", "Small study"]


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
ARMS = [*CLASSIFIERS, "continueFrom", *FINE_TUNES[:2]]


def run_arm(arm: str, run: Run, options: argparse.Namespace) -> Object:
    if arm in PROBES:
        return run.peer("probe", PROBES[arm])
    if arm == "Fine-tune by hand":
        return run.peer("by_hand", run.task, run.seed)
    if arm == "Study of the same length":
        return run.study(
            options.boss,
            model={"name": f"timm/{by_hand.MODEL}"},
            dataset={"imageSize": {"height": by_hand.SIDE, "width": by_hand.SIDE}},
            budget={"epochs": by_hand.EPOCHS},
        )
    if arm == "AutoGluon":
        probe = _outcome(run.sample.parent, next(iter(PROBES)))
        seconds = AUTOGLUON_COST * json.loads(probe.read_text())["cpuSeconds"]
        return run.peer("automm", seconds, run.seed, python=options.autogluon)
    if arm == "Named ResNet-18":
        return run.study(
            options.earlier_boss,
            model={"name": "timm/resnet18.a1_in1k"},
            dataset={"imageSize": {"height": 96, "width": 96}},
            budget={"epochs": 30},
        )
    if arm == "continueFrom":
        earlier = replace(run, sample=run.sample.with_name(f"{run.sample.name}-earlier"))
        earlier.study(options.boss, "earlier", budget={"epochs": STUDIES["Large study"]})
        later = {
            "budget": {"epochs": STUDIES["Small study"]},
            "continueFrom": {"study": "earlier"},
        }
        return run.study(options.boss, **later)
    return run.study(options.boss, budget={"epochs": STUDIES[arm]})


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
    # Threads that wait for each other would add CPU seconds.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = "1"
    for seed, name in itertools.product(options.seeds, options.data):
        data = DATA_SETS[name]
        home = options.dir.resolve() / _slug(f"{name} {seed}")
        if not (home / "sample/labels.csv").exists():
            lay_out(data, getattr(options, data.checkout), seed, home / "sample")
        for arm in data.arms:
            if arm in options.arms and not (file := _outcome(home, arm)).exists():
                run = Run(home / "sample", data.task, seed, file.parent)
                run.start_afresh()
                outcome = {"data": name, "arm": arm, "seed": seed} | run_arm(arm, run, options)
                file.write_text(json.dumps(outcome))
                print(outcome, file=sys.stderr)
    summarise(gather(options.dir))


def _outcome(home: Path, arm: str) -> Path:
    return home / _slug(arm) / "outcome.json"


def _slug(name: str) -> str:
    return name.lower().replace(" ", "-")


if __name__ == "__main__":
    main()
