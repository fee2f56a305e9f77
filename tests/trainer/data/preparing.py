"""Prepares data and opens it, as a study's first Job and its trials do."""

import itertools

import numpy as np
import pytest
from PIL import Image

from boss_core.contract import Artifact
from boss_core.programs.recipe.assignments import Train
from boss_core.programs.recipe.dataset import Dataset
from boss_core.store import FolderStore
from boss_trainer.data import open_data
from boss_trainer.data.prepare.labeled import prepare
from boss_trial.errors import MisconfiguredError

SHADES = {"cat": 40, "dog": 200}
_SPECKLES = np.random.default_rng(0)


class Study:
    def __init__(self, store):
        self.store = store
        self._numbers = itertools.count()

    def prepare(self, **fields):
        dataset = Dataset(**fields | ({"uri": str(fields["uri"])} if "uri" in fields else {}))
        self.folder, data = self.store.within(key := f"attempt-{next(self._numbers)}"), None
        if dataset.has_files_to_decode:
            digest = prepare(dataset, self.folder.write, lambda: None)
            data = Artifact(key=f"{key}/data.json", digest=digest)
        return Train(
            dataset=dataset, model={"name": "convnet"}, trial=0, seed=0, parameters={}, data=data
        )

    def open(self, assignment):
        return open_data(assignment, self.store, lambda: None)

    def load(self, **fields):
        return self.open(self.prepare(**fields))

    def complaint(self, **fields):
        with pytest.raises(MisconfiguredError) as raised:
            self.prepare(**fields)
        assert self.folder.keys() == []
        assert "\n" not in str(raised.value)
        return str(raised.value)


def upload(folder, store):
    for key in (local := FolderStore(folder)).entries():
        store.write(key, local.read(key, limit=2**30))


def images_of(split):
    return np.concatenate(list(split.chunks()))


def fill(folder, count=5):
    for name, shade in SHADES.items():
        (folder / name).mkdir(parents=True)
        for number in range(count):
            Image.fromarray(speckled(shade)).convert("RGB").save(folder / name / f"{number}.png")


def speckled(shade):
    """Another picture each time, with that mean."""
    offsets = _SPECKLES.integers(-1, 2, 12)
    return (shade + np.stack([offsets, -offsets], axis=1)).reshape(4, 6).astype(np.uint8)


def assert_labels_match(data, split, count):
    images = images_of(split)
    assert images.shape == (count, 4, 6, 1)
    assert images.mean((1, 2, 3)).tolist() == [SHADES[data.classes[n]] for n in split.labels]
