"""Gathers the outcomes of the runs into results.csv, and prints their tables."""

import json
from pathlib import Path

import pandas as pd

COLUMNS = ["data", "arm", "seed", "validation", "test", "cpuSeconds", "wallSeconds"]
COMPARISONS = [
    ("Small study", "Best probe"),
    ("Large study", "Best probe"),
    ("Large study", "AutoGluon"),
    ("Large study", "Named ResNet-18"),
    ("continueFrom", "Large study"),
    ("Small study", "Fine-tune by hand"),
    ("Study of the same length", "Fine-tune by hand"),
]


def gather(folder: Path) -> pd.DataFrame:
    outcomes = [json.loads(file.read_text()) for file in sorted(folder.glob("*/*/outcome.json"))]
    runs = pd.DataFrame(outcomes, columns=COLUMNS).sort_values(COLUMNS[:3])
    runs.round(4).to_csv(folder / "results.csv", index=False)
    return runs


def summarise(runs: pd.DataFrame) -> None:
    """Print each arm's mean score and cost, then the leads, paired by sample."""
    runs = runs.assign(test=100 * runs.test)
    for (data, arm), own in runs.groupby(["data", "arm"]):
        print(f"{data:12} {arm:22} {_mean(own.test)}, {own.cpuSeconds.mean():.0f} CPU seconds")
    scores = pd.concat([runs, _best_probes(runs)]).set_index(["arm", "data", "seed"]).test
    for arm, peer in COMPARISONS:
        if {arm, peer} <= set(scores.index.unique("arm")):
            leads = (scores[arm] - scores[peer]).dropna()
            parts = [f"{data} {_mean(own)}" for data, own in leads.groupby("data")]
            print(f"{arm} - {peer}: {', '.join(parts)}, all {_mean(leads)}")


def _best_probes(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the runs of each data set's best probe, in hindsight."""
    probes = runs[runs.arm.str.startswith("Probe")]
    means = probes.groupby(["data", "arm"]).test.transform("mean")
    return probes[means == means.groupby(probes.data).transform("max")].assign(arm="Best probe")


def _mean(values: pd.Series) -> str:
    return f"{values.mean():.1f} ± {values.sem():.1f} (n={len(values)})"
