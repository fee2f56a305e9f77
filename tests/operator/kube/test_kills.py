"""Kills the operator after every write to a real API server, Postgres and S3, all in one study.

A restart may repeat a write, such as that of an assignment. Each kills only the first time.
"""

import collections
import json
import random

import optuna
import pytest
import sqlalchemy
from kubernetes.config import kube_config

from boss_core.api.resources import KINDS
from boss_core.contract import EXIT_INTERRUPTED
from boss_core.store import open_store
from boss_core.store.s3 import S3Store
from boss_operator.kube import sync
from boss_operator.kube.queue import Entry
from boss_operator.kube.study import identity
from boss_operator.kube_api import Api, connect
from boss_operator.ledger.database import open_postgres
from boss_operator.runners.jobs.job_builder import ATTEMPT_ANNOTATION, STUDY_LABEL
from boss_operator.settings import Settings
from tests.builders import manifest
from tests.stand_in_trainer import publish
from tests.testbed.processes import wait_until

SPECS = {
    "BossStudy": {"trials": {"total": 5, "warmup": 2, "parallel": 2}, "distillation": {"topK": 2}},
    "AugSearch": {
        "runs": 1,
        "trials": {"perRun": 2, "parallel": 2},
        "confirmation": {"leaders": 2, "seeds": 1},
        "comparison": {"seeds": 1},
    },
}
BUDGETS = {"BossStudy": 5, "AugSearch": 7}


class Killed(BaseException):
    pass


class Killer:
    def __init__(self, storage, connection, monkeypatch):
        self.armed = self.dead = False
        self.kills = collections.Counter()
        self.tells = collections.Counter()
        self._done, self._statements = set(), []
        sqlalchemy.event.listen(storage.engine, "after_cursor_execute", self._note)
        for subject, method, name_of in (
            (storage.engine.dialect, "do_commit", self._commit),
            (
                connection,
                "call_api",
                lambda verb, url, _, body, *__: verb != "GET" and (url, body),
            ),
            (S3Store, "write", lambda _, *call: call),
            (S3Store, "delete", lambda _, *call: call),
        ):
            monkeypatch.setattr(subject, method, self._guarded(subject, method, name_of))

    def _guarded(self, subject, method, name_of):
        original = getattr(subject, method)

        def call(*args, **options):
            if self.armed and self.dead:
                raise Killed
            answer = original(*args, **options)
            if self.armed and (write := name_of(*args)) and repr(write) not in self._done:
                self._done.add(repr(write))
                self.kills[method] += 1
                self.dead = True
                raise Killed
            return answer

        return call

    def _note(self, _connection, _cursor, statement, values, *_):
        if statement.startswith(("INSERT", "UPDATE", "DELETE")):
            self._statements.append((statement, values))

    def _commit(self, _connection):
        statements, self._statements = self._statements, []
        told = (v for text, v in statements if text.startswith("UPDATE trials SET state"))
        self.tells.update(values["trials_trial_id"] for values in told)
        return statements


def end_a_pod(cluster, api, store, draw):
    """Does a kubelet's and a trainer's part, in an order and with interruptions of its own."""
    pods = [pod for pod in api.list_pods(STUDY_LABEL) if pod["status"]["phase"] == "Pending"]
    if pods:
        metadata = draw.choice(pods)["metadata"]
        key, code = metadata["annotations"][ATTEMPT_ANNOTATION], 0
        if key.startswith("trial-"):
            store.write(f"{key}/snapshot.safetensors", b"state")
        if key.startswith("trial-1/1-") or ("/1-" in key and draw.random() < 0.3):
            code = EXIT_INTERRUPTED
        else:
            publish(store, key, score=draw.random())
        trainer = {"name": "trainer", "state": {"terminated": {"exitCode": code}}}
        status = {"phase": "Failed" if code else "Succeeded", "containerStatuses": [trainer]}
        patch = f"--patch={json.dumps({'status': status})}"
        cluster.kubectl("patch", f"pod/{metadata['name']}", "--subresource=status", patch)


@pytest.mark.parametrize("kind", KINDS)
def test_a_study_ends_whole_though_killed_after_every_write(
    kind, cluster, postgres, s3, monkeypatch
):
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(kube_config, "KUBE_CONFIG_DEFAULT_LOCATION", str(cluster.kubeconfig))
    cluster = cluster.within(cluster.create_namespace())
    storage = open_postgres(postgres.create_database(), on_lock_lost=lambda: None)
    bucket, connection = open_store(s3.create_bucket()), connect()
    monkeypatch.setattr(sync, "open_store", lambda _: bucket)  # a new client is slow to make
    settings = Settings(
        namespaces=[], health_port=0, store={"uri": bucket.uri}, trainer={"image": "none"}
    )
    api, entry = Api(connection, cluster.namespace), Entry(kind, cluster.namespace, "study")
    killer, draw = Killer(storage, connection, monkeypatch), random.Random(1)

    def settle():
        """Restarts the operator until it gets through a turn. Returns the resource."""
        while True:
            killer.armed, killer.dead = True, False
            try:
                if resource := api.get_study(KINDS[kind], "study"):
                    sync.Syncer(settings, wake=int).sync(entry, api, resource, storage)
                return resource
            except Killed:
                continue
            finally:
                killer.armed = False

    def finished():
        resource = settle()
        store = bucket.within(f"{cluster.namespace}/{identity.study_id(resource)}")
        end_a_pod(cluster, api, store, draw)
        return resource.get("status", {}).get("phase") in ("Succeeded", "Failed") and resource

    cluster.apply(manifest(kind=kind, deletionPolicy="Delete", **SPECS[kind]))
    status = wait_until(finished, "the study to finish", timeout=600)["status"]
    assert (status["phase"], status["trials"]["succeeded"]) == ("Succeeded", BUDGETS[kind])
    rows = [
        row
        for name in optuna.get_all_study_names(storage)
        for row in optuna.load_study(study_name=name, storage=storage).trials
    ]
    assert sorted(row.user_attrs["trial"] for row in rows) == list(range(BUDGETS[kind]))
    assert {row.state.name for row in rows} == {"COMPLETE"}
    assert list(killer.tells.values()) == [1] * BUDGETS[kind]
    faults = [a.get("fault") for row in rows for a in row.user_attrs["boss"]["attempts"]]
    assert {fault["reason"] for fault in faults if fault} == {"Interrupted"}
    assert cluster.get("jobs")["items"] == []
    assert not any("snapshot" in key for key in bucket.keys())  # noqa: SIM118

    cluster.kubectl("delete", f"{kind}/study", "--wait=false")
    wait_until(lambda: settle() is None, "the study to go")
    assert (optuna.get_all_study_names(storage), bucket.keys()) == ([], [])
    assert len(killer.kills) == 4
    assert killer.kills.total() > 10 * BUDGETS[kind]
