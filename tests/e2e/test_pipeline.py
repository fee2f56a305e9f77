"""boss_client in a pod that has neither kubectl nor a kubeconfig."""

from tests.builders import manifest
from tests.e2e import images
from tests.e2e.faults import poll
from tests.testbed import ROOT, VERSION

STUDY = manifest(
    "from-a-pod",
    script={
        "image": images.SCRIPT,
        "command": ["sh", "-c", "echo size=7 | tee {dir}/model"],
        "checkpoint": "model",
    },
    metric={"name": "size", "goal": "Maximize"},
    trials={"total": 1},
    resources={},
)
STEP = f"""
import boss_client
study = boss_client.submit({STUDY}).wait(timeout=240)
print(study.status["phase"], study.trials()[0]["score"])
print((study.pull("/tmp/winner") / "model").read_text())
"""


def test_a_step_submits_a_study_and_pulls_its_winner_from_the_bundled_store(local_system):
    system = local_system
    system.kubectl("create", "serviceaccount", "step")
    account = f"--serviceaccount={system.namespace}:step"
    system.kubectl("create", "rolebinding", "step", "--clusterrole=boss-operator-editor", account)
    # The operator's image lends its Python, and this machine the client with its libraries.
    mounts = {"client": ROOT / "client", "libraries": images.SITE_PACKAGES}
    container = {
        "name": "step",
        "image": f"boss-operator:{VERSION}",
        "command": ["python", "-c", STEP],
        "env": [{"name": "PYTHONPATH", "value": "/app:/client:/libraries"}],
        "volumeMounts": [{"name": n, "mountPath": f"/{n}", "readOnly": True} for n in mounts],
    }
    spec = {
        "serviceAccountName": "step",
        "restartPolicy": "Never",
        "containers": [container],
        "volumes": [{"name": n, "hostPath": {"path": str(path)}} for n, path in mounts.items()],
    }
    system.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "step"}, "spec": spec})
    ended = ("Succeeded", "Failed")
    poll(lambda: system.get("pod/step")["status"]["phase"] in ended, "the step", timeout=300)
    assert system.kubectl("logs", "step").stdout.split() == ["Succeeded", "7.0", "size=7"]
    system.kubectl("delete", "pod/step", "bossstudy/from-a-pod", "--cascade=foreground")
