"""Checks the time that a budget predicts for a trial on two nodes, on cores or on GPUs.

A node is a new process that is pinned to one core, with the command and the variables of a pod.
Its time includes the imports. Without --data, it trains on the digits, enlarged to 32x32.
From the repository's root, on an idle machine: python -m benchmarks.nodes.prediction
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

from boss_core.contract import Artifact, Result
from boss_core.contract.nodes import NODE_RANK_VARIABLE, group_variables
from boss_core.documents import digest_of
from boss_core.programs.recipe.assignments import Train
from boss_core.programs.recipe.dataset import Dataset
from boss_core.store import FolderStore
from boss_operator.ledger.records import Outcome, Trial
from boss_operator.methods.budget.spare_nodes import epoch_seconds
from boss_trainer.data.prepare.labeled import prepare
from boss_trial.group import LOOPBACK, free_port


def enlarged_digits(folder: Path) -> Path:
    digits, path = load_digits(), folder / "digits.npz"
    images = (digits.images.repeat(4, 1).repeat(4, 2) * 15).astype(np.uint8)
    np.savez(path, train_images=images, train_labels=digits.target)
    return path


def run(
    store: FolderStore, assignment: Train, nodes: int, gpus: list[str]
) -> tuple[float, Result]:
    """Return the seconds until the last node has exited, and the result."""
    key, cores = f"on-{nodes}", sorted(os.sched_getaffinity(0))
    store.write(f"{key}/assignment.json", assignment.to_bytes())
    shared = {**os.environ, "BOSS_STORE": store.uri, "BOSS_ATTEMPT": key, "OMP_NUM_THREADS": "1"}
    if nodes > 1:
        shared |= group_variables(nodes, LOOPBACK, free_port())
    started, processes = time.monotonic(), []
    for rank in range(nodes):
        env = shared | {NODE_RANK_VARIABLE: str(rank), "CUDA_VISIBLE_DEVICES": gpus[rank]}
        # As another machine, NCCL uses its sockets, and lets two nodes have the same card.
        env |= {"NCCL_HOSTID": f"node-{rank}", "NCCL_SOCKET_IFNAME": "lo"}
        pin = None if gpus[rank] else partial(os.sched_setaffinity, 0, [cores[rank]])
        command = [sys.executable, "-m", "boss_trainer"]
        processes.append(subprocess.Popen(command, env=env, preexec_fn=pin))
    if any(codes := [process.wait() for process in processes]):
        sys.exit(f"The nodes exited with {codes}.")
    seconds = time.monotonic() - started
    return seconds, Result.model_validate_json(store.read(f"{key}/result.json", limit=2**20))


def predictions(assignment: Train, alone: Result) -> list[str]:
    """Return the seconds of training that a budget would expect on one node and on two."""
    if not alone.scaling:
        return ["", ""]
    outcome = Outcome(state="Succeeded", scaling=alone.scaling)
    work = Trial(stage="Warmup", assignment=assignment, outcome=outcome)
    work = work.with_new_attempt(digest_of(b""), datetime.now(UTC))
    return [f"{work.epochs * epoch_seconds(work, work, nodes):.1f}" for nodes in (1, 2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="a folder or an archive of images")
    parser.add_argument("--model", default="resnet20")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--batch-size", type=int, default=128)
    parser.add_argument("--gpus", default=",", help="the two nodes' cards, as in 0,1 or 0,0")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        store = FolderStore(Path(name))
        dataset = Dataset(uri=str(options.data or enlarged_digits(Path(name))))
        digest = prepare(dataset, FolderStore(Path(name, "data")).write, lambda: None)
        parameters = {"learningRate": 0.05, "momentum": 0.9, "weightDecay": 5e-4}
        assignment = Train(
            trial=0,
            seed=0,
            parameters=parameters | {"batchSize": options.batch_size},
            dataset=dataset,
            data=Artifact(key="data/data.json", digest=digest),
            model={"name": options.model},
            training={"epochs": options.epochs},
        )
        runs = [run(store, assignment, nodes, options.gpus.split(",")) for nodes in (1, 2)]
    print("| Nodes | Wall time, s | Speed-up | Training, s | Predicted, s | Step, ms | Score |")
    print("|---" * 7 + "|")
    expected = predictions(assignment, runs[0][1])
    for nodes, (seconds, result) in enumerate(runs, 1):
        assert result.timings
        training, step = result.timings.training + result.timings.evaluation, ""
        if scaling := result.scaling:
            step = f"{1000 * scaling.steps_seconds * options.batch_size / scaling.items:.1f}"
        print(
            f"| {nodes} | {seconds:.1f} | {runs[0][0] / seconds:.2f} | {training:.1f} "
            f"| {expected[nodes - 1]} | {step} | {result.score:.3f} ± {result.score_error:.3f} |"
        )


if __name__ == "__main__":
    main()
