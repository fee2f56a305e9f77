import itertools
from dataclasses import dataclass

import numpy as np
import pytest
import safetensors.torch
import torch

from boss_core.contract import Artifact, Checkpoint, Result
from boss_core.programs.recipe.assignments import Export, Prepare, Train
from boss_core.programs.recipe.dataset import Dataset
from boss_core.programs.recipe.probing import Probe
from boss_core.store import FolderStore
from boss_trainer.data.prepare.labeled import prepare
from boss_trainer.jobs.attempt import run_attempt
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace

PARAMETERS = {"learningRate": 0.05, "momentum": 0.8, "weightDecay": 1e-4, "batchSize": 64}


@dataclass
class Finished:
    result: Result
    store: FolderStore
    key: str

    def read(self, name):
        return self.store.read(f"{self.key}/{name}", limit=2**30)

    @property
    def weights(self):
        return safetensors.torch.load(self.read("model.safetensors"))

    @property
    def checkpoint(self):
        key = f"{self.key}/model.safetensors"
        return Checkpoint(trial=0, score=self.result.score, key=key, digest=self.result.weights)


@pytest.fixture
def prepared_digits(tmp_path):
    """Fields for `attempt`. A new process reads these without the slow import of scikit-learn."""
    from sklearn.datasets import load_digits

    digits, path = load_digits(), tmp_path / "digits.npz"
    np.savez(path, train_images=digits.images.astype(np.uint8) * 15, train_labels=digits.target)
    dataset = Dataset(uri=str(path), trainSamples=400, validation=40)
    digest = prepare(dataset, FolderStore(tmp_path / "store/data").write, lambda: None)
    return {"dataset": dataset, "data": Artifact(key="data/data.json", digest=digest)}


@pytest.fixture
def attempt(tmp_path, request):
    """Runs an assignment in this process: by default, two epochs on 130 digits."""
    store, numbers = FolderStore(tmp_path / "store"), itertools.count()
    # Tests on a GPU compare scores between devices, which takes a network that has learnt.
    digits = 400 if request.node.get_closest_marker("gpu") else 130

    def run(parameters=None, device="cpu", resumes=None, snapshots=None, **fields):
        defaults = {
            "dataset": {"name": "digits", "trainSamples": digits, "test": 0.2},
            "model": {"name": "convnet"},
            "training": {"epochs": 2},
            "trial": 0,
            "seed": 0,
        }
        kinds = {"winner": Export, "prepare": Prepare, "probe": Probe}
        tagged = next((kind for tag, kind in kinds.items() if tag in fields), Train)
        assignment = tagged(**defaults | fields, parameters=PARAMETERS | (parameters or {}))
        key = f"attempt-{next(numbers)}"
        store.write(f"{key}/assignment.json", assignment.to_bytes())
        run_attempt(
            Workspace(store, key, resumes), snapshots or Snapshots(300), torch.device(device)
        )
        result = Result.model_validate_json(store.read(f"{key}/result.json", limit=2**20))
        return Finished(result, store, key)

    return run
