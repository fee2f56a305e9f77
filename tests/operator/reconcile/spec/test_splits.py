"""What a new study's trainers are told about its splits."""

import shutil

import pytest

from boss_core.contract.earlier_study import (
    EARLIER_STUDY_KEY,
    FINGERPRINTS_FILE,
    SPLITS_KEY,
    EarlierStudy,
    SplitSettings,
)
from boss_operator.reconcile.spec import policies
from tests.operator.rig import Rig

SCANS = {"uri": "s3://scans/chest"}


def finished(rig):
    rig.reconcile()
    if rig.busy == ["data"]:
        rig.store.write(f"{rig.attempt_of('data')}/{FINGERPRINTS_FILE}", b"seen")
    rig.run_to_the_end()
    return rig


@pytest.fixture
def with_policy_of(storage, tmp_path):
    def make(search, dataset):
        training = {"augmentation": {"policy": {"augSearch": "found"}}}
        study = Rig(storage, tmp_path, key="team/user", training=training, dataset=dataset)
        study.find_policy = lambda source: policies.from_search("found", search.status)
        study.reconcile()
        return study

    return make


@pytest.mark.parametrize(
    ("dataset", "size"),
    [(SCANS, 0.1), ({"name": "digits"}, 0.1), ({"name": "digits", "trainSamples": 1600}, None)],
)
def test_a_new_study_draws_a_test_split_by_default(make_rig, dataset, size):
    assert SplitSettings.read(make_rig(dataset=dataset).store).default_test == size


@pytest.mark.parametrize("dataset", [{"name": "digits"}, {"factory": "mine:items"}])
def test_a_study_that_started_without_that_default_never_gets_it(make_rig, dataset):
    old = make_rig(key="team/old", dataset=dataset)
    old.store.delete(SPLITS_KEY)
    old.restart()
    old.run_to_the_end()
    new = make_rig(continueFrom={"study": "old"}, dataset=dataset)
    assert new.busy
    assert [SplitSettings.read(rig.store).default_test for rig in (old, new)] == [None, None]


def test_the_fingerprints_of_a_continued_study_outlive_it(make_rig):
    old = finished(make_rig(key="team/old", dataset=SCANS))
    new = make_rig(continueFrom={"study": "old"}, dataset=SCANS)
    shutil.rmtree(old.store.uri)
    described = EarlierStudy.model_validate_json(new.store.read(EARLIER_STUDY_KEY, limit=9999))
    assert new.store.read(described.fingerprints, limit=9) == b"seen"


def test_a_study_gets_the_fingerprints_of_its_search(make_search, with_policy_of):
    study = with_policy_of(finished(make_search(dataset=SCANS)), SCANS)
    assert (
        study.store.read(SplitSettings.read(study.store).search.fingerprints, limit=9) == b"seen"
    )


def test_a_study_of_digits_takes_the_test_split_of_its_search_or_none(make_search, with_policy_of):
    search = finished(make_search(dataset={"name": "digits", "test": 0.2}))
    study = with_policy_of(search, {"name": "digits", "test": 0.3})
    assert "the same splits: test: 0.2" in study.status.condition("Blocked").message
    study.spec["dataset"] = {"name": "digits"}
    study.reconcile()
    assert SplitSettings.read(study.store).default_test == 0.2
