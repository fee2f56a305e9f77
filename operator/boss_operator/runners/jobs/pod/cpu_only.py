"""Takes the GPUs out of a trial's pod, for work that needs none."""

import contextlib
import copy
import re

from boss_operator.kube_api import Object
from boss_operator.runners.jobs.pod.resources import CLAIMED_ANNOTATION
from boss_operator.runners.jobs.pod.template import MALFORMED, resources_of

_SELECTS_GPU_NODES = re.compile("accelerator|gpu|compute-class")


def without_devices(pod: Object) -> tuple[list[Object], Object]:
    """Return the pods to try for work that needs no GPU, and the devices that they go without.

    The first may use the trials' nodes, which can be the only ones. GKE Autopilot refuses that to
    a pod without a GPU, so the second keeps off them.
    """
    beside = copy.deepcopy(pod)
    devices: Object = {}
    with contextlib.suppress(*MALFORMED):
        beside["spec"].pop("resourceClaims", None)
        ((beside["metadata"] or {}).get("annotations") or {}).pop(CLAIMED_ANNOTATION, None)
        for resources in resources_of(beside):
            resources.pop("claims", None)
            for amounts in (resources.get("limits") or {}, resources.get("requests") or {}):
                devices |= {name: amounts.pop(name) for name in [*amounts] if "/" in name}
        apart, tolerations = copy.deepcopy(beside), beside["spec"].get("tolerations") or []
        beside["spec"]["tolerations"] = tolerations + [
            {"key": name, "operator": "Exists", "effect": "NoSchedule"} for name in sorted(devices)
        ]
        apart["spec"]["tolerations"] = [t for t in tolerations if t.get("key") not in devices]
        apart["spec"]["nodeSelector"] = {
            label: value
            for label, value in (apart["spec"].get("nodeSelector") or {}).items()
            if not _SELECTS_GPU_NODES.search(label)
        }
        return [beside, apart], devices
    return [beside], devices
