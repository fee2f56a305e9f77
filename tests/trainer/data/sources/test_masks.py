"""Segmentation masks among a classifier's images are not trained on."""

import numpy as np
import pytest
from PIL import Image

from boss_core.programs.recipe.dataset import Index
from boss_trainer.data.sources.files import Origin
from boss_trainer.data.sources.folders import read_folders
from boss_trainer.data.sources.index import read_index

RANDOM = np.random.default_rng(0)


def photograph():
    return RANDOM.integers(30, 220, (32, 32, 3), np.uint8)


def mask():
    pixels = np.zeros((32, 32), np.uint8)
    pixels[RANDOM.integers(12) : 20, 8:24] = 255
    return pixels


def draw(root, pictures):
    for number in range(6):
        for name, picture in pictures.items():
            file = root / name.format(c="ab"[number % 2], n=number)
            file.parent.mkdir(exist_ok=True)
            Image.fromarray(picture()).save(file, quality=95)
    return Origin(str(root))


def names_in(source):
    return sorted(block.name for block in source.train.blocks())


@pytest.mark.parametrize(
    ("photographs", "masks"),
    [
        ("{c}/{n}.jpg", "{c}/{n}.png"),
        ("{c}/{n}.png", "{c}/{n}.jpg"),
        ("{c}/cyst ({n}).png", "{c}/cyst ({n})_mask_1.png"),
        ("{c}/ISIC_{n}.jpg", "{c}/ISIC_{n}_Segmentation.png"),
        ("{c}/img_{n}.png", "{c}/mask_{n}.png"),
        ("{c}/{n}_sat.jpg", "{c}/{n}_mask.png"),
        ("{c}/{n}.jpg", "{c}/{n}_gtFine_labelIds.png"),
        ("{c}/{n}.tif", "{c}/{n}_manual1.gif"),
        ("{c}/{n}.png", "masks/{n}.png"),
        ("{c}/{n}.png", "{c}_gt/{n}.png"),
    ],
)
def test_masks_are_left_out_and_counted(tmp_path, photographs, masks):
    source = read_folders(draw(tmp_path, {photographs: photograph, masks: mask}), None)
    assert names_in(source) == sorted(photographs.format(c="ab"[n % 2], n=n) for n in range(6))
    assert source.classes == ["a", "b"]
    assert [(warning.reason, warning.count) for warning in source.warnings] == [
        ("ImagesLeftOut", 6)
    ]


def test_masks_that_an_index_lists_beside_their_photographs_are_left_out(tmp_path):
    keys = draw(tmp_path, {"{c}/{n}.jpg": photograph, "{c}/{n}.png": mask}).sizes
    (tmp_path / "all.csv").write_text("file,label\n" + "".join(f"{k},{k[0]}\n" for k in keys))
    source = read_index(Origin(str(tmp_path)), Index(path="all.csv"), None)
    assert names_in(source) == [key for key in keys if key.endswith(".jpg")]


@pytest.mark.parametrize(
    "pictures",
    [
        {"{c}/{n}.jpg": photograph, "{c}/{n}.png": photograph},
        {"{c}/{n}.png": photograph, "{c}/{n}_left.png": photograph},
        {"{c}/{n}.png": mask, "{c}/{n}.bmp": mask},
        {"mask/{n}_mask.png": photograph, "face/{n}.png": photograph},
        {"with_mask/{n}.png": mask, "face/{n}.png": photograph},
        {"{c}/label_{n}.png": mask, "{c}/box_{n}.png": mask},
    ],
    ids=["two formats", "two views", "drawings", "faces with masks", "drawn faces", "labels"],
)
def test_images_that_are_only_named_like_masks_are_kept(tmp_path, pictures):
    source = read_folders(draw(tmp_path, pictures), None)
    assert (len(source.train.labels), source.warnings) == (12, ())
