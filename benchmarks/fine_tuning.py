"""Compares default fine-tuning with a hand-written loop. See docs/reference/benchmarks.md.

Run it again to resume, or to add seeds. It writes DIR/results.csv, and sums that up.
From the repository's root: python -m benchmarks.fine_tuning DIR NAME=FILE.npz...
"""

import argparse
import itertools
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import train_test_split

from benchmarks.equal_compute import gather
from benchmarks.equal_compute_summary import summarise
from benchmarks.peers.by_hand import Workshop
from benchmarks.studies import Object, statuses
from boss_trainer.runtime.memory import keep_freed_memory

EARLIER_IMAGES, IMAGES, VALIDATION, TEST = 250, 300, 150, 1000
SHORT, BUDGET = 5, 30  # in epochs
ARMS = {
    "One default trial": SHORT,
    "By hand": SHORT,
    "Budget": BUDGET,
    "TPE by hand": BUDGET,
    "continueFrom": BUDGET // 3,
}


class Network(NamedTuple):
    name: str
    side: int
    rate: float  # the best for the fine-tune by hand


NETWORKS = {
    "ResNet-18": Network("resnet18.a1_in1k", 48, 3e-3),
    "ViT-Tiny": Network("vit_tiny_patch16_224.augreg_in21k_ft_in1k", 64, 3e-4),
}


def write_splits(source: Path, folder: Path, seed: int) -> None:
    """all.npz, and earlier.npz with a sixth fewer training images and the same other splits."""
    with np.load(source) as arrays:
        images, labels = arrays["train_images"], arrays["train_labels"].ravel().astype(np.int64)

    def take(count: int, of: np.ndarray) -> list[np.ndarray]:
        return train_test_split(of, test_size=count, stratify=labels[of], random_state=seed)

    rest, test = take(TEST, np.arange(len(labels)))
    rest, validation = take(VALIDATION, rest)
    _, train = take(IMAGES, rest)
    for name, own in (("all", train), ("earlier", take(EARLIER_IMAGES, train)[1])):
        splits = {"train": own, "val": validation, "test": test}
        np.savez(
            folder / f"{name}.npz",
            **{f"{split}_images": images[chosen] for split, chosen in splits.items()},
            **{f"{split}_labels": labels[chosen] for split, chosen in splits.items()},
        )


@dataclass(frozen=True)
class Contest:
    source: Path
    network: Network
    seed: int

    def run(self, arm: str, folder: Path) -> Object:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "earlier.npz").exists():
            write_splits(self.source, folder, self.seed)
        if arm in ("By hand", "TPE by hand"):
            return self._by_hand(arm, folder)
        studies = [self._study("all", budget={"epochs": BUDGET})]
        if arm == "One default trial":
            studies = [self._study("all", trials={"total": 1}, training={"epochs": SHORT})]
        elif arm == "continueFrom":
            later = {"budget": {"epochs": ARMS[arm]}, "continueFrom": {"study": "earlier"}}
            studies = [
                self._study("earlier", budget={"epochs": BUDGET}),
                self._study("all", **later),
            ]
        best = statuses(studies, folder)[-1]["best"]
        shutil.rmtree(folder / "local")  # its checkpoints take half a gigabyte
        return {"validation": best["score"], "test": best["testScore"]}

    def _by_hand(self, arm: str, folder: Path) -> Object:
        name, side, rate = self.network
        workshop = Workshop(folder / "all.npz", name, side, self.seed)
        if arm == "By hand":
            best = workshop.fine_tune(SHORT, rate)
        else:
            best = workshop.search(BUDGET // SHORT, SHORT, rate)
        return {"validation": best.validation, "test": workshop.score(best.network, "test")}

    def _study(self, data: str, **fields: Object) -> Object:
        size = dict.fromkeys(("height", "width"), self.network.side)
        spec = fields | {
            "dataset": {"uri": f"{data}.npz", "imageSize": size},
            "model": {"name": f"timm/{self.network.name}"},
            "seed": self.seed,
            "trials": fields.get("trials", {}) | {"parallel": 1},  # so that timing decides nothing
        }
        head = {"apiVersion": "boss-operator.dev/v1alpha1", "kind": "BossStudy"}
        return head | {"metadata": {"name": data}, "spec": spec}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path)
    parser.add_argument("data", nargs="+", help="NAME=FILE, with train_images and train_labels")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=NETWORKS)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS)
    options = parser.parse_args()
    keep_freed_memory()
    data = dict(entry.split("=", 1) for entry in options.data)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for seed, name, network, arm in itertools.product(seeds, data, options.networks, options.arms):
        folder = options.dir / f"{name} {network} {arm} {seed}".lower().replace(" ", "-")
        if not (file := folder / "outcome.json").exists():
            outcome = Contest(Path(data[name]), NETWORKS[network], seed).run(arm, folder)
            entry = {"budget": ARMS[arm], "workload": f"{name}, {network}", "arm": arm}
            file.write_text(json.dumps(entry | {"seed": seed} | outcome))
    summarise(gather(options.dir))


if __name__ == "__main__":
    main()
