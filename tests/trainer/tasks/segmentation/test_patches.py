"""Random patches for training, and tiles for whole images."""

import numpy as np
import pytest
import torch

from boss_core.programs.recipe.assignments import Train
from boss_core.tasks.segmentation import Patch
from boss_trainer.tasks.segmentation.feed import open_patches
from boss_trainer.tasks.segmentation.models.heads import HOVER, NUCLEUS, TYPE
from boss_trainer.tasks.segmentation.targets import hover_maps
from boss_trainer.tasks.segmentation.tiling import maps_of
from tests.trainer.tasks.segmentation.slides import TYPES, fill, slide


@pytest.fixture
def open_feeds(prepare, store, tmp_path):
    def run(sizes, flip=False, **patch):
        fill(tmp_path / "data/train", sizes)
        fill(tmp_path / "data/val", sizes, first=len(sizes))
        fields = prepare(tmp_path / "data", types=TYPES) | {
            "model": {"factory": "acme:net", "patch": patch},
            "training": {"augmentation": {"flip": flip}},
        }
        assignment = Train(**fields, trial=0, seed=0, parameters={})
        torch.manual_seed(0)
        return open_patches(assignment, store, torch.device("cpu"), lambda: None)

    return run


def drawn(feeds, count):
    """Patches of the first image, in its own shades, and their targets."""
    [(inputs, targets)] = feeds.train().batches([torch.zeros(count, dtype=torch.int64)])
    [mean], [std] = feeds.preprocessing.mean, feeds.preprocessing.std
    return ((inputs[:, 0] * std + mean) * 255).round(), targets


@pytest.mark.parametrize(("size", "margin"), [(32, 0), (64, 0), (40, 8)])
def test_targets_follow_the_image_through_crop_mirror_and_turn(open_feeds, size, margin):
    pixels, targets = drawn(open_feeds([(48, 56)], flip=True, size=size, margin=margin), 16)
    kept = ..., slice(margin, size - margin), slice(margin, size - margin)
    is_nucleus = pixels > 100  # no two discs touch
    assert (targets[NUCLEUS].argmax(1) == is_nucleus[kept]).all()
    assert (targets[TYPE].argmax(1) == (2 * is_nucleus - 1 * (pixels > 200))[kept]).all()
    offsets = np.stack([hover_maps(one.int().numpy()) for one in is_nucleus])
    assert (targets[HOVER].numpy() == offsets[kept]).all()


@pytest.mark.parametrize(("flip", "symmetries"), [(False, 1), (True, 8)])
def test_flip_gives_all_eight_symmetries(open_feeds, flip, symmetries):
    pixels, _ = drawn(open_feeds([(48, 48)], flip=flip, size=48), 64)
    assert len(pixels.unique(dim=0)) == symmetries
    assert any((one.numpy() == slide(0)[0]).all() for one in pixels)


def test_an_epoch_has_as_many_patches_as_their_maps_need_to_cover_each_image(open_feeds):
    assert len(open_feeds([(48, 48), (49, 96)], size=40, margin=8).train()) == 2 * 2 + 3 * 4


@pytest.mark.parametrize("size", [(16, 20), (32, 32), (75, 101)])
@pytest.mark.parametrize("margin", [0, 7])
def test_tiles_add_up_to_what_the_whole_image_would_give(size, margin):
    torch.manual_seed(0)
    layer, image, batches = torch.nn.Conv2d(3, 2, 2 * margin + 1), torch.randn(3, *size), []

    def network(patches):
        batches.append(patches.shape)
        return {HOVER: layer(patches)}

    mirrored = np.pad(image, [(0, 0), (margin, margin), (margin, margin)], "symmetric")
    tiled = maps_of(network, image, Patch(size=32, margin=margin), batch_size=3)
    torch.testing.assert_close(tiled[HOVER], layer(torch.from_numpy(mirrored)))
    assert all(shape[0] <= 3 and shape[1:] == (3, 32, 32) for shape in batches)
