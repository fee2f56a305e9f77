import math
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from PIL import ExifTags, Image

from boss_core.programs.recipe.dataset import Dataset
from boss_core.programs.recipe.model_card import ModelCard
from boss_core.store import FolderStore
from boss_trainer.data.prepare.labeled import prepare
from boss_trainer.exported import load
from boss_trainer.tasks.predictor import Request
from boss_trainer.tasks.registry import definition_of


def write_images_of_every_kind(folder, random):
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    for label in ("dark", "light"):
        (place := folder / label).mkdir(parents=True)
        for number in range(3):
            pixels = random.integers(128, size=(*random.integers(10, 30, size=2), 4))
            pixels[:5] += 127 * (label == "light")
            image = Image.fromarray(pixels.astype(np.uint8))
            image.save(place / f"alpha-{number}.png")
            image.convert("RGB").save(place / f"turned-{number}.JPG", exif=turned)
            image.convert("L").save(place / f"grey-{number}.bmp")
            image.convert("RGB").convert("P").save(place / f"palette-{number}.gif")
            Image.fromarray(257 * pixels[..., 0].astype(np.uint16)).save(place / f"{number}.tif")


def test_predictions_for_the_test_files_give_the_reported_test_score(attempt, tmp_path):
    random, images = np.random.default_rng(0), tmp_path / "images"
    for split in ("train", "val", "test"):
        write_images_of_every_kind(images / split, random)
    dataset = Dataset(uri=str(images), imageSize={"height": 12, "width": 16})
    digest = prepare(dataset, FolderStore(tmp_path / "store/data").write, lambda: None)
    fields = {
        "dataset": dataset,
        "data": {"key": "data/data.json", "digest": digest},
        "metric": {"name": "loss"},  # unlike the accuracy, it moves with every pixel
        "parameters": {"learningRate": 1e-3, "batchSize": 8},
    }
    export = attempt(winner=attempt(**fields).checkpoint, **fields)
    folder = export.store.path_of(export.key)
    card = ModelCard.model_validate_json(export.read("model.json"))

    predictor = definition_of(card.task).predictor(Request(folder, card, out=None, force=False))
    rows = [*predictor.rows(load(folder), sorted(images.glob("test/*/*")), images)]

    assert len(rows) == 30
    truths = (p if name == Path(file).parent.name else 1 - p for file, name, p in rows)
    assert fmean(-math.log(p) for p in truths) == pytest.approx(export.result.score, abs=1e-5)
