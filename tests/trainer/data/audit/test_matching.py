"""Edited images are copies, and images that only look alike are not."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from boss_trainer.data.audit import matching
from boss_trainer.data.audit.fingerprints import fingerprints_of
from tests.trainer.data.photographs import as_jpeg, photograph
from tests.trainer.data.preparing import images_of

EDITS = [
    as_jpeg,
    lambda image: image.resize((15, 17)).resize(image.size),
    lambda image: image.crop((2, 0, 23, 22)).resize(image.size),
    lambda image: image.point(lambda level: min(255, 1.25 * level)),
    lambda image: image.point(lambda level: 255 * (level / 255) ** 1.5),
    lambda image: image.convert("L").convert("RGB"),
]


def groups_of(images, labels=None):
    images = np.stack(images)
    return matching.cluster_duplicates(
        fingerprints_of(images.reshape(*images.shape[:3], -1)), labels
    )


def noisy(patterns):
    noise = np.random.default_rng(0).normal(0, 4, np.shape(patterns))
    return (patterns + noise).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(("count", "most_for_an_exact_search"), [(6, 1000), (100, 1000), (400, 0)])
def test_each_picture_is_grouped_with_its_edits_alone(
    monkeypatch, count, most_for_an_exact_search
):
    monkeypatch.setattr(matching, "_MAX_FOR_AN_EXACT_SEARCH", most_for_an_exact_search)
    originals = [*map(photograph, range(count))]
    groups = groups_of(
        [*originals, *(edit(one) for edit, one in zip(EDITS, originals, strict=False))]
    )
    assert groups[count:].tolist() == groups[: len(EDITS)].tolist()
    assert len(set(groups)) == count


def test_many_edits_of_one_picture_are_one_group():
    edits = [second(first(photograph(0))) for first in EDITS[:4] for second in EDITS[:3]]
    groups = groups_of([*edits, *map(photograph, range(150))])
    assert (len(set(groups[:13])), len(set(groups))) == (1, 150)


@pytest.mark.parametrize(("classes", "each"), [(2, 4), (2, 100), (20, 6)])
def test_a_pattern_for_each_class_with_noise_makes_no_copies(classes, each):
    labels = np.arange(classes * each) % classes
    patterns = np.stack([*map(photograph, range(classes))])
    assert len(set(groups_of(noisy(patterns[labels]), labels))) == len(labels)


def test_stripes_that_start_anywhere_are_no_copies():
    waves = 128 + 90 * np.sin((np.arange(16) + np.arange(200)[:, None]) * np.pi / 4)
    assert len(set(groups_of(noisy(waves[:, None].repeat(16, 1))))) == 200


def test_flat_colours_are_copies_only_if_they_are_equal():
    shades = [*range(40), 7]
    assert len(set(groups_of([np.full((9, 9, 3), shade, np.uint8) for shade in shades]))) == 40


def test_one_shape_in_two_colours_is_two_pictures():
    shape = (
        np.asarray(photograph(0).convert("L"))[..., None] * np.eye(3, dtype="u1")[:, None, None]
    )
    assert len(set(groups_of([*shape, *map(photograph, range(1, 30))]))) == 32


def test_digits_do_not_chain_into_large_groups():
    sizes = np.unique_counts(groups_of(load_digits().images)).counts
    assert (sizes.max() < 10, (sizes == 1).sum() > 0.9 * 1797) == (True, True)


def test_drawn_splits_keep_near_copies_together(study, tmp_path):
    originals = [*map(photograph, range(40))]
    images = np.stack([*originals, *map(EDITS[0], originals), *map(EDITS[2], originals)])
    np.savez(uri := tmp_path / "data.npz", train_images=images, train_labels=np.arange(120) % 2)
    data = study.load(uri=uri, validation=24, test=24)
    number_of = {image.tobytes(): place % 40 for place, image in enumerate(images)}
    splits = [images_of(split()) for split in (data.train, data.validation, data.test)]
    assert [len(split) for split in splits] == [72, 24, 24]
    assert [len({number_of[image.tobytes()] for image in split}) for split in splits] == [24, 8, 8]
