"""What can be done with a study's winner: calibration, refitting, averaging and distilling.

Each seed trains a pool as a budget does, with short trials and then a long one from the best.
FILE is CIFAR-10 as an .npz, with train_images, train_labels, test_images and test_labels.
From the repository's root: python -m benchmarks.finishing FILE --case scratch
"""

import argparse
import itertools
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from boss_core.contract import Checkpoint, Result
from boss_core.programs.recipe.assignments import BackboneSettings, Export, Regularizers, Train
from boss_core.programs.recipe.dataset import Dataset
from boss_core.store import FolderStore
from boss_trainer.data.prepare.labeled import prepare
from boss_trainer.jobs.attempt import run_attempt
from boss_trainer.jobs.components import Components
from boss_trainer.jobs.refit import refit
from boss_trainer.models import heads, weights
from boss_trainer.training import calibration
from boss_trainer.training.learner import Learner
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace

CPU = torch.device("cpu")


class Case(NamedTuple):
    images: dict[str, int]
    """The images of each class, by split."""
    side: int
    model: dict[str, Any]
    training: dict[str, Any]
    parameters: dict[str, Any]
    epochs: tuple[int, int]
    """Of the three short trials, and of the long one."""


CASES = {
    "scratch": Case(
        {"train": 85, "val": 15, "test": 500},
        16,
        {"name": "convnet"},
        {"schedule": {"interval": "Step"}},
        {"learningRate": 0.03, "momentum": 0.9, "weightDecay": 0.01, "batchSize": 64}
        | {"labelSmoothing": 0.15, "mixup": 0.3, "colorJitter": 0.3, "shift": 0.08},
        (6, 48),
    ),
    "pretrained": Case(
        {"train": 34, "val": 6, "test": 150},
        32,
        {"factory": "benchmarks.finishing:short_resnet"},
        {"fineTuning": True, "optimizer": {"name": "adamw"}}
        | {"schedule": {"interval": "Step", "rampUp": 0.1}},
        {"learningRate": 0.01, "weightDecay": 0.02, "batchSize": 32, "layerDecay": 0.8}
        | {"labelSmoothing": 0.1, "resizedCrop": 0.5},
        (2, 14),
    ),
}


def short_resnet(num_classes: int) -> nn.Module:
    """Return a pretrained ResNet-18 without its last stage, which is slow on a CPU."""
    import timm

    network: Any = timm.create_model("resnet18.a1_in1k", pretrained=True)
    network.layer4, network.fc = nn.Identity(), nn.Linear(256, num_classes)
    heads.scale_down(network, ["fc.weight", "fc.bias"])
    return network.to(memory_format=torch.channels_last)  # type: ignore[no-any-return]


class Study:
    """Runs the built-in trainer's attempts in this process, on a sample of the images."""

    def __init__(self, case: Case, source: dict[str, Any], seed: int, folder: Path) -> None:
        self.case, self.seed, self.store = case, seed, FolderStore(folder)
        self._numbers = itertools.count()
        np.savez(path := folder / "images.npz", **_sample(source, case.images, seed))
        size = {"height": case.side, "width": case.side}
        dataset = Dataset.model_validate({"uri": str(path), "imageSize": size})
        digest = prepare(dataset, self.store.within("data").write, lambda: None)
        self._shared = {
            "dataset": dataset,
            "data": {"key": "data/data.json", "digest": digest},
            "model": case.model,
        }
        self._optional = {
            "regularizers": Regularizers.among(case.parameters),
            "backbone": BackboneSettings.among(case.parameters),
        }

    def train(self, epochs: int, rate: float = 1, epoch: str = "Best", **more: Any) -> Checkpoint:
        rates = {"learningRate": rate * self.case.parameters["learningRate"], "alpha": 0.3}
        training = self.case.training | {"epochs": epochs, "selectEpoch": epoch}
        workspace, key = self._workspace(Train, rates, training, self._optional | more)
        run_attempt(workspace, Snapshots(3600), CPU)
        result = Result.model_validate_json(self.store.read(f"{key}/result.json", limit=2**20))
        key = f"{key}/model.safetensors"
        return Checkpoint(trial=0, score=result.score, key=key, digest=result.weights)

    def export(self, winner: Checkpoint, epochs: int) -> tuple[Components, Workspace, Export]:
        fields = {"winner": winner, "refit": self._optional | {"epochs": epochs}}
        workspace, _ = self._workspace(Export, {}, self.case.training, fields)
        export = workspace.assignment
        assert isinstance(export, Export)
        return Components(workspace, export, CPU, lambda: None), workspace, export

    def _workspace(
        self, kind: type[Train | Export], values: Any, training: Any, fields: Any
    ) -> tuple[Workspace, str]:
        number = next(self._numbers)
        fields = fields | {"training": training, "parameters": self.case.parameters | values}
        own = {"trial": number, "seed": 100 * self.seed + number}
        assignment = kind.model_validate(self._shared | fields | own)
        self.store.write(f"{number}/assignment.json", assignment.to_bytes())
        return Workspace(self.store, str(number), None), str(number)


