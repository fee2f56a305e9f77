"""The operator as Helm installs it, holding only the chart's RBAC."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.builders import manifest
from tests.operator.kube.in_cluster import (
    TRIALS,
    apply,
    blocked_for,
    ledger_rows,
    running_pods,
    stand_in,
    status_when,
)
from tests.testbed import tools
from tests.testbed.processes import wait_until


def test_kubectl_apply_leads_to_a_winner_that_kubectl_and_its_plugin_show(
    installation, cluster, s3
):
    spec = {
        "dataset": {"name": "digits", "test": 0.2},
        "trials": {"total": 3, "warmup": 2, "parallel": 2},
        "parameters": {"learningRate": {"value": 1 / 45}},
        "podTemplate": stand_in(),
    }
    apply(installation, manifest(**spec, resources={"limits": {"memory": "4Gi"}}))
    status = status_when(installation, "condition=Finished")
    assert status["phase"] == "Succeeded"
    assert status["best"]["testScore"] == 1 / 45
    [warning] = installation.get("events", "--field-selector=reason=NoGpu")["items"]
    assert '{"limits": {"nvidia.com/gpu": 1, "memory": "4Gi"}}' in warning["message"]
    assert [row.state.name for row in ledger_rows(installation)] == ["COMPLETE"] * 3
    assert installation.get("jobs")["items"] == []

    header, row = map(str.split, installation.kubectl("get", "bossstudies").stdout.splitlines())
    assert header == ["NAME", "PHASE", "STAGE", "TRIALS", "TOTAL", "BEST", "AGE", "WARNING"]
    assert row[:6] == ["study", "Succeeded", "Export", "3", "3", "0.02222"]
    assert row[-1] == "NoGpu"

    plugin = Path(sys.executable).with_name("kubectl-boss")
    path = f"{tools.prefix('kubernetes') / 'bin'}:{os.environ['PATH']}"
    listed = subprocess.check_output(
        [plugin, "trials", "study", "-n", installation.namespace, "-o", "json"],
        env=os.environ | s3.env | {"KUBECONFIG": str(cluster.kubeconfig), "PATH": path},
    )
    assert [trial["stage"] for trial in json.loads(listed)] == ["Warmup", "Warmup", "Distillation"]


def test_a_study_waits_for_a_search_of_the_same_name_across_a_restart(installation):
    def study(**policy):
        training = {"augmentation": {"policy": policy}}
        apply(
            installation, manifest(trials={"total": 1}, training=training, podTemplate=stand_in())
        )

    study(uri="/etc/policy.json")
    assert "must be an s3://" in blocked_for(installation, "PolicyUnavailable")
    study(augSearch="study")
    waiting = status_when(installation, "jsonpath={.status.phase}=Pending")
    assert "Waiting for AugSearch study" in waiting["conditions"][0]["message"]

    trials = {"perRun": 3, "initial": 1, "parallel": 2}
    apply(installation, manifest(kind="AugSearch", runs=2, trials=trials, podTemplate=stand_in()))
    wait_until(lambda: len(ledger_rows(installation)) >= 3, "a proposal of the sampler")
    installation.kill_operator()
    pinned = status_when(installation, "condition=Succeeded")["policy"]
    assert installation.get("augsearch/study")["status"]["policy"]["digest"] == pinned["digest"]
    assert [row.state.name for row in ledger_rows(installation)] == ["COMPLETE"] * 7

    header, row = map(str.split, installation.kubectl("get", "augsearches").stdout.splitlines())
    assert header == ["NAME", "PHASE", "STAGE", "TRIALS", "TOTAL", "BEST", "AGE", "WARNING"]
    assert row[:6] == ["study", "Succeeded", "Search", "6", "6", "0.1"]


def test_a_study_waits_for_the_one_that_it_continues(installation):
    one = {"trials": {"total": 1}, "podTemplate": stand_in()}
    apply(installation, manifest(**one, continueFrom={"study": "odl"}))
    assert "no BossStudy named odl" in blocked_for(installation, "CannotContinue")
    apply(installation, manifest("old", **one))
    apply(installation, manifest(**one, continueFrom={"study": "old"}))
    best = status_when(installation, "condition=Succeeded")["best"]
    assert best["parameters"] == installation.get("bossstudy/old")["status"]["best"]["parameters"]


def test_evictions_deleted_jobs_and_restarts_cost_no_trial(installation, postgres, tmp_path):
    gate = tmp_path / "gate"
    apply(installation, manifest(trials=TRIALS, podTemplate=stand_in(WAIT_FOR=gate)))
    status_when(installation, "jsonpath={.status.trials.running}=2")
    evicted, deleted = running_pods(installation).values()

    eviction = {
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"name": evicted["name"]},
    }
    path = f"/api/v1/namespaces/{installation.namespace}/pods/{evicted['name']}/eviction"
    installation.kubectl("create", "--raw", path, "-f", "-", input=json.dumps(eviction))
    installation.kill_operator()
    installation.kubectl("delete", "job", deleted["ownerReferences"][0]["name"])
    gone = {evicted["name"], deleted["name"]}
    wait_until(lambda: len(running_pods(installation).keys() - gone) == 2, "two new attempts")

    postgres.stop()
    try:
        assert "Check Postgres" in blocked_for(installation, "DatabaseUnavailable")
        wait_until(lambda: "Lost the lock" in installation.operator_log(), "the operator to exit")
    finally:
        postgres.start()
    gate.touch()
    assert status_when(installation, "condition=Succeeded")["trials"]["succeeded"] == 4
    rows = sorted(ledger_rows(installation), key=lambda row: row.user_attrs["trial"])
    assert [len(row.user_attrs["boss"]["attempts"]) for row in rows] == [2, 2, 1, 1]


def test_each_mistake_in_turn_blocks_with_its_cause_and_spends_nothing(installation):
    def study(template, **fields):
        apply(installation, manifest(trials=TRIALS, podTemplate=template, **fields))

    study({"spec": {"nodeSelecter": {"pool": "spot"}}})
    assert "nodeSelecter" in blocked_for(installation, "JobRefused")
    study(stand_in(), trainer={"image": "misspelt"})
    assert "misspelt" in blocked_for(installation, "ImageUnavailable")
    study(stand_in(EXIT_WITH=1))
    assert "Exit code 1. first line" in blocked_for(installation, "TrainerCrashed")

    for name, hard in {"gpus": "requests.nvidia.com/gpu=0", "jobs": "count/jobs.batch=0"}.items():
        installation.kubectl("create", "quota", name, f"--hard={hard}")
        installation.kubectl("wait", "--for=jsonpath={.status.used}", f"quota/{name}")
    study(stand_in())
    assert "exceeded quota: jobs" in blocked_for(installation, "JobRefused")
    installation.kubectl("delete", "quota", "jobs")
    assert "exceeded quota" in blocked_for(installation, "PodRefused")
    installation.kubectl("delete", "quota", "gpus")
    assert status_when(installation, "condition=Succeeded")["trials"]["succeeded"] == 4


def test_a_study_carries_on_only_under_its_own_name_and_id(installation):
    resource = manifest(trials={"total": 1}, podTemplate=stand_in())
    apply(installation, resource)
    original = status_when(installation, "condition=Succeeded")
    backup = installation.get("bossstudy/study")["metadata"]["annotations"]

    def recreated(name, annotations):
        installation.kubectl("delete", "bossstudies", "--all")
        apply(installation, resource | {"metadata": {"name": name, "annotations": annotations}})
        return status_when(installation, "condition=Succeeded", name)["export"]

    assert recreated("study", backup) == original["export"]
    assert len(ledger_rows(installation)) == 1
    assert recreated("study", {}) != original["export"]
    assert recreated("copy", backup) != original["export"]
    assert len(ledger_rows(installation)) == 3
