"""Copies of an image, and splits that are too small, as a preparation meets them."""

import shutil

import numpy as np
import pytest
from PIL import Image

from boss_trainer.data.builtin.digits import read_digits
from tests.trainer.data.preparing import images_of


def picture(number):
    """Return a picture whose first two pixels hold its number."""
    pixels = np.random.default_rng(number).integers(256, size=(4, 4), dtype=np.uint8)
    pixels[0, :2] = divmod(number, 256)
    return pixels


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def folders(root, **splits):
    """Write class folders, with the even pictures in class a and the odd ones in b."""
    for split, numbers in splits.items():
        for place, number in enumerate(numbers):
            save(root / split / "ab"[number % 2] / f"{place}.png", picture(number))
    return root


def archive(root, **splits):
    arrays = {}
    for split, numbers in splits.items():
        arrays[f"{split}_images"] = np.stack([*map(picture, numbers)])
        arrays[f"{split}_labels"] = np.array(numbers) % 2
    np.savez(path := root / "data.npz", **arrays)
    return path


def numbers_in(split):
    numbers = images_of(split)[:, 0, :2, 0].astype(int) @ [256, 1]
    assert (numbers % 2 == split.labels).all()
    return numbers.tolist()


def warnings_of(data):
    return {warning.reason: warning for warning in data.warnings}


@pytest.mark.parametrize(
    ("lay_out", "example"),
    [
        (folders, "val/b/100.png = train/b/3.png"),
        (archive, "val_images[100] = train_images[3]"),
    ],
)
def test_copies_in_given_splits_are_left_out_counted_and_named(study, tmp_path, lay_out, example):
    splits = {"train": range(20), "val": [*range(100, 200), 3], "test": [*range(30, 40), 4, 100]}
    data = study.load(uri=lay_out(tmp_path, **splits))
    assert sorted(numbers_in(data.train())) == [*range(20)]
    assert sorted(numbers_in(data.validation())) == [*range(100, 200)]
    assert sorted(numbers_in(data.test())) == [*range(30, 40)]
    [warning] = data.warnings
    assert (warning.reason, warning.count, warning.examples[0]) == (
        "CopiesAcrossSplits",
        3,
        example,
    )
    assert warning.message.startswith("1 of the 101 validation images are copies")
    assert "2 of the 12 test images" in warning.message
    assert example.split()[0] not in warning.message


@pytest.mark.parametrize(
    ("name", "as_saved"),
    [
        ("rgb.png", lambda grey: np.dstack([grey] * 3)),
        ("other.bmp", lambda grey: grey),
        ("deep.png", lambda grey: grey.astype(np.uint16) * 257),
    ],
)
def test_a_copy_is_found_however_it_was_saved(study, tmp_path, name, as_saved):
    folders(tmp_path, train=range(10), val=range(10, 20))
    save(tmp_path / "val/a" / name, as_saved(picture(2)))
    warning = warnings_of(study.load(uri=tmp_path))["CopiesAcrossSplits"]
    assert warning.examples == [f"val/a/{name} = train/a/2.png"]


@pytest.mark.parametrize(("folder", "split"), [("test", "test"), ("val", "validation")])
def test_a_split_that_is_a_copy_of_the_training_images_is_refused(study, tmp_path, folder, split):
    shutil.copytree(folders(tmp_path, train=range(20)) / "train", tmp_path / folder)
    assert f"20 of the 20 {split} images are copies or near" in study.complaint(uri=tmp_path)


def test_unlabelled_images_that_are_scored_on_are_not_trained_on(study, tmp_path):
    uri = folders(tmp_path / "data", train=range(10), val=[*range(10, 20), 1])
    more = folders(tmp_path / "more", images=[10, 50])
    data = study.load(uri=uri, unlabeledUri=str(more))
    assert sorted(images_of(data.train())[:, 0, 1, 0]) == [*range(10), 50]
    assert (data.train().labels[-1], len(data.validation().labels)) == (-1, 10)
    assert warnings_of(data)["CopiesAcrossSplits"].examples[-1] == "images/a/0.png"


def test_copies_with_different_labels_are_named(study, tmp_path):
    folders(tmp_path, train=range(10), val=range(100, 200))
    save(tmp_path / "train/b/wrong.png", picture(4))
    [warning] = study.load(uri=tmp_path).warnings
    assert (warning.reason, warning.count) == ("ConflictingLabels", 2)
    assert warning.examples == ["train/a/4.png = train/b/wrong.png"]


def test_drawn_splits_keep_copies_together_and_lose_no_image(study, tmp_path):
    numbers = [*range(200), *range(100), *range(50)]
    data = study.load(uri=archive(tmp_path, train=numbers), validation=110, test=40)
    splits = [numbers_in(split()) for split in (data.train, data.validation, data.test)]
    assert sorted(np.concatenate(splits)) == sorted(numbers)
    assert sum(len(set(split)) for split in splits) == 200
    assert [len(split) for split in splits] == pytest.approx([200, 110, 40], abs=2)
    [warning] = data.warnings
    assert f"has {len(set(splits[1]))} different images" in warning.message


@pytest.mark.parametrize(
    ("numbers", "validation", "test"),
    [
        (range(40), [4, 11, 14, 15, 31, 36], [5, 6, 16, 20, 29, 35]),
        ([*range(30), *range(10)], [11, 14, 15, 2, 27, 2], [5, 16, 20, 29, 5, 24]),
    ],
    ids=["no copies", "copies"],
)
def test_a_seed_gives_the_same_splits_in_every_release(study, tmp_path, numbers, validation, test):
    data = study.load(uri=archive(tmp_path, train=numbers), validation=6, test=6, splitSeed=3)
    assert (numbers_in(data.validation()), numbers_in(data.test())) == (validation, test)


@pytest.mark.parametrize("seed", range(3))
def test_one_picture_that_fills_a_class_leaves_the_others_to_all_splits(study, tmp_path, seed):
    uri = archive(tmp_path, train=[*range(0, 1000, 2), *range(1, 42, 2), *[1] * 99])
    data = study.load(uri=uri, validation=0.2, test=0.2, splitSeed=seed)
    assert data.warnings == ()
    assert len({number for number in numbers_in(data.train()) if number % 2}) > 5


def test_too_few_different_images_to_keep_apart_are_refused(study, tmp_path):
    complaint = study.complaint(uri=archive(tmp_path, train=[0, 1] * 10), validation=4)
    assert "4 of the 4 validation images are copies" in complaint


def test_classes_that_a_split_lacks_or_barely_has_are_named(study, tmp_path):
    uri = archive(tmp_path, train=range(20), val=range(100, 200), test=[30, 32, 34])
    found = warnings_of(study.load(uri=uri))
    assert {reason: (each.count, each.examples) for reason, each in found.items()} == {
        "ClassMissing": (1, ["no 1 in test"]),
        "ClassTooSmall": (1, ["0 has 3 in test"]),
    }


@pytest.mark.parametrize(
    ("fields", "small"),
    [
        ({}, None),
        ({"validation": 99}, "validation"),
        ({"validation": 100}, None),
        ({"selectOn": "Test", "test": 99}, "test"),
    ],
)
def test_the_split_that_scores_the_trials_needs_a_hundred_images(study, fields, small):
    messages = [warning.message for warning in study.load(name="digits", **fields).warnings]
    expected = f"The {small} split, which scores the trials, has 99 images"
    assert [message.split(".")[0] for message in messages] == ([expected] if small else [])


def test_no_two_digits_are_the_same():
    images = np.concatenate([block.images for block in read_digits(None).train.blocks()])
    assert len(np.unique(images, axis=0)) == len(images)
