"""A study gives no score on what its predecessors have seen."""

import shutil

import pytest
from PIL import Image

from boss_core.contract import Artifact
from boss_core.contract.earlier_study import FINGERPRINTS_FILE, Predecessor
from boss_core.programs.recipe.dataset import Dataset
from boss_core.store import FolderStore
from boss_trainer.data.prepare.history import Predecessors
from boss_trainer.data.prepare.labeled import prepare
from boss_trainer.data.prepared.copy import PreparedCopy
from boss_trainer.data.prepared.splits import SplitInShards
from boss_trial.errors import MisconfiguredError
from tests.trainer.data.photographs import as_jpeg, photograph


def nothing():
    pass


def photos(folder, numbers):
    """Each has its number as its shade."""
    for number in numbers:
        (place := folder / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8), number).save(place / f"{number}.png")
    return str(folder)


class Prepared:
    def __init__(self, folder, continued=None, search=None, **dataset):
        store = FolderStore(folder)
        described = [other and other.copied_to(store) for other in (continued, search)]
        predecessors = Predecessors(store, *described)
        digest = prepare(Dataset(**dataset), store.write, nothing, None, predecessors)
        data = Artifact(key="data.json", digest=digest)
        self.copied_to = Predecessor(folder.name, store, {}, data).copied_to
        self.copy = PreparedCopy(data, store)
        warnings = self.copy.contents.warnings or []
        self.warning = " ".join(w.message for w in warnings if w.reason == "SeenInTraining")

    def shades(self, *names):
        splits = (SplitInShards(self.copy, self.copy.contents.splits[n], nothing) for n in names)
        return {int(image.max()) for s in splits for chunk in s.chunks() for image in chunk}


def test_splits_leave_out_what_any_earlier_study_trained_on_at_any_size(tmp_path):
    shares = {"validation": 0.1, "test": 0.1}
    first = Prepared(tmp_path / "first", uri=photos(tmp_path / "a", range(100)), **shares)
    size = {"imageSize": {"height": 6, "width": 6}}
    uri = photos(tmp_path / "b", range(50, 150))
    second = Prepared(tmp_path / "second", first, uri=uri, **shares, **size)
    seen = first.shades("train") | second.shades("train")
    scored = first.shades("validation") | second.shades("validation")
    shutil.rmtree(tmp_path / "first")
    third = Prepared(tmp_path / "third", second, uri=photos(tmp_path / "b", range(180)), **shares)
    held_out = third.shades("validation", "test")
    assert (len(held_out), sum(n % 2 for n in held_out), held_out & seen) == (36, 18, set())
    assert (len(third.shades("train") - held_out), third.warning) == (144, "")
    assert not third.shades("test") & scored


def test_a_given_split_loses_what_was_seen_and_says_how_much(tmp_path):
    first = Prepared(tmp_path / "old", uri=photos(tmp_path / "a", range(20)), validation=4)
    trained, scored = sorted(first.shades("train")), sorted(first.shades("validation"))
    photos(tmp_path / "b/train", range(50, 60))
    photos(tmp_path / "b/val", [*trained[:2], *scored[:2], 90, 91])
    photos(tmp_path / "b/test", [trained[2], scored[2], 100, 101])
    new = Prepared(tmp_path / "new", first, uri=str(tmp_path / "b"))
    assert (new.shades("validation"), new.shades("test")) == ({*scored[:2], 90, 91}, {100, 101})
    assert "2 of the 6 validation images have been seen by the study old" in new.warning


def test_an_edited_image_counts_as_seen(tmp_path):
    def saved(folder, numbers, edit=lambda image: image):
        for number in numbers:
            (place := tmp_path / folder / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
            edit(photograph(number)).save(place / f"{number}.png")

    for folder, numbers in {"a/train": range(20), "a/val": range(20, 24)}.items():
        saved(folder, numbers)
    for folder, numbers in {"b/train": range(30, 40), "b/val": range(15, 30)}.items():
        saved(folder, numbers, as_jpeg)
    first = Prepared(tmp_path / "old", uri=str(tmp_path / "a"))
    assert "5 of the 15" in Prepared(tmp_path / "new", first, uri=str(tmp_path / "b")).warning


def test_the_test_split_has_no_image_that_the_search_has_seen(tmp_path):
    uri = photos(tmp_path / "a", range(100))
    search = Prepared(tmp_path / "search", uri=uri, test=12)
    study = Prepared(tmp_path / "study", search=search, uri=uri, test=20, splitSeed=1)
    assert study.shades("test") == search.shades("test")
    assert (len(study.shades("train")), len(study.shades("validation"))) == (78, 10)
    assert "The test split has 12 images in place of 20" in study.warning


def test_with_no_unseen_image_a_test_split_is_refused_unless_it_is_only_the_default(tmp_path):
    uri = photos(tmp_path / "a", range(200))
    search = Prepared(tmp_path / "search", uri=uri)
    with pytest.raises(MisconfiguredError, match=r"policy's search.*set dataset.test to 0"):
        Prepared(tmp_path / "asked", search=search, uri=uri, test=20)
    unasked = Prepared(tmp_path / "unasked", search=search, uri=uri, defaultTest=0.1)
    assert [*unasked.copy.contents.splits] == ["train", "validation"]


def test_a_study_that_stored_no_fingerprints_is_read_from_its_images_or_blocks(tmp_path):
    uri = photos(tmp_path / "a", range(40))
    first = Prepared(tmp_path / "old", uri=uri)
    (tmp_path / "old" / FINGERPRINTS_FILE).unlink()
    new = Prepared(tmp_path / "new", first, uri=uri, splitSeed=1)
    assert new.shades("validation") == first.shades("validation")
    shutil.rmtree(tmp_path / "old")
    with pytest.raises(MisconfiguredError, match=r"the study old has seen.*cannot be read"):
        Prepared(tmp_path / "newer", first, uri=uri)
