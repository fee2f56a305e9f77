"""Which items of a factory's data give the scores, and in what form."""

import sys

import numpy as np
import pytest
import torch
from PIL import Image
from torch.utils.data import ConcatDataset, Dataset, TensorDataset, random_split
from torchvision import transforms as v1
from torchvision.transforms import v2

from boss_core.contract.earlier_study import SPLITS_KEY, SplitSettings
from boss_core.programs.recipe.assignments import Train
from boss_core.store import FolderStore
from boss_trainer.feeds.datasets import open_datasets
from boss_trainer.feeds.random_transforms import without_augmentation
from boss_trial.errors import MisconfiguredError

PATCHES = np.random.default_rng(0).integers(0, 220, (300, 4, 4, 3), np.uint8)
IMAGES = [Image.fromarray(each).resize((16, 16), Image.Resampling.BICUBIC) for each in PATCHES]
PLAIN = v1.ToTensor()
JITTERED = v1.Compose([v1.ColorJitter(0.9), PLAIN])
NOISY = v1.Compose([PLAIN, v1.Lambda(lambda image: image + torch.rand(1))])


class Photographs(Dataset):
    def __init__(self, transform, images=IMAGES):
        self.transform, self.images = transform, images
        self.targets = [place % 2 for place in range(len(images))]

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        return self.transform(self.images[index]), self.targets[index]


@pytest.fixture
def store(tmp_path):
    (store := FolderStore(tmp_path)).write(SPLITS_KEY, SplitSettings().to_bytes())
    return store


@pytest.fixture
def feeds_of(store, monkeypatch):
    def feeds_of(made, *, has_classes=True, **fields):
        factory = made if callable(made) else lambda: made
        monkeypatch.setattr(sys.modules[__name__], "factory", factory, raising=False)
        dataset = {"factory": f"{__name__}:factory", "default_test": 0.1} | fields
        work = Train(dataset=dataset, model={"name": "convnet"}, trial=0, seed=0, parameters={})
        cpu = torch.device("cpu")
        return open_datasets(work, store, cpu, lambda: None, has_classes=has_classes)

    return feeds_of


def inputs_of(feed):
    [(inputs, _)] = feed.batches([torch.arange(len(feed))])
    return inputs


def are_as_taken(feed):
    known = {PLAIN(image).numpy().tobytes() for image in IMAGES}
    return all(image.numpy().tobytes() in known for image in inputs_of(feed))


def split_at_random(dataset):
    return dict(zip(("train", "validation"), random_split(dataset, [250, 50]), strict=True))


@pytest.mark.parametrize("split", [lambda whole: whole, split_at_random])
def test_only_the_training_items_are_augmented(feeds_of, split):
    feeds = feeds_of(split(Photographs(JITTERED)))
    scored = [are_as_taken(feed()) for feed in (feeds.train, feeds.validation, feeds.test)]
    assert scored == [False, True, True]


NORMALISE = v1.Normalize([0.5] * 3, [0.2] * 3)
AS_FLOATS = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]


@pytest.mark.parametrize(
    ("steps", "left"),
    [
        ([v1.RandomCrop(16, padding=4), v1.RandomHorizontalFlip(0.01), PLAIN], [PLAIN]),
        ([v1.RandomResizedCrop(8), v1.RandAugment(), PLAIN], [v1.Resize(8), PLAIN]),
        ([PLAIN, NORMALISE, v1.RandomErasing()], [PLAIN, NORMALISE]),
        ([v2.RandomCrop(12), v2.RandomRotation(9), *AS_FLOATS], [v1.CenterCrop(12), *AS_FLOATS]),
        ([v1.RandomVerticalFlip(1), JITTERED], [v1.RandomVerticalFlip(1), PLAIN]),
    ],
)
def test_the_random_steps_go_and_the_preprocessing_stays(steps, left):
    plain = without_augmentation(ConcatDataset([Photographs(v1.Compose(steps))]))
    assert plain[3][0].equal(v1.Compose(left)(IMAGES[3]))


@pytest.mark.parametrize(
    ("made", "has_classes"),
    [
        (Photographs(NOISY), True),
        (split_at_random(Photographs(NOISY)), True),
        (Photographs(JITTERED), False),
        (split_at_random(Photographs(JITTERED)), False),
    ],
)
def test_randomness_that_cannot_safely_be_taken_out_is_refused(feeds_of, made, has_classes):
    with pytest.raises(MisconfiguredError, match=r"differs each time .* Return a dict of train"):
        feeds_of(made, has_classes=has_classes)


def test_no_default_test_split_is_drawn_from_items_that_are_or_may_be_random(feeds_of):
    def splits(transform):
        return {
            "train": Photographs(transform, IMAGES[:250]),
            "validation": Photographs(PLAIN, IMAGES[250:]),
        }

    assert len(feeds_of(splits(PLAIN)).test()) == 25
    assert feeds_of(splits(NOISY)).test() is None
    assert feeds_of(lambda parameters: splits(PLAIN)).test() is None
    with pytest.raises(MisconfiguredError, match="from which the test split is drawn"):
        feeds_of(splits(NOISY), test=0.1)


def with_copies():
    brighter = [image.point(lambda level: level + 9) for image in IMAGES[10:20]]
    return {
        "train": Photographs(JITTERED, IMAGES[:250]),
        "validation": Photographs(PLAIN, [*IMAGES[:10], *brighter, *IMAGES[250:]]),
    }


def test_copies_and_near_copies_of_training_items_give_no_score_in_any_trial(feeds_of):
    first = feeds_of(with_copies(), default_test=None)
    found = first.warnings[0]
    assert (found.reason, found.count) == ("CopiesAcrossSplits", 20)
    assert found.examples[0] == "validation[0] = train[0]"
    assert inputs_of(first.validation()).equal(torch.stack([*map(PLAIN, IMAGES[250:])]))

    seen_otherwise = with_copies() | {"train": Photographs(PLAIN, IMAGES[50:])}
    later = feeds_of(seen_otherwise, default_test=None)
    assert later.validation().members.equal(first.validation().members)


def test_rows_of_a_few_categories_are_no_copies(feeds_of):
    bits = torch.randint(2, (300, 3))
    assert len(feeds_of(TensorDataset(bits.float(), bits[:, 0])).validation()) == 30


def test_a_study_of_an_earlier_release_is_scored_as_it_started(feeds_of, store):
    store.delete(SPLITS_KEY)
    assert len(feeds_of(with_copies(), default_test=None).validation()) == 70
    assert not are_as_taken(feeds_of(Photographs(NOISY), default_test=None).validation())
