"""Each kind of task trains, distils, resumes and exports on CUDA."""

import sys

import pytest
import torch
from torch.nn import functional
from torch.utils.data import TensorDataset

from boss_core.api.known_parameters import REGULARIZERS
from boss_core.store import FolderStore
from boss_trainer.exported import load
from boss_trainer.tasks import Task
from boss_trainer.training.loop import Loop
from tests.trainer.jobs.test_resuming import AUGMENTATION, unbroken_and_resumed
from tests.trainer.tasks.segmentation.slides import TYPES, fill, prepared

pytestmark = pytest.mark.gpu

DIGITS = {"name": "digits", "trainSamples": 160, "validation": 0.05, "test": 0.05}
PARAMETERS = {"alpha": 0.5, "batchSize": 32, "learningRate": 0.01}


def points():
    inputs = torch.randn(240, 3)
    return TensorDataset(inputs, inputs.sum(1, keepdim=True))


def line():
    return torch.nn.Linear(3, 1)


class Regression(Task):
    def loss(self, outputs, targets):
        return functional.mse_loss(outputs, targets)

    def score(self, batches):
        return self.loss(*map(torch.cat, zip(*batches, strict=True))).item()


@pytest.fixture
def classification():
    return {
        "dataset": DIGITS,
        "metric": {"name": "auc"},
        "regularizers": dict.fromkeys(REGULARIZERS, 0.2),
        "training": {"augmentation": AUGMENTATION, "balanceClasses": True},
    }


@pytest.fixture
def semi_supervised():
    return {
        "task": "SemiSupervised",
        "dataset": DIGITS | {"labeledSamples": 30},
        "metric": {"name": "loss"},
        "distillation_loss": {"name": "fitnets"},
        "training": {"augmentation": AUGMENTATION},
    }


@pytest.fixture
def segmentation(tmp_path):
    for first, split in enumerate(["train", "val", "test"]):
        fill(tmp_path / "data" / split, [(64, 96) if split == "train" else (48, 48)], first=first)
    store = FolderStore(tmp_path / "store")  # that of `attempt`
    return prepared(store, "data", tmp_path / "data", types=TYPES) | {
        "parameters": PARAMETERS | {"batchSize": 2},
        "training": {"optimizer": {"name": "adam"}, "augmentation": {"flip": True}},
    }


@pytest.fixture
def own_task(monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", sys.modules[__name__])
    return {
        "task": "mine:Regression",
        "dataset": {"factory": "mine:points", "test": 0.1},
        "model": {"factory": "mine:line"},
        "metric": {"name": "error", "goal": "Minimize"},
        "training": {},
    }


@pytest.fixture
def steps_may_not_wait(monkeypatch):
    """Forbid host syncs from an attempt's second epoch on, as the first sets up buffers."""
    train_epoch, started = Loop.train_epoch, []

    def strictly(loop, *args):
        if loop.assignment.training.compilation == "Eager" and any(loop is s for s in started):
            torch.cuda.set_sync_debug_mode("error")
        started.append(loop)
        try:
            return train_epoch(loop, *args)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    monkeypatch.setattr(Loop, "train_epoch", strictly)


@pytest.mark.usefixtures("steps_may_not_wait")
@pytest.mark.parametrize("task", ["classification", "semi_supervised", "segmentation", "own_task"])
def test_a_task_trains_resumes_and_exports(attempt, request, caplog, tmp_path, task):
    fields = {"parameters": PARAMETERS, "device": "cuda"} | request.getfixturevalue(task)
    training = fields.pop("training") | {"epochs": 2, "precision": "Float32"}
    graphed = training | {"compilation": "CudaGraph", "precision": "BFloat16"}
    parent = attempt(training=graphed, **fields).checkpoint
    assert "without a CUDA graph" not in caplog.text

    child, resume = unbroken_and_resumed(
        attempt, 1, student=parent, teacher=parent, training=training, **fields
    )
    first, second = resume().result.epochs
    assert first == child.result.epochs[0]
    assert second.loss == pytest.approx(child.result.epochs[1].loss, rel=0.02)

    on_gpu, on_cpu = (
        attempt(winner=child.checkpoint, **fields | {"device": name}) for name in ("cuda", "cpu")
    )
    assert on_gpu.result.score == pytest.approx(on_cpu.result.score, abs=0.01)
    winner = load(on_gpu.store.path_of(on_gpu.key), factory=line if task == "own_task" else None)
    torch.testing.assert_close(winner.network.state_dict(), child.weights)
    if task == "segmentation":
        image = tmp_path / "data/test/images/2.png"
        expected = winner.segment(image).type_map()
        assert (winner.cuda().segment(image).type_map() == expected).mean() > 0.99


def test_a_winner_on_a_gpu_is_exported_to_onnx(attempt, own_task):
    fields = own_task | {"device": "cuda", "training": {"epochs": 1}}
    trial = attempt(**fields)
    export = attempt(winner=trial.checkpoint, export={"formats": ["onnx"]}, **fields)
    assert trial.weights["weight"].numpy().tobytes() in export.read("model.onnx")
