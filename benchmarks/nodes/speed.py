"""One trial on one single-core pod and on two, with the same seed and the same total batch.

As root, from the repository's root, on an idle machine:
python -m benchmarks.nodes.speed --data images.npz
"""

import argparse
from typing import Any

from benchmarks.nodes.pods import parser_for, study, system_with, wall_seconds
from tests.e2e.audit import nothing_is_left
from tests.e2e.inspection import ledger_rows, status_of
from tests.e2e.local import LocalCluster


def train(
    system: LocalCluster, options: argparse.Namespace, seed: int, nodes: int
) -> dict[str, Any]:
    """Run a study of one trial, and return the ledger's record of that trial."""
    name = f"seed-{seed}-on-{nodes}"
    manifest = study(
        name,
        options,
        seed=seed,
        trials={"total": 1, "nodes": nodes},
        training={"epochs": options.epochs},
        distillation={"enabled": False},
    )
    manifest["spec"]["parameters"]["learningRate"] = {"value": 0.05}
    system.apply(manifest)
    path = f"bossstudy/{name}"
    system.kubectl("wait", "--for=jsonpath={.status.trials.succeeded}=1", path, "--timeout=60m")
    [row] = ledger_rows(system, status_of(system, path))
    system.kubectl("delete", path)
    if len(row["work"]["attempts"]) > 1 or not nothing_is_left(system, name).holds:
        raise RuntimeError(f"{name} did not run as planned: {row}")
    return row["work"]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    options = parser.parse_args()
    print("| Seed | Wall time on 1 pod, on 2 | Speed-up | Of the training alone | Scores |")
    print("|---" * 5 + "|")
    with system_with(options.data) as system:
        for seed in options.seeds:
            in_turn = (1, 2) if seed % 2 else (2, 1)  # as the cores' speed drifts
            works = {nodes: train(system, options, seed, nodes) for nodes in in_turn}
            one, two = (wall_seconds(works[nodes]["attempts"][0]) for nodes in (1, 2))
            alone, spread = outcomes = [works[nodes]["outcome"] for nodes in (1, 2)]
            scores = ", ".join(f"{o['score']:.3f} ± {o['scoreError']:.3f}" for o in outcomes)
            print(
                f"| {seed} | {one:.0f} s, {two:.0f} s | {one / two:.2f} "
                f"| {alone['trainingSeconds'] / spread['trainingSeconds']:.2f} | {scores} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
