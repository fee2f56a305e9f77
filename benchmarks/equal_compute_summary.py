"""Prints the table of a run of benchmarks.equal_compute or benchmarks.fine_tuning.

From the repository's root:

    python -m benchmarks.equal_compute_summary docs/reference/equal-compute.csv
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import stats

Scores = dict[tuple[str, str], float]  # test accuracy in %, by workload and seed


def with_margin(by_seed: np.ndarray, sign: str = "") -> str:
    """The mean, and half the width of Student's 95% interval."""
    mean = f"{by_seed.mean():{sign}.1f}"
    if len(by_seed) < 2:
        return mean
    return f"{mean} ± {stats.sem(by_seed) * stats.t.ppf(0.975, len(by_seed) - 1):.1f}"


def summarise(file: Path) -> None:
    """An arm counts with the seeds that it has on every workload."""
    rows = list(csv.DictReader(file.read_text().splitlines()))
    workloads = sorted({row["workload"] for row in rows})
    arms: dict[tuple[int, str], Scores] = defaultdict(dict)
    for row in rows:
        arms[int(row["budget"]), row["arm"]][row["workload"], row["seed"]] = 100 * float(
            row["test"]
        )

    def seeds_of(scores: Scores) -> set[str]:
        return {seed for _, seed in scores if all((name, seed) in scores for name in workloads)}

    def grid(scores: Scores, seeds: set[str]) -> np.ndarray:
        return np.array([[scores[name, seed] for seed in sorted(seeds)] for name in workloads])

    lines, largest = [], max((budget for budget, arm in arms if arm == "Budget"), default=0)
    for (budget, arm), scores in arms.items():
        if seeds := seeds_of(scores):
            own, lead = grid(scores, seeds), ""
            ours = arms.get((budget, "Budget")) or arms.get((largest, "Budget"), {})
            if arm != "Budget" and (shared := seeds & seeds_of(ours)):
                lead = with_margin((grid(ours, shared) - grid(scores, shared)).mean(0), "+")
            cells = [str(budget), arm, *map(with_margin, own), f"{own.mean():.1f}", lead]
            lines.append((budget, own.mean(), cells))
    heads = ["Epochs", "Arm", *workloads, "Mean", "Budget's lead"]
    for cells in heads, ["---"] * len(heads), *(line[2] for line in sorted(lines, reverse=True)):
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    summarise(parser.parse_args().file)
