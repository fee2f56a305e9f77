"""A script in an image that holds nothing else, through an eviction and a change of runner."""

import json

from tests.e2e import images
from tests.e2e.faults import evict, poll, running_trainers
from tests.e2e.inspection import kubectl_boss, ledger_rows, status_of

STUDY = {
    "apiVersion": "boss-operator.dev/v1alpha1",
    "kind": "BossStudy",
    "metadata": {"name": "script"},
    "spec": {
        "script": {
            "image": images.SCRIPT,
            "command": ["./train.sh", "{dir}", "{epochs}", "{student}"],
            "checkpoint": "model",
        },
        "metric": {"name": "size", "goal": "Maximize"},
        "training": {"epochs": 3},
        "trials": {"total": 2, "warmup": 1, "parallel": 1},
        "resources": {},
    },
}


def test_a_shell_script_resumes_after_an_eviction_and_passes_on_its_model(local_system, tmp_path):
    system = local_system
    boss = kubectl_boss(system, tmp_path)
    system.apply(STUDY)
    [pod] = poll(lambda: running_trainers(system, ["script"]), "the script to start")
    poll(lambda: "waiting" in boss("logs", "script", "--trial=0"), "its output to be copied")
    system.kubectl("patch", "bossstudy/script", "--type=merge", '--patch={"spec":{"workers":{}}}')
    evict(system, pod)
    system.kubectl("wait", "--for=condition=Finished", "bossstudy/script", "--timeout=5m")

    status = status_of(system, "bossstudy/script")
    assert (status["phase"], status["best"]["score"]) == ("Succeeded", 6)
    faults = [
        [a.get("fault", {}).get("reason") for a in row["work"]["attempts"]]
        for row in ledger_rows(system, status)
    ]
    assert faults == [["EvictionByEvictionAPI", None], [None]]
    assert "script-worker-" in system.kubectl("get", "events").stdout
    lines = boss("logs", "script", "--trial=0").splitlines()
    printed = [line for line in lines if line.startswith(("epoch", "resuming"))]
    assert printed == ["epoch=1 size=1", "epoch=2 size=2", "resuming", "epoch=3 size=3"]
    boss("pull", "script", "--out=winner")
    assert (tmp_path / "winner/model").read_text() == "6\n"
    assert json.loads((tmp_path / "winner/winner.json").read_text())["lineage"]["student"] == 0
    system.kubectl("delete", "bossstudy/script", "--cascade=foreground")
