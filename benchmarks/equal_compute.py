"""Compares ways to spend the same compute. See docs/reference/benchmarks.md.

Run it again to resume, or to add seeds. It writes DIR/results.csv, and sums that up.
From the repository's root: python -m benchmarks.equal_compute DIR
"""

import argparse
import csv
import itertools
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.equal_compute_summary import summarise
from benchmarks.peers.training import Gym
from benchmarks.studies import Object, statuses
from boss_client.storage.published import read_trials
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.budget import TEACHER_COST
from boss_core.api.known_parameters import Ranges
from boss_core.api.parameters import ParameterValues
from boss_core.store import open_store
from boss_operator.samplers.space import middle

PAPERS_POINT: ParameterValues = {
    "learningRate": 0.1,
    "momentum": 0.9,
    "weightDecay": 5e-4,
    "batchSize": 128,
}
IN_THE_PAPERS_SPACE = " in the paper's space"
STUDIES = ["Budget", "One long run", "BO", "BOSS"]
ARMS = [
    *STUDIES,
    *(peer + space for space in ("", IN_THE_PAPERS_SPACE) for peer in ("ASHA", "PBT")),
]


class Size(NamedTuple):
    model: str
    images: int
    validation: int
    shrinking: int
    epochs: int  # of a trial of BO or BOSS
    budgets: list[int]


SIZES = {
    "small": Size("convnet", 1000, 1000, shrinking=2, epochs=20, budgets=[480, 120]),
    "full": Size("vgg16", 45_000, 5000, shrinking=1, epochs=100, budgets=[8000, 2000]),
}


class Workload(NamedTuple):
    dataset: Object
    side: int
    padding: int


def workloads(fashion_mnist: str | None, cifar10: str | None) -> dict[str, Workload]:
    fashion = {"name": "fashion-mnist"} | ({"uri": fashion_mnist} if fashion_mnist else {})
    return {
        "Fashion": Workload(fashion, 28, 2),
        "Noisy Fashion": Workload(fashion | {"labelNoise": {"rate": 0.4}}, 28, 2),
        "CIFAR-10": Workload({"uri": cifar10} if cifar10 else {"name": "cifar10"}, 32, 4),
    }


@dataclass(frozen=True)
class Contest:
    """What all arms have in common."""

    size: Size
    workload: Workload
    seed: int
    budget: int

    def run(self, arm: str, folder: Path) -> Object:
        """The winner's scores, and the epochs that were spent."""
        if arm in STUDIES:
            return self._run_study(arm, folder)
        from benchmarks.peers import schedulers  # only these arms need Syne Tune

        peer = arm.removesuffix(IN_THE_PAPERS_SPACE)
        spec = BossStudySpec.admit(self._spec({}))
        space, first = spec.space(with_teacher=False), PAPERS_POINT
        if peer == arm:
            space, first = self._budgets_space, middle(self._budgets_space)
        gym = Gym(spec, folder)
        schedulers.search(schedulers.PEERS[peer], gym, space, first, self.budget)
        return {"validation": gym.best_score, "test": gym.test_score(), "epochs": gym.epochs}

    def spec_of(self, arm: str) -> Object:
        return self._spec(self._fields_of(arm))

    @property
    def _budgets_space(self) -> Ranges:
        spec = BossStudySpec.admit(self.spec_of("Budget"))
        return spec.space(with_teacher=False, images=self.size.images)

    def _fields_of(self, arm: str) -> Object:
        if arm == "Budget":
            return {"budget": {"epochs": self.budget}}
        if arm == "One long run":
            fixed = {name: {"value": v} for name, v in middle(self._budgets_space).items()}
            return {
                "parameters": fixed,
                "trials": {"total": 1},
                "training": {"epochs": self.budget},
            }
        trainings, training = self.budget // self.size.epochs, {"epochs": self.size.epochs}
        if arm == "BO":
            trials = {"total": trainings}
            distillation: Object = {"enabled": False}
        else:
            warmup = trainings // 3
            taught = int((trainings - warmup) / (1 + TEACHER_COST))
            trials = {"total": warmup + taught, "warmup": warmup}
            distillation = {"topK": max(2, warmup // 2)}
        return {"trials": trials, "training": training, "distillation": distillation}

    def _spec(self, fields: Object) -> Object:
        size, side = self.size, self.workload.side // self.size.shrinking
        augmentation = {"cropPadding": self.workload.padding // size.shrinking, "flip": True}
        return fields | {
            "dataset": self.workload.dataset
            | {"trainSamples": size.images, "validation": size.validation, "splitSeed": self.seed}
            | {"imageSize": {"height": side, "width": side}},
            "model": {"name": size.model},
            "seed": self.seed,
            "training": fields.get("training", {}) | {"augmentation": augmentation},
            "trials": fields.get("trials", {}) | {"parallel": 1},  # so that timing decides nothing
        }

    def _run_study(self, arm: str, folder: Path) -> Object:
        head = {"apiVersion": "boss-operator.dev/v1alpha1", "kind": "BossStudy"}
        [status] = statuses(
            [head | {"metadata": {"name": "arm"}, "spec": self.spec_of(arm)}], folder
        )
        spent = sum(row.cost for row in read_trials(open_store(status["uri"])))
        best = status["best"]
        return {"validation": best["score"], "test": best["testScore"], "epochs": round(spent)}


def gather(folder: Path) -> Path:
    """Several runs may share the folder, each with seeds of its own."""
    rows = [json.loads(file.read_text()) for file in sorted(folder.glob("*/outcome.json"))]
    with (file := folder / "results.csv").open("w", newline="") as out:
        writer = csv.DictWriter(out, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    return file


def main() -> None:
    def absolute(location: str) -> str:
        return location if "://" in location else str(Path(location).resolve())

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--size", choices=SIZES, default="small")
    parser.add_argument("--budgets", type=int, nargs="+", help="in epochs; the size's if left out")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS)
    parser.add_argument("--fashion-mnist", type=absolute, help="a folder with its four files")
    parser.add_argument("--cifar10", type=absolute, help="a dataset.uri that has a test split")
    options = parser.parse_args()
    size, data = SIZES[options.size], workloads(options.fashion_mnist, options.cifar10)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for seed, budget, name, arm in itertools.product(
        seeds, options.budgets or size.budgets, data, options.arms
    ):
        folder = options.dir / re.sub(r"\W+", "-", f"{budget} {name} {arm} {seed}".lower())
        if not (file := folder / "outcome.json").exists():
            outcome = Contest(size, data[name], seed, budget).run(arm, folder)
            entry = {"budget": budget, "workload": name, "arm": arm, "seed": seed}
            file.write_text(json.dumps(entry | outcome))
    summarise(gather(options.dir))


if __name__ == "__main__":
    main()
