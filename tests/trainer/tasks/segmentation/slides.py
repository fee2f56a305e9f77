"""Images of discs with their masks, in the folders that users have."""

import numpy as np
import torch
from PIL import Image
from scipy.io import savemat

from boss_core.contract import Artifact
from boss_core.programs.recipe.dataset import Dataset
from boss_trainer.tasks.segmentation.data.preparation import prepare_masked
from boss_trainer.tasks.segmentation.models.heads import HOVER, NUCLEUS, TYPE
from boss_trainer.tasks.segmentation.targets import hover_maps

TYPES = {"bright": [2, 3], "dim": [1]}
SHADES = np.array([20, 130, 240, 240], np.uint8)  # by type label
CLASS_OF_LABEL = np.array([0, 2, 1, 1])


def discs(size, *circles):
    """Numbered in order. Where two overlap, a pixel goes to the nearer."""
    rows, columns = np.indices(size)
    reach = np.array([np.hypot(rows - y, columns - x) / radius for y, x, radius in circles])
    return np.where(reach.min(0) <= 1, reach.argmin(0) + 1, 0)


def slide(seed, size=(48, 48), kinds=3):
    """Grey pixels, instance labels and type labels. There is a disc in each cell of 24 pixels."""
    random = np.random.default_rng(seed)
    cells = [(y, x) for y in range(12, size[0] - 8, 24) for x in range(12, size[1] - 8, 24)]
    labels = discs(
        size, *((*(c + random.integers(-2, 3, 2)), random.uniform(6, 9)) for c in cells)
    )
    types = np.array([0, *(1 + (seed + np.arange(len(cells))) % kinds)])[labels]
    return (
        SHADES[types.clip(max=3)] + random.integers(10, size=size, dtype=np.uint8),
        labels,
        types,
    )


def perfect_maps(nuclei, classes=0):
    maps = {NUCLEUS: np.eye(2)[np.sign(nuclei.instances)].transpose(2, 0, 1)}
    maps[HOVER] = hover_maps(nuclei.instances)
    if classes:
        maps[TYPE] = np.eye(classes)[nuclei.type_map()].transpose(2, 0, 1)
    return {name: torch.tensor(one).float() for name, one in maps.items()}


def save(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(values).save(path)


def fill(folder, sizes, first=0):
    for number, size in enumerate(sizes, first):
        pixels, labels, types = slide(number, size)
        save(folder / f"images/{number}.png", pixels)
        save(folder / f"masks/{number}.png", 300 * labels.astype(np.uint16))
        save(folder / f"types/{number}.png", types.astype(np.uint8))
    return folder


def fill_like_consep(folder, sizes, first=0, kinds=3):
    (folder / "Labels").mkdir(parents=True)
    for number, size in enumerate(sizes, first):
        pixels, labels, types = slide(number, size, kinds)
        save(folder / f"Images/{number}.png", pixels)
        save(folder / f"Overlay/{number}.png", pixels)
        maps = {"inst_map": labels.astype(float), "type_map": types.astype(float)}
        savemat(folder / f"Labels/{number}.mat", maps, do_compression=True)


def prepared(store, key, uri, predecessors=None, **fields):
    """Prepares the data, and returns the fields of an assignment that trains on it."""
    dataset = Dataset(uri=str(uri), **fields)
    digest = prepare_masked(dataset, store.within(key).write, lambda: None, predecessors)
    return {
        "task": "InstanceSegmentation",
        "dataset": dataset,
        "data": Artifact(key=f"{key}/data.json", digest=digest),
        "model": {"name": "hovernet-small", "patch": {"size": 32}},
        "metric": {"name": "pq"},
    }
