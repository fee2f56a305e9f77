"""Limits on GPUs and the time to live, as the chart sets them."""

from boss_core.store import open_store
from boss_operator.kube.retention.deletion import read_overview
from tests.builders import manifest
from tests.operator.kube.in_cluster import apply, ledger_rows, running_pods, stand_in, status_when
from tests.testbed.processes import wait_until


def test_a_study_waits_its_turn_across_a_restart_and_expires_but_for_its_winner(
    installation, s3, tmp_path, monkeypatch
):
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    installation.upgrade({"gpuLimits": {"total": 1}, "cleanup": {"ttlSeconds": 5}})
    trials = {"total": 1, "parallel": 1}
    first = manifest("first", trials=trials, podTemplate=stand_in(WAIT_FOR=tmp_path / "go"))
    first["metadata"]["annotations"] = {"boss-operator.dev/keep": "true"}
    apply(installation, first)
    wait_until(lambda: running_pods(installation), "the first trial")
    installation.kill_operator()
    apply(installation, manifest(trials=trials, podTemplate=stand_in()))
    waiting = status_when(installation, "jsonpath={.status.trials.queued}=1")
    assert "the installation is at its limit of 1" in waiting["conditions"][0]["message"]
    assert len(installation.get("jobs")["items"]) == 1

    (tmp_path / "go").touch()
    status = status_when(installation, "condition=Succeeded")
    installation.kubectl("wait", "--for=delete", "bossstudy/study", "--timeout=2m")
    kept = open_store(status["uri"]).keys()
    assert {key.partition("/")[0] for key in kept} == {"export", "study.json", "trials.json"}
    assert status["export"]["uri"].removeprefix(f"{status['uri']}/") in kept
    assert len(ledger_rows(installation)) == 1
    assert status_when(installation, "condition=Succeeded", "first")

    folder = open_store(installation.get("bossstudy/first")["status"]["uri"])
    installation.kubectl("delete", "bossstudy/first")
    retention = wait_until(lambda: read_overview(folder).retention, "the deletion to be noticed")
    assert (retention.expires_at, retention.expired) == (None, None)
