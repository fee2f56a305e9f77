"""Label noise, hidden labels and a folder of unlabelled images."""

import shutil

import numpy as np
import pytest
from PIL import Image

from boss_core.programs.recipe.dataset import Dataset
from boss_trainer.data import changes, labels
from tests.trainer.data.preparing import fill, images_of

CIFAR10 = [
    "airplane",
    "automobile",
    "bird",
    "cat",
    "deer",
    "dog",
    "frog",
    "horse",
    "ship",
    "truck",
]


def confusions(classes, each, **noise):
    clean = np.arange(len(classes)).repeat(each)
    noisy = labels.training_labels(clean, Dataset(name="digits", label_noise=noise), classes)
    counts = np.zeros((len(classes),) * 2, int)
    np.add.at(counts, (clean, noisy), 1)
    return counts


def flips(classes, **noise):
    counts = confusions(classes, 10, type="Asymmetric", rate=0.4, **noise)
    np.fill_diagonal(counts, 0)
    assert {*counts.flat} == {0, 4}
    return {classes[a]: classes[b] for a, b in np.argwhere(counts)}


def test_symmetric_noise_draws_from_all_classes_the_true_one_included():
    shares = confusions(list("abcd"), 10_000, rate=0.4) / 10_000
    assert shares == pytest.approx(0.6 * np.eye(4) + 0.1, abs=0.01)


def test_asymmetric_noise_on_cifar10_flips_five_classes_and_none_back():
    usual = {
        "truck": "automobile",
        "bird": "airplane",
        "deer": "horse",
        "cat": "dog",
        "dog": "cat",
    }
    assert flips(CIFAR10) == usual


def test_asymmetric_noise_on_cifar100_circles_within_superclasses():
    found = flips(sorted(labels._CIFAR100_SUPERCLASSES.split()))
    assert len(found) == 100
    assert (found["beaver"], found["whale"]) == ("dolphin", "beaver")


def test_asymmetric_noise_elsewhere_goes_to_the_next_class_or_where_it_is_told():
    assert flips(list("abc")) == {"a": "b", "b": "c", "c": "a"}
    assert flips(list("abc"), flips={"c": "b"}) == {"c": "b"}


def test_noise_is_on_training_labels_only_and_follows_the_split_seed_alone(study):
    clean = study.load(name="digits", test=0.2)
    assignment = study.prepare(name="digits", test=0.2, label_noise={"rate": 0.4})
    one, other = (study.open(assignment.replace(trial=n, seed=n)) for n in (1, 2))
    assert np.array_equal(one.train().labels, other.train().labels)
    assert (one.train().labels != clean.train().labels).mean() == pytest.approx(0.36, abs=0.02)
    assert np.array_equal(one.validation().labels, clean.validation().labels)
    assert np.array_equal(one.test().labels, clean.test().labels)


def test_labeled_samples_keep_every_class_in_proportion():
    clean = np.repeat([0, 1, 2], [600, 399, 1])
    kept = labels.training_labels(clean, Dataset(name="digits", labeled_samples=51), list("abc"))
    assert np.bincount(kept + 1).tolist() == [949, 30, 20, 1]
    assert np.array_equal(kept[kept >= 0], clean[kept >= 0])


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"labeled_samples": 8}, "must be from 2, one for each class, to 7"),
        (
            {"label_noise": {"type": "Asymmetric", "rate": 0.2, "flips": {"Cat": "dog"}}},
            "names Cat. The data's classes are cat, dog",
        ),
    ],
)
def test_labels_that_cannot_be_made_are_refused_before_any_trial(
    study, tmp_path, fields, complaint
):
    fill(tmp_path / "pets")
    assert complaint in study.complaint(uri=tmp_path / "pets", validation=2, **fields)


@pytest.fixture
def with_strays(tmp_path):
    fill(tmp_path / "pets")
    (tmp_path / "strays/deep").mkdir(parents=True)
    for name, size in [("a.PNG", (6, 4)), ("deep/b.png", (30, 9))]:
        Image.new("L", size, 99).save(tmp_path / "strays" / name)
    (tmp_path / "strays/.DS_Store").write_text("junk")
    return {"uri": tmp_path / "pets", "validation": 2, "unlabeled_uri": str(tmp_path / "strays")}


@pytest.mark.parametrize("packed", [False, True])
def test_unlabelled_images_end_the_training_split_at_its_size(study, with_strays, packed):
    if packed:
        folder = with_strays["unlabeled_uri"]
        with_strays["unlabeled_uri"] = shutil.make_archive(folder, "zip", folder)
    data = study.load(**with_strays)
    assert data.train().labels.tolist() == [0] * 4 + [1] * 4 + [-1] * 2
    assert np.array_equal(images_of(data.train())[8:], np.full((2, 4, 6, 1), 99))
    assert data.validation().labels.tolist() == [0, 1]


def test_unlabelled_images_are_checked_and_watched_like_the_others(study, with_strays, tmp_path):
    assignment = study.prepare(**with_strays)
    assert changes(assignment, study.store) is None
    (tmp_path / "strays/c.png").write_text("not an image")
    assert "1 added (c.png)" in changes(assignment, study.store)
    assert "Unreadable images (1): c.png" in study.complaint(**with_strays)
    assert "has no images" in study.complaint(
        **with_strays | {"unlabeled_uri": str(tmp_path / "no")}
    )
