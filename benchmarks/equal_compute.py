"""What each way of spending one budget gives: runs the studies of docs/equal-compute.md.

Run it again to resume, or to add seeds. It writes DIR/results.csv, and sums that up.
From the repository's root: python -m benchmarks.equal_compute DIR
"""

import argparse
import csv
from pathlib import Path
from typing import NamedTuple

from benchmarks.equal_compute_summary import summarise
from benchmarks.studies import Object, statuses
from boss_cli.trials import read_trials
from boss_core.store import open_store

TEACHER_COST = 1 / 3  # one pass forward, beside the student's one forward and two backward
USUAL = {"learningRate": 0.1, "momentum": 0.9, "weightDecay": 5e-4, "batchSize": 128}


class Size(NamedTuple):
    model: str
    images: int | None
    validation: int
    shrinking: int
    epochs: int
    trials: int
    warmup: int
    top_k: int

    @property
    def budget(self) -> int:
        """What BOSS costs, in trainings that have no teacher."""
        return round(self.trials + (self.trials - self.warmup) * TEACHER_COST)


SIZES = {
    "small": Size("convnet", 1000, 1000, shrinking=2, epochs=20, trials=20, warmup=8, top_k=4),
    "full": Size("vgg16", None, 5000, shrinking=1, epochs=100, trials=64, warmup=16, top_k=8),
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


def arms(size: Size) -> dict[str, Object]:
    """What each adds to the common spec."""
    usual = {name: {"value": value} for name, value in USUAL.items()}
    once = {"trials": {"total": 1}, "parameters": usual, "distillation": {"enabled": False}}
    plain = {"trials": {"total": size.budget}, "distillation": {"enabled": False}}
    rounds = 1 + int((size.budget - 1) / (1 + TEACHER_COST))

    def two_stages(total: int, warmup: int, **distillation: str) -> Object:
        return {
            "trials": {"total": total, "warmup": warmup},
            "distillation": {"topK": size.top_k, **distillation},
        }

    near = {"startup": "NearStudent"}
    return {
        # First, or it would run alone at the end.
        "One long run": once | {"training": {"epochs": size.epochs * size.budget}},
        "Baseline": once,
        "Self-distillation": {
            "trials": {"total": rounds, "warmup": 1, "patience": 3},
            "parameters": usual | {"alpha": {"value": 0.5}},
            "distillation": {"student": "Fresh", "teacher": "Previous"},
        },
        "Random": plain | {"sampler": {"name": "random"}},
        "BO": plain,
        "Student only": two_stages(size.budget, size.warmup, teacher="None"),
        "BOSS": two_stages(size.trials, size.warmup),
        "NearStudent": two_stages(size.trials, size.warmup, **near),
        "Student only and near": two_stages(size.budget, size.warmup, teacher="None", **near),
        "NearStudent at half": two_stages(size.trials // 2, size.warmup // 2, **near),
    }


def manifest(name: str, size: Size, workload: Workload, arm: Object, seed: int) -> Object:
    side = workload.side // size.shrinking
    dataset = workload.dataset | {"validation": size.validation, "splitSeed": seed}
    dataset |= {"imageSize": {"height": side, "width": side}}
    dataset |= {"trainSamples": size.images} if size.images else {}
    augmentation = {"cropPadding": workload.padding // size.shrinking, "flip": True}
    training = {"epochs": size.epochs, "augmentation": augmentation} | arm.get("training", {})
    trials = arm["trials"] | {"parallel": 1}  # so that no result depends on timing
    common = {"dataset": dataset, "model": {"name": size.model}, "seed": seed}
    return {
        "apiVersion": "boss-operator.dev/v1alpha1",
        "kind": "BossStudy",
        "metadata": {"name": name.lower().replace(" ", "-")},
        "spec": common | arm | {"training": training, "trials": trials},
    }


def outcome(study: Object, status: Object, size: Size) -> Object:
    """A trial that diverged counts whole."""
    trials = read_trials(open_store(status["uri"]))
    trainings = len(trials) + TEACHER_COST * sum(row.teacher is not None for row in trials)
    return {
        "validation": round(status["best"]["score"], 4),
        "test": round(status["best"]["testScore"], 4),
        "trainings": round(trainings * study["spec"]["training"]["epochs"] / size.epochs, 1),
    }


def main() -> None:
    def absolute(location: str) -> str:
        return location if "://" in location else str(Path(location).resolve())

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--size", choices=SIZES, default="small")
    parser.add_argument("--seeds", type=int, default=5, choices=range(2, 101), metavar="2..100")
    parser.add_argument("--first-seed", type=int, default=0)
    every_arm = [*arms(SIZES["small"])]
    parser.add_argument(
        "--arms", nargs="+", choices=every_arm, default=every_arm, help="BO and BOSS always run"
    )
    parser.add_argument("--fashion-mnist", type=absolute, help="a folder with its four files")
    parser.add_argument("--cifar10", type=absolute, help="a dataset.uri that has a test split")
    options = parser.parse_args()
    size, file, rows = SIZES[options.size], options.dir / "results.csv", []
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        studies = {
            (name, arm): manifest(f"{name} {arm}", size, workload, settings, seed)
            for arm, settings in arms(size).items()
            if arm in ("BO", "BOSS", *options.arms)
            for name, workload in workloads(options.fashion_mnist, options.cifar10).items()
        }
        found = statuses([*studies.values()], options.dir / f"seed-{seed}")
        rows += [
            {"workload": name, "arm": arm, "seed": seed} | outcome(study, status, size)
            for ((name, arm), study), status in zip(studies.items(), found, strict=True)
        ]
        with file.open("w", newline="") as out:
            writer = csv.DictWriter(out, rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
    summarise(file)


if __name__ == "__main__":
    main()
