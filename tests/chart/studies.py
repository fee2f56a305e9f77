"""Studies with the stand-in trainer. `where` is kubectl, aimed at a namespace."""

import json

from tests.builders import manifest
from tests.stand_in_trainer import COMMAND


def start(where, name="study", gates=None, **spec):
    """Start a study. With `gates`, each pod waits for a file of its name in that folder."""
    container = {"name": "trainer", "command": COMMAND}
    if gates:
        container["env"] = [
            {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "WAIT_FOR", "value": f"{gates}/$(POD)"},
        ]
    spec = {"trials": {"total": 1}, "podTemplate": {"spec": {"containers": [container]}}} | spec
    where.kubectl("apply", "-f-", input=json.dumps(manifest(name, **spec)))


def succeeded(where, name="study"):
    where.kubectl("wait", "--for=condition=Succeeded", f"bossstudy/{name}", "--timeout=120s")
    return where.get(f"bossstudy/{name}")["status"]


def trial_pods(where, phase="Running"):
    """Return the image of each trial pod, by the pod's name."""
    found = where.get(
        "pods", "-lboss-operator.dev/study", f"--field-selector=status.phase={phase}"
    )
    return {p["metadata"]["name"]: p["spec"]["containers"][0]["image"] for p in found["items"]}
