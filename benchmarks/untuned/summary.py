"""Prints the tables of a run of benchmarks.untuned, and plots the score against the compute.

From the repository's root:

    python -m benchmarks.untuned.summary docs/reference/untuned.csv docs/reference/untuned.svg
"""

import argparse
from pathlib import Path

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.workloads import LCBENCH, WORKLOADS

PEERS = ["ASHA", "TPE with ASHA", "PBT", "One long run"]
OURS = ["Budget", "8 in parallel"]


def read(file: Path) -> pd.DataFrame:
    """Return the runs of each arm's best setting. LCBench's tasks count as one workload."""
    runs = pd.read_csv(file, dtype={"setting": str}, keep_default_na=False)
    runs["group"] = runs.workload.where(~runs.workload.isin(LCBENCH), "LCBench")
    keys = ["group", "divisor", "arm"]
    settings = runs.groupby([*keys, "setting"]).test.agg(["count", "mean"])
    best = settings.sort_values(["count", "mean"]).groupby(keys).tail(1).index
    return runs[pd.MultiIndex.from_frame(runs[[*keys, "setting"]]).isin(best)]


def by_seed(runs: pd.DataFrame, arm: str, divisor: int) -> pd.DataFrame:
    """Return the arm's scores, with a row for each seed and a column for each workload."""
    own = runs[(runs.arm == arm) & (runs.divisor == divisor)]
    return own.pivot_table("test", index="seed", columns="group")


def best_peer(runs: pd.DataFrame, divisor: int) -> pd.DataFrame:
    """Return the scores of whichever peer is best on each workload."""
    peers = pd.concat({peer: by_seed(runs, peer, divisor) for peer in PEERS}, axis=1)
    return peers[peers.mean().groupby(level=1).idxmax()].droplevel(0, axis=1)


def lead(ours: pd.DataFrame, theirs: pd.DataFrame) -> list[str]:
    """Return the mean difference on each workload and over all, with two standard errors."""
    leads = ours - theirs
    columns = [
        *(leads[name] for name in leads),
        leads.dropna(axis=1, how="all").dropna().mean(axis=1),
    ]
    return [f"{c.mean():+.1f} ± {2 * c.sem():.1f}" if c.count() else "" for c in columns]


def worst(runs: pd.DataFrame, arm: str) -> pd.Series:
    own = runs[(runs.arm == arm) & (runs.divisor == 1)]
    return own.groupby(["group", "workload"]).test.min().groupby("group").mean()


def agreement(runs: pd.DataFrame) -> str:
    """Say how far the real runs of the product are from their playbacks."""
    gaps = (by_seed(runs, "boss run", 1) - by_seed(runs, "Budget", 1)).stack().dropna().abs()
    return (
        f"{len(gaps)} runs of `boss run` differ from their playback by at most {gaps.max():.2f}."
    )


def tables(runs: pd.DataFrame) -> list[list[list[str]]]:
    groups = sorted(set(runs.group))
    scores = [["Test score", *groups]]
    for arm in (*OURS, *PEERS):
        means = by_seed(runs, arm, 1).mean()
        scores.append([arm, *(f"{means[g]:.1f}" if g in means else "" for g in groups)])
    leads = [["Lead", *groups, "Mean"]]
    for arm in OURS:
        ours = by_seed(runs, arm, 1)
        leads.append([f"{arm}, over the best peer", *lead(ours, best_peer(runs, 1))])
    ours, third = by_seed(runs, "Budget", 1), by_seed(runs, "Budget", 3)
    leads += [[f"Budget, over {peer}", *lead(ours, by_seed(runs, peer, 1))] for peer in PEERS]
    leads.append(["A third, over the best peer with a third", *lead(third, best_peer(runs, 3))])
    leads.append(["A third, over ASHA with all", *lead(third, by_seed(runs, "ASHA", 1))])
    worsts = worst(runs, "Budget") - worst(runs, "ASHA")
    leads.append(["Worst seed, over ASHA's", *(f"{x:+.1f}" for x in (*worsts, worsts.mean()))])
    return [scores, leads]


def plot(runs: pd.DataFrame, file: Path) -> None:
    groups, divisors = sorted(set(runs.group)), sorted(set(runs.divisor), reverse=True)
    figure = Figure(figsize=(2.6 * len(groups), 3.2), layout="constrained")
    for axes, group in zip(figure.subplots(1, len(groups)), groups, strict=True):
        own = runs[runs.group == group]
        epochs = [WORKLOADS[own.workload.iloc[0]].budget // divisor for divisor in divisors]
        for number, arm in enumerate(["Budget", *PEERS]):
            if (own.arm == arm).any():
                scores = pd.concat([by_seed(own, arm, d) for d in divisors], axis=1)
                style = {"color": f"C{number}", "linewidth": 1 if number else 2.5, "label": arm}
                axes.errorbar(epochs, scores.mean(), scores.sem(), marker=".", **style)
        axes.set(title=group, xscale="log", xlabel="Epochs")
        axes.set_xticks(epochs, map(str, epochs))
        axes.minorticks_off()
    figure.axes[0].set_ylabel("Test score")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("plot", type=Path, nargs="?")
    options = parser.parse_args()
    runs = read(options.results)
    for heads, *rows in tables(runs):
        print(
            *(f"| {' | '.join(r)} |" for r in (heads, ["---"] * len(heads), *rows)), "", sep="\n"
        )
    print(agreement(runs))
    if options.plot:
        plot(runs, options.plot)


if __name__ == "__main__":
    main()
