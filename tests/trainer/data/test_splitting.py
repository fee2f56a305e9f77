import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boss_core.programs.recipe.dataset import Dataset
from boss_trainer.data.splitting import TRAINED, Splitter
from boss_trial.errors import MisconfiguredError


def split(labels, groups=None, **fields):
    return Splitter(Dataset(name="digits", test=0.2, **fields), labels, groups).splits({})


@settings(max_examples=15)
@given(
    sizes=st.lists(st.integers(30, 200), min_size=2, max_size=6),
    validation=st.sampled_from([0.1, 0.25, 10]),
    train_samples=st.sampled_from([None, 20]),
    seed=st.integers(0, 100),
)
def test_splits_are_disjoint_stratified_and_of_the_size_asked_for(
    sizes, validation, train_samples, seed
):
    labels = np.repeat(np.arange(len(sizes)), sizes)

    indices = split(labels, split_seed=seed, validation=validation, train_samples=train_samples)
    everything = np.concatenate([indices["train"], indices["validation"], indices["test"]])
    assert len(set(everything)) == len(everything)
    assert len(indices["validation"]) == (
        10 if validation == 10 else round(validation * len(labels))
    )
    assert len(indices["train"]) == 20 if train_samples else len(everything) == len(labels)
    for part in indices.values():
        expected = np.array(sizes) * len(part) / len(labels)
        assert np.abs(np.bincount(labels[part], minlength=len(sizes)) - expected).max() < 2
    assert np.array_equal(indices["test"], split(labels, split_seed=seed, validation=0.3)["test"])
    assert not np.array_equal(indices["test"], split(labels, split_seed=seed + 1)["test"])


def test_a_share_of_few_images_is_raised_to_one_of_each_class():
    labels = np.arange(83) % 10
    indices = Splitter(Dataset(name="digits"), labels).splits({})
    assert sorted(labels[indices["validation"]]) == [*range(10)]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"validation": 5000}, "dataset.validation cannot take 5000 of 1797"),
        ({"test": 3}, "dataset.test cannot take 3"),
        ({"train_samples": 1700}, "dataset.trainSamples cannot take 1700 of 1617"),
        ({"select_on": "Test"}, "Set dataset.test"),
    ],
)
def test_a_split_that_cannot_be_made_names_its_field(study, fields, message):
    with pytest.raises(MisconfiguredError, match=message):
        study.load(name="digits", **fields)


@settings(max_examples=15)
@given(seed=st.integers(0, 1000), train_samples=st.sampled_from([None, 200]))
def test_groups_stay_whole_and_the_splits_close_to_stratified(seed, train_samples):
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(300), random.integers(1, 6, size=300))
    labels = random.choice(3, 300, p=[0.7, 0.2, 0.1])[groups]
    labels[::10] = 0  # groups of more than one class
    indices = split(labels, groups, split_seed=seed, train_samples=train_samples)
    sides = [set(groups[part]) for part in indices.values()]
    assert sum(map(len, sides)) == len(set.union(*sides))
    for part, side in zip(indices.values(), sides, strict=True):
        assert len(part) == np.isin(groups, list(side)).sum()
    shares = {"validation": 0.1, "test": 0.2, "train": 200 / len(labels) if train_samples else 0.7}
    for name, share in shares.items():
        counts = np.bincount(labels[indices[name]], minlength=3)
        assert np.abs(counts - share * np.bincount(labels)).max() < 8


def test_a_class_with_a_single_group_cannot_be_on_both_sides():
    labels, groups = np.repeat([0, 1], 50), np.minimum(np.arange(100), 50)
    with pytest.raises(MisconfiguredError, match="too few groups of 1"):
        split(labels, groups)


def test_items_without_labels_are_split_too():
    parts = split(np.zeros(100, np.int64)).values()
    assert [len(part) for part in parts] == [70, 10, 20]
    assert sorted(np.concatenate([*parts])) == list(range(100))


@pytest.mark.parametrize(
    ("count", "given", "fields", "tested"),
    [
        (200, {}, {}, 20),
        (199, {}, {}, 0),
        (200, {}, {"test": 0}, 0),
        (200, {}, {"test": 30}, 30),
        (200, {}, {"train_samples": 170}, 0),
        (200, {"test": range(7)}, {}, 7),
        (200, {"validation": range(7)}, {}, 20),
    ],
)
def test_a_test_split_is_drawn_unasked_where_the_data_allows_it(count, given, fields, tested):
    dataset = Dataset(uri="images", **fields).with_default_test(0.1)
    splits = Splitter(dataset, np.arange(count) % 2).splits(given)
    assert ("test" in splits, len(splits.get("test", []))) == (tested > 0, tested)


@pytest.mark.parametrize("wanted", [12, 42])
def test_a_group_that_was_trained_on_is_never_held_out(wanted):
    items = np.arange(120)
    groups, seen = items // 3, TRAINED * ((items < 90) & (items % 3 == 0))
    dataset = Dataset(uri="a", validation=wanted, test=12)
    indices = Splitter(dataset, groups % 2, groups, seen=seen).splits({})
    held_out = np.concatenate([indices["validation"], indices["test"]])
    assert (len(held_out), held_out.min() >= 90) == (min(30, wanted + 12), True)
