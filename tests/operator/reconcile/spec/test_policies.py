"""A BossStudy that takes its policy from elsewhere."""

import json

import pytest

from boss_core.documents import digest_of
from boss_core.store import open_store
from boss_operator.reconcile.spec import policies
from tests.operator.rig import Rig

SUB_POLICIES = [[{"op": "Rotate", "probability": 0.5, "magnitude": 3.0}]]
FILE = json.dumps({"version": 1, "subPolicies": SUB_POLICIES}, indent=4)


@pytest.fixture
def make_study(storage, tmp_path):
    def make(**source):
        training, trials = {"augmentation": {"policy": source}}, {"total": 3}
        study = Rig(storage, tmp_path, key="team/user", training=training, trials=trials)
        study.find_policy = lambda source: policies.from_uri(source.uri)
        return study

    return make


def trained_with(study):
    works = study.reconciler.ledger.works
    [policy] = {work.assignment.training.augmentation.policy.to_bytes() for work in works}
    return json.loads(policy)


def test_a_study_waits_for_its_search_says_so_and_keeps_the_policy(make_study, make_search):
    search, study = make_search(), make_study(augSearch="found")
    study.find_policy = lambda source: policies.from_search(source.aug_search, search.status)
    assert "AugSearch found to be created" in study.reconcile().condition("Finished").message
    search.reconcile()
    assert "0 of 6 trials" in study.reconcile().condition("Finished").message
    assert (study.phase_reason, study.busy) == (("Pending", "WaitingForPolicy"), [])

    policy = search.run_to_the_end().policy
    study.reconcile()
    search.status = None
    study.restart()
    assert study.run_to_the_end().policy.digest == policy.digest
    assert trained_with(study) == {"subPolicies": policy.to_dict()["subPolicies"]}


def test_a_search_that_failed_blocks_the_study(make_study, make_search):
    search, study = make_search(per_run=1), make_study(augSearch="found")
    search.run_to_the_end(lambda work: {"outcome": "Diverged"})
    study.find_policy = lambda source: policies.from_search(source.aug_search, search.status)
    assert "AugSearch found is Failed" in study.reconcile().condition("Blocked").message


@pytest.mark.parametrize("saved", [FILE.encode(), FILE.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_file_is_read_once_and_its_digest_shown(make_study, tmp_path, saved):
    file = tmp_path / "policy.json"
    study = make_study(uri=str(file))
    study.reconcile()
    assert study.phase_reason == ("Blocked", "PolicyUnavailable")
    file.write_bytes(saved)
    study.reconcile()
    file.write_text(FILE.replace("Rotate", "Invert"))
    study.restart()
    assert study.run_to_the_end().policy.digest == digest_of(saved)
    assert trained_with(study) == {"subPolicies": SUB_POLICIES}


def test_a_policy_is_read_from_s3(s3, monkeypatch):
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    store = open_store(s3.create_bucket())
    store.write("policy.json", FILE.encode())
    assert policies.from_uri(store.uri_of("policy.json")).sub_policies[0][0].op == "Rotate"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FILE.replace('"version": 1', '"version": 2'), "version"),
        (FILE.replace("0.5", "50"), "subPolicies.0.0.probability"),
        (FILE.replace('"op"', '"sign": 1, "op"'), "sign: unknown field"),
        (FILE[:-1], "Invalid JSON"),
        (" " * 2**20 + FILE, "larger than"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_blocks_with_its_cause(make_study, tmp_path, text, cause):
    (tmp_path / "policy.json").write_text(text)
    study = make_study(uri=str(tmp_path / "policy.json"))
    assert cause in study.reconcile().condition("Blocked").message


@pytest.mark.parametrize("source", [{"name": "autoaugment"}, {"subPolicies": SUB_POLICIES}])
def test_a_name_or_a_pasted_policy_reaches_every_trial_as_it_is(make_study, source):
    study = make_study(**source)
    study.run_to_the_end()
    assert trained_with(study) == source
