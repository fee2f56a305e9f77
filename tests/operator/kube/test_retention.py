"""Studies whose resource has been deleted, on a real API server and with a clock that jumps."""

import copy
from datetime import timedelta

import pytest
from kubernetes.client import ApiException
from kubernetes.config import kube_config

from boss_operator.kube.inventory import inventory
from boss_operator.kube.retention import deletion
from boss_operator.kube.retention.retained import RetainedStudies
from boss_operator.kube_api import Api, connect
from boss_operator.ledger import ledger
from boss_operator.ledger.records import Holder
from boss_operator.methods import LAYOUTS
from boss_operator.reconcile.study import Clock
from boss_operator.settings import Settings
from tests.builders import manifest
from tests.operator.rig import Rig

DAY = 86_400


class Team:
    """A namespace whose study `old` has two trials with a score, and no resource."""

    def __init__(self, cluster, storage, folder):
        self.cluster = cluster.within(cluster.create_namespace())
        self.namespace, self._folder = self.cluster.namespace, folder
        trials = {"total": 2, "parallel": 1}
        self.rig = Rig(storage, folder, f"{self.namespace}/old", trials=trials)
        self.rig.holder = Holder(name="study", uid="first")
        self.rig.reconcile()
        self.rig.finish("trial-0", score=0.9)
        self.rig.finish("trial-1", score=0.1)
        self.restart()

    def restart(self, **changes):
        given = {"namespaces": [self.namespace], "ttl_seconds": DAY} | changes
        self.settings = Settings(
            health_port=0,
            cleanup_grace_seconds=5 * DAY,
            store={"uri": str(self._folder)},
            trainer={"image": "none"},
            **given,
        )
        self.retained = RetainedStudies(connect(), self.settings, Clock(lambda: self.rig.now))

    def survives(self, *days):
        """Whether the ledger still has it after a turn now, and one after each wait."""
        for wait in (0, *days):
            self.rig.seconds += wait * DAY
            self.retained.sync(self.rig.storage)
        return bool(self.rig.storage.get_all_studies())

    def folders(self):
        return {key.partition("/")[0] for key in self.rig.store.keys()}  # noqa: SIM118

    def inventory(self):
        return list(inventory(connect(), self.settings, self.rig.storage))


@pytest.fixture
def unfinished(cluster, storage, tmp_path, monkeypatch):
    monkeypatch.setattr(kube_config, "KUBE_CONFIG_DEFAULT_LOCATION", str(cluster.kubeconfig))
    return Team(cluster, storage, tmp_path)


@pytest.fixture
def team(unfinished):
    unfinished.rig.run_to_the_end()
    return unfinished


@pytest.mark.parametrize("keeps", [True, False])
def test_it_expires_a_time_to_live_after_it_was_first_noticed(team, keeps):
    team.rig.seconds += 100 * DAY
    due = team.rig.now + timedelta(days=1)
    assert team.survives(0.5)
    [(_, name, rows, *_, expires)] = team.inventory()
    assert (name, rows, expires) == ("old", 2, f"{due:%Y-%m-%dT%H:%MZ}")
    team.restart(ttl_keeps_winner=keeps)
    assert not team.survives(0.5)
    assert team.folders() == ({"export", "study.json", "trials.json"} if keeps else set())
    assert [(row[2], row[-1]) for row in team.inventory()] == [(0, "expired")] * keeps


def test_an_unfinished_one_outlasts_the_grace_period_and_leaves_its_best_checkpoint(unfinished):
    assert unfinished.survives(4)
    assert not unfinished.survives(1)
    assert unfinished.folders() == {"trial-0", "study.json", "trials.json"}


def test_spare_files_go_after_the_grace_period_with_no_time_to_live(team):
    snapshot = team.rig.reconciler.ledger.trials[0].attempt.snapshot_key
    team.rig.store.write(snapshot, b"state")
    files = set(team.rig.store.keys())
    team.restart(ttl_seconds=None)
    assert team.survives(1000)
    assert files - set(team.rig.store.keys()) == {snapshot}
    assert team.inventory()[0][-1] == "never"


@pytest.mark.parametrize("was_synced", [True, False])
def test_the_annotation_outlives_the_resource(team, was_synced):
    if was_synced:
        team.rig.holder = team.rig.holder.replace(keep=True)
        team.rig.reconcile()
    else:
        team.survives()
        last = manifest(studyId="old")
        keep = {"boss-operator.dev/keep": "true"}
        last["metadata"] |= {"namespace": team.namespace, "uid": "first", "annotations": keep}
        team.retained.note_deletion(last)
    team.survives()
    team.restart()
    assert team.survives(1000)


@pytest.mark.parametrize("use", ["studyId", "continueFrom", "policy"])
def test_it_stays_while_a_resource_needs_it(team, use):
    team.survives()
    policy = {"policy": {"uri": team.rig.store.uri_of("policy.json")}}
    spec = {
        "studyId": {"studyId": "old"},
        "continueFrom": {"continueFrom": {"study": "old"}},
        "policy": {"training": {"augmentation": policy}},
    }
    team.cluster.apply(manifest("new", **spec[use]))
    assert team.survives(1000)
    assert len(team.inventory()) == (use != "studyId")
    team.cluster.kubectl("delete", "bossstudy/new")
    assert not team.survives(1)


@pytest.mark.parametrize("is_restored", [False, True])
def test_the_clock_starts_again_if_it_has_had_another_resource(team, is_restored):
    team.survives(0.9)
    dump = copy.deepcopy(team.rig.storage)
    team.rig.holder = Holder(name="study", uid="second")
    team.rig.restart()
    with team.retained.locked(team.rig.key):
        team.rig.reconcile()
    assert deletion.read_overview(team.rig.store).retention is None
    if is_restored:
        team.rig.storage = dump
    assert team.survives(0.9)
    assert not team.survives(0.1)


def test_a_winner_that_a_restored_ledger_does_not_know_stays(unfinished):
    dump = copy.deepcopy(unfinished.rig.storage)
    unfinished.rig.run_to_the_end()
    unfinished.rig.storage = dump
    assert not unfinished.survives(1)
    assert unfinished.folders() == {"export", "study.json", "trials.json"}


def test_nothing_expires_where_the_resources_cannot_be_seen(team, monkeypatch):
    team.survives()
    team.restart(namespaces=["another"])
    assert team.survives(1000)
    assert team.inventory()[0][-1] == "unwatched"

    team.restart()
    with monkeypatch.context() as without_crds:
        without_crds.setattr("boss_operator.kube_api.VERSION", "v0")
        with pytest.raises(ApiException, match="404"):
            team.survives()
    assert ledger.holder_of(team.rig.storage, team.rig.key, LAYOUTS["BossStudy"])


def test_every_page_of_resources_is_listed(team, monkeypatch):
    monkeypatch.setattr("boss_operator.kube_api._PAGE", 1)
    for name in "ab":
        team.cluster.apply(manifest(name))
    found = Api(connect(), team.namespace).list_studies(LAYOUTS["BossStudy"].kind)
    assert [each["metadata"]["name"] for each in found] == ["a", "b"]
