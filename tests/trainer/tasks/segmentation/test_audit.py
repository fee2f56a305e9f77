"""Copies among images with masks."""

import shutil

import numpy as np
import pytest

from boss_core.contract.earlier_study import Predecessor
from boss_core.programs.recipe.assignments import Train
from boss_trainer.data.prepare.history import Predecessors
from boss_trainer.tasks.segmentation.data.prepared import open_masked
from boss_trial.errors import MisconfiguredError
from tests.trainer.tasks.segmentation.slides import TYPES, discs, fill, save, slide

SIZE = (48, 48)


@pytest.fixture
def load(prepare, store):
    def opened(uri, **dataset):
        assignment = Train(**prepare(uri, **dataset), trial=0, seed=0, parameters={})
        return open_masked(assignment, store, lambda: None)

    return opened


def copy(source, target, number, name):
    for folder in ("images", "masks"):
        shutil.copy(source / folder / f"{number}.png", target / folder / f"{name}.png")


def test_a_drawn_split_keeps_copies_together_with_their_masks(load, tmp_path):
    folder = fill(tmp_path / "data", [SIZE] * 20)
    for number in range(20):
        copy(folder, folder, number, f"again-{number}")
    data = load(folder, validation=10)
    masks = {slide(n)[0].tobytes(): slide(n)[1] for n in range(20)}
    sides = []
    for split in (data.train(), data.validation()):
        sides.append([split.pixels(image).tobytes() for image in range(len(split.sizes))])
        assert all((split.nuclei(i).instances == masks[p]).all() for i, p in enumerate(sides[-1]))
    assert [(len(side), len(set(side))) for side in sides] == [(30, 15), (10, 5)]
    assert [(each.reason, each.count) for each in data.warnings] == [("SmallValidation", 5)]


def test_copies_in_given_splits_and_masks_that_disagree_are_named(load, tmp_path):
    train, val = fill(tmp_path / "data/train", [SIZE] * 3), fill(tmp_path / "data/val", [SIZE], 3)
    copy(train, val, 1, "again")
    save(val / "masks/again.png", slide(2)[1].astype("u2"))
    data = load(train.parent)
    assert data.validation().pixels(0).tobytes() == slide(3)[0].tobytes()
    found = {each.reason: (each.count, each.examples) for each in data.warnings}
    assert found == {
        "CopiesAcrossSplits": (1, ["val/images/again.png = train/images/1.png"]),
        "ConflictingLabels": (2, ["train/images/1.png = val/images/again.png"]),
        "SmallValidation": (1, None),
    }


@pytest.mark.parametrize("has_fingerprints", [True, False])
def test_a_continued_study_is_not_scored_on_what_was_trained_on(
    prepare, load, store, tmp_path, has_fingerprints
):
    fill(tmp_path / "old/train", [SIZE] * 4)
    fill(tmp_path / "old/val", [SIZE], first=4)
    earlier = Predecessor("old", store, None, prepare(tmp_path / "old")["data"]).copied_to(store)
    if not has_fingerprints:
        earlier = earlier.replace(fingerprints=None)
    fill(tmp_path / "new/train", [SIZE] * 2, first=8)
    fill(tmp_path / "new/val", [SIZE] * 3, first=3)
    data = load(tmp_path / "new", predecessors=Predecessors(store, earlier, None))
    assert (len(data.validation().sizes), data.warnings[0].examples) == (2, ["val/images/3.png"])


def test_a_type_with_few_nuclei_in_a_split_is_named(load, tmp_path):
    fill(tmp_path / "data/train", [SIZE] * 3)
    fill(tmp_path / "data/val", [SIZE] * 2, first=3)
    warning = load(tmp_path / "data", types=TYPES).warnings[0]
    assert (warning.reason, warning.examples) == ("ClassTooSmall", ["dim has 3 in validation"])


def test_a_copy_of_the_training_folder_is_refused(load, tmp_path):
    shutil.copytree(fill(tmp_path / "data/train", [SIZE] * 3), tmp_path / "data/val")
    with pytest.raises(MisconfiguredError, match="3 of the 3 validation images are copies"):
        load(tmp_path / "data")


@pytest.mark.parametrize(("renumbered", "conflicts"), [([0, 2, 1], False), ([0, 1, 1], True)])
def test_masks_agree_if_their_outlines_do(load, tmp_path, renumbered, conflicts):
    folder, touching = fill(tmp_path / "data/train", [SIZE]), discs(SIZE, (20, 20, 9), (20, 30, 9))
    fill(tmp_path / "data/val", [SIZE], first=1)
    copy(folder, folder, 0, "again")
    save(folder / "masks/0.png", touching.astype("u2"))
    save(folder / "masks/again.png", np.array(renumbered, "u2")[touching])
    reasons = [warning.reason for warning in load(folder.parent).warnings]
    assert ("ConflictingLabels" in reasons) == conflicts


@pytest.mark.parametrize("seed", [0, 1, 2, 3])
def test_moving_copies_leaves_no_split_without_nuclei(load, tmp_path, seed):
    folder = fill(tmp_path / "data", [SIZE] * 16)
    for number in range(4):
        copy(folder, folder, number, f"again-{number}")
    for number in range(4, 16):
        save(folder / f"masks/{number}.png", np.zeros(SIZE, "u2"))
    split = load(folder, validation=6, splitSeed=seed).validation()
    assert any(split.nuclei(image).count for image in range(len(split.sizes)))
