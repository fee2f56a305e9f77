"""The loop with no watch at all, on a real API server: resyncs, probes, metrics and errors."""

import contextlib
import sys
import threading
from datetime import timedelta

import pytest
import requests
from kubernetes.config import kube_config
from prometheus_client import REGISTRY

from boss_core.redaction import redacted
from boss_operator.kube import controller as loop
from boss_operator.kube.monitoring import health
from boss_operator.kube.retention import deletion
from boss_operator.kube.sync import Syncer
from boss_operator.kube_api import connect
from boss_operator.settings import Settings
from tests.builders import manifest
from tests.testbed.processes import free_port, wait_until


class Operator:
    def __init__(self, cluster, store):
        self.cluster = cluster.within(cluster.create_namespace())
        settings = Settings(
            namespaces=[self.cluster.namespace],
            health_port=free_port(),
            store={"uri": str(store)},
            trainer={"image": "none"},
        )
        self.loop = loop.Controller(connect(), settings)
        probes = {"/healthz": self.loop.why_not_alive, "/readyz": self.loop.why_not_ready}
        health.serve(settings.health_port, probes)
        self._url = f"http://127.0.0.1:{settings.health_port}"
        self._worker = threading.Thread(target=self._work)
        self._worker.start()

    def _work(self):
        with contextlib.suppress(SystemExit):
            self.loop.work()

    def stop(self):
        self.loop.queue.take = sys.exit
        self._worker.join()

    def get(self, path):
        with requests.Session() as session:
            session.trust_env = False
            return session.get(self._url + path, timeout=30)

    def message_once(self, reason):
        def message():
            status = self.cluster.get("bossstudy/study").get("status", {})
            conditions = status.get("conditions", [])[:1]
            return next(
                (
                    condition["message"]
                    for condition in conditions
                    if condition["reason"] == reason
                ),
                None,
            )

        return wait_until(message, reason)


@pytest.fixture
def operator(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(kube_config, "KUBE_CONFIG_DEFAULT_LOCATION", str(cluster.kubeconfig))
    monkeypatch.setattr(loop, "RELIST_SECONDS", 0.5)
    operator = Operator(cluster, tmp_path / "store")
    yield operator
    operator.stop()


def test_a_study_that_no_watch_reports_is_served_and_measured(operator, storage):
    assert (operator.get("/healthz").ok, operator.get("/readyz").ok) == (True, False)
    operator.loop.take_ledger(storage)
    wait_until(lambda: operator.get("/readyz").ok, "readiness")
    operator.cluster.apply(manifest(trials={"parallel": 3}))
    operator.message_once("Queued")
    labels = f'kind="BossStudy",name="study",namespace="{operator.cluster.namespace}"'
    assert f'boss_study_trials{{{labels},state="queued"}} 3.0' in operator.get("/metrics").text
    operator.cluster.kubectl("delete", "bossstudy/study")
    wait_until(lambda: labels not in operator.get("/metrics").text, "its series to go")


def test_both_probes_fail_while_the_loop_is_stuck(operator, storage, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(Syncer, "sync", lambda *_: released.wait() and None)
    monkeypatch.setattr(loop, "STUCK_SECONDS", 1)
    operator.loop.take_ledger(storage)
    operator.cluster.apply(manifest())
    try:
        wait_until(lambda: not operator.get("/healthz").ok, "liveness to fail")
        wait_until(lambda: not operator.get("/readyz").ok, "readiness to fail")
    finally:
        released.set()
    wait_until(lambda: operator.get("/healthz").ok and operator.get("/readyz").ok, "recovery")


def test_an_error_of_the_operators_own_is_shown_until_it_passes(operator, storage, monkeypatch):
    operator.loop.take_ledger(storage)
    with monkeypatch.context() as broken:
        broken.setattr(storage, "create_new_study", lambda *_: 1 / 0)
        operator.cluster.apply(manifest())
        assert "ZeroDivisionError" in operator.message_once("OperatorError")
    operator.message_once("Queued")


def test_a_deletion_that_cannot_clean_up_is_let_go_at_its_deadline(
    operator, storage, monkeypatch, tmp_path
):
    operator.loop.take_ledger(storage)
    operator.cluster.apply(manifest(deletionPolicy="Delete", suspend=True))
    operator.message_once("Suspended")
    (tmp_path / "store").rename(tmp_path / "unmounted")
    (tmp_path / "store").symlink_to("store")  # every access now fails
    errors = REGISTRY.get_sample_value("boss_reconcile_errors_total")
    operator.cluster.kubectl("delete", "bossstudy/study", "--wait=false")
    wait_until(
        lambda: REGISTRY.get_sample_value("boss_reconcile_errors_total") >= errors + 2, "two tries"
    )
    assert operator.cluster.get("bossstudies")["items"]

    monkeypatch.setattr(deletion, "DEADLINE", timedelta())
    operator.cluster.kubectl("wait", "--for=delete", "bossstudy/study", "--timeout=60s")
    assert "Gave up deleting" in operator.cluster.kubectl("get", "events").stdout
    assert len(storage.get_all_studies()) == 1


def test_the_database_password_is_hidden_however_it_is_spelt(monkeypatch):
    monkeypatch.setenv("BOSS_DATABASE_URL", "postgresql://boss:long%2Fp@ssword@db/boss\n")
    assert redacted("long%2Fp@ssword, long/p@ssword, boss") == "[redacted], [redacted], boss"
