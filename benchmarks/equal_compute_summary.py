"""Prints the tables of a run of benchmarks.equal_compute, and draws a plot beside its file.

From the repository's root: python -m benchmarks.equal_compute_summary docs/equal-compute.csv
"""

import argparse
import csv
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from boss_cli.report.drawing import COLOURS

ByArm = dict[str, np.ndarray]  # each shaped (workloads, seeds)


def read(file: Path, column: str) -> tuple[list[str], ByArm]:
    rows = list(csv.DictReader(file.read_text().splitlines()))
    workloads, arms, seeds = (
        [*dict.fromkeys(row[key] for row in rows)] for key in ("workload", "arm", "seed")
    )
    cells = {(row["arm"], row["workload"], row["seed"]): float(row[column]) for row in rows}
    return workloads, {
        arm: np.array([[cells[arm, workload, seed] for seed in seeds] for workload in workloads])
        for arm in arms
    }


def margin(by_seed: np.ndarray) -> float:
    """Half the width of Student's 95% interval of the mean."""
    return float(stats.sem(by_seed) * stats.t.ppf(0.975, len(by_seed) - 1))


def print_table(workloads: list[str], test: ByArm, trainings: ByArm) -> None:
    def lead(arm: str, over: str) -> str:
        by_seed = (test[arm] - test[over]).mean(0)
        return "" if arm == over else f"{by_seed.mean():+.1f} ± {margin(by_seed):.1f}"

    heads = ["Arm", "Trainings", *workloads, "Over BO", "Over BOSS"]
    lines = [heads, ["---"] * len(heads)]
    for arm, scores in test.items():
        cost = f"{trainings[arm].mean():.0f}"
        means = (f"{by_seed.mean():.1f} ± {margin(by_seed):.1f}" for by_seed in scores)
        lines.append([arm, cost, *means, lead(arm, "BO"), lead(arm, "BOSS")])
    print("\n".join(f"| {' | '.join(line)} |" for line in lines))


def draw(workloads: list[str], test: ByArm, file: Path) -> None:
    leads = {arm: scores - test["BO"] for arm, scores in test.items() if arm != "BO"}
    panels = {name: [lead[i] for lead in leads.values()] for i, name in enumerate(workloads)}
    panels["Mean"] = [lead.mean(0) for lead in leads.values()]
    with matplotlib.style.context("seaborn-v0_8-whitegrid"):
        figure = Figure(figsize=(10, 3.4), layout="constrained")
        every_axes = figure.subplots(1, len(panels), sharex=True, sharey=True)
        for axes, (title, rows) in zip(every_axes, panels.items(), strict=True):
            axes.axvline(0, color=COLOURS["ink"], linewidth=1)
            for place, by_seed in enumerate(rows):
                axes.plot(by_seed, [place] * len(by_seed), "o", color=COLOURS["opening"], ms=4)
                axes.plot(by_seed.mean(), place, "|", color=COLOURS["winner"], ms=14, mew=2.5)
            axes.set(title=title, yticks=range(len(leads)), yticklabels=leads)
        every_axes[0].invert_yaxis()
        figure.supxlabel("Points of test accuracy over BO: each seed, and the mean", size="medium")
        figure.savefig(file, dpi=110)


def summarise(file: Path) -> None:
    workloads, shares = read(file, "test")
    test = {arm: 100 * shares[arm] for arm in sorted(shares, key=lambda a: -shares[a].mean())}
    print_table(workloads, test, read(file, "trainings")[1])
    draw(workloads, test, file.with_suffix(".png"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    summarise(parser.parse_args().file)