def _sample(source: dict[str, Any], counts: dict[str, int], seed: int) -> dict[str, Any]:
    random, found = np.random.default_rng(seed), {}
    rows = {
        split: [random.permutation(np.flatnonzero(labels == c)) for c in np.unique(labels)]
        for split in ("train", "test")
        for labels in [source[f"{split}_labels"]]
    }
    for split, count in counts.items():
        origin = "test" if split == "test" else "train"
        chosen = np.concatenate([own[:count] for own in rows[origin]])
        rows[origin] = [own[count:] for own in rows[origin]]
        for part in ("images", "labels"):
            found[f"{split}_{part}"] = source[f"{origin}_{part}"][chosen]
    return found


@contextmanager
def _moving_average(steps: float) -> Iterator[list[nn.Module]]:
    """Average whatever trains meanwhile, over about that many steps."""
    averages: list[Any] = []

    def update(module: nn.Module, _: object) -> None:
        if isinstance(module, Learner):
            if not averages:
                rule = get_ema_multi_avg_fn(1 - 1 / steps)  # type: ignore[no-untyped-call]
                averages.append(AveragedModel(module.student, multi_avg_fn=rule, use_buffers=True))
            averages[0].update_parameters(module.student)

    with nn.modules.module.register_module_forward_pre_hook(update):
        yield averages


def measure(study: Study) -> dict[str, list[float]]:
    """Return the test accuracy, log loss and calibration error of each way to finish."""
    case = study.case
    short, long = case.epochs
    pool = sorted((study.train(short, rate) for rate in (0.5, 1, 2)), key=lambda one: -one.score)
    steps = long * 10 * case.images["train"] / case.parameters["batchSize"]
    with _moving_average(steps / 10) as averages:
        winner = study.train(long, student=pool[0])
    more = -(-long // 8)
    components, workspace, export = study.export(winner, more)

    def network(checkpoint: Checkpoint) -> nn.Module:
        return components.trained(checkpoint, workspace.fetch(checkpoint))

    soup, other = network(winner), network(pool[0]).state_dict()
    weights.load(soup, {name: (own + other[name]) / 2 for name, own in soup.state_dict().items()})
    teachers = {"teacher": winner, "more_teachers": pool[:2]}
    teachers |= {"distillation_loss": {"name": "kl", "temperature": 2}}  # type: ignore[dict-item]
    refitted = refit(components, workspace, export, network(winner), lambda: None)
    networks = {
        "The winner": network(winner),
        "Averaged with the next best": soup,
        "A moving average": averages[0],
        "Distilled from the best three": network(
            study.train(more, 0.3, "Last", student=winner, **teachers)
        ),
        "Refitted": refitted.network or network(winner),
    }
    temperature = calibration.temperature(components.task, refitted.held_out)
    test = components.feeds.test()
    assert temperature
    assert test
    found = {}
    for name, one in networks.items():
        logits, labels = map(torch.cat, zip(*components.predict(one, test), strict=True))
        found[name] = _figures(logits, labels)
        if name in ("The winner", "Refitted"):
            found[f"{name}, calibrated"] = _figures(logits / temperature, labels)
    return found


def _figures(logits: Tensor, labels: Tensor) -> list[float]:
    confidence, answers = logits.softmax(1).max(1)
    is_right = (answers == labels).float()
    gaps = (10 * confidence).long().bincount(is_right - confidence)
    loss = nn.functional.cross_entropy(logits, labels)
    return [100 * is_right.mean().item(), loss.item(), 100 * gaps.abs().sum().item() / len(labels)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--case", choices=CASES, default="scratch")
    parser.add_argument("--seeds", type=int, default=4)
    args = parser.parse_args()
    source, rows = dict(np.load(args.file)), defaultdict(list)
    for seed in range(args.seeds):
        with tempfile.TemporaryDirectory() as folder:
            found = measure(Study(CASES[args.case], source, seed, Path(folder)))
        print(f"Seed {seed}:", {name: round(own[0], 1) for name, own in found.items()}, flush=True)
        for name, figures in found.items():
            rows[name].append(figures)
    print("| | Accuracy, % | Gain | Log loss | Calibration error, % |")
    for name, figures in rows.items():
        gains = np.subtract(figures, rows["The winner"])[:, 0]
        accuracy, loss, error = np.mean(figures, 0)
        gain = f"{gains.mean():+.1f} ± {gains.std(ddof=1) / len(gains) ** 0.5:.1f}"
        print(f"| {name} | {accuracy:.1f} | {gain} | {loss:.3f} | {error:.1f} |")


if __name__ == "__main__":
    main()
