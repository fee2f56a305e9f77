"""Counts a pod's GPUs, fills in default requests, and advises on limits that are too low."""

import json
import math

from kubernetes.utils import parse_quantity

from boss_core.api.resources import GROUP
from boss_core.api.status import MAX_MESSAGE, StudyWarning
from boss_operator.kube_api import Object

CLAIMED_ANNOTATION = f"{GROUP}/claimed-gpus"  # as a pod's resourceClaims hold only names

_GPU_SHARES = ("nvidia.com/mig-", "nvidia.com/gpu.shared")
_WHOLE_BLOCK = "spec.resources replaces the chart's default, so give the whole block:"


def gpus_in(resources: Object) -> int:
    """Count a container's GPUs. Any number of shares of a GPU count as one device."""
    counts = {name: whole_number(amount) for name, amount in _gpu_limits(resources).items()}
    whole = sum(count for name, count in counts.items() if name.endswith("/gpu"))
    return whole or min(1, sum(counts.values()))


def gpus_of_pod(pod: Object) -> int:
    """Count the GPUs of all the containers of a pod or a pod template."""
    inits = pod["spec"].get("initContainers", [])
    lasting = [*pod["spec"].get("containers", []), *filter(is_sidecar, inits)]
    mains, firsts = (
        [gpus_in(c.get("resources") or {}) for c in part] for part in (lasting, inits)
    )
    claimed = (pod.get("metadata", {}).get("annotations") or {}).get(CLAIMED_ANNOTATION, 0)
    return max([sum(mains), *firsts]) + whole_number(claimed)


def is_sidecar(init_container: Object) -> bool:
    return init_container.get("restartPolicy") == "Always"


def without_gpus(resources: Object) -> Object:
    gpus = _gpu_limits(resources)
    return resources | {
        part: {name: amount for name, amount in resources[part].items() if name not in gpus}
        for part in ("limits", "requests")
        if resources.get(part)
    }


def gpus_of_job(job: Object) -> int:
    """Count a Job's GPUs. A malformed template, which the API server will refuse, has none."""
    try:
        return gpus_of_pod(job["spec"]["template"]) * int(job["spec"].get("parallelism", 1))
    except (AttributeError, KeyError, TypeError):
        return 0


def with_default_requests(resources: Object, defaults: Object) -> Object:
    """Add the default request of each resource that has neither a request nor a limit."""
    given = (resources.get("limits") or {}) | (resources.get("requests") or {})
    missing = {name: amount for name, amount in defaults.items() if name not in given}
    return (
        resources | {"requests": missing | (resources.get("requests") or {})}
        if missing
        else resources
    )


def forgotten_gpu(resources: Object, default: Object) -> StudyWarning | None:
    """Warn of resources that drop the default GPU, unless they are {} or set it to 0."""
    resources = {part: amounts for part, amounts in resources.items() if part != "claims"}
    if not resources or _gpu_limits(resources) or not gpus_in(default):
        return None
    whole = resources | {"limits": _gpu_limits(default) | (resources.get("limits") or {})}
    message = (
        f"Trials run without a GPU. {_WHOLE_BLOCK} {json.dumps(whole)}. To train on CPUs without "
        "this warning, set the GPU's limit to 0."
    )
    return StudyWarning(reason="NoGpu", message=message[:MAX_MESSAGE])


def advice_on_memory(resources: Object, devices: Object) -> str:
    """Return advice after an OOM kill. `devices` are the study's, which this pod lacked."""
    limits = resources.get("limits", {}) | devices
    # The API server copies each limit to a missing request, and will do so again.
    requests = {n: v for n, v in resources.get("requests", {}).items() if v != limits.get(n)}
    advice = "Raise spec.resources.limits.memory."
    if "memory" in limits:
        had = parse_quantity(limits["memory"])
    else:
        advice = "Its node had none left. Reserve enough in spec.resources.limits.memory."
        # A limit reserves nothing beside a smaller request, such as the chart's default.
        had = max(parse_quantity(requests.pop("memory", 0)), parse_quantity("8Gi"))
    whole = {"limits": limits | {"memory": f"{math.ceil(2 * had / 2**20)}Mi"}}
    whole |= {"requests": requests} if requests else {}
    return f"The trainer ran out of memory. {advice} {_WHOLE_BLOCK} {json.dumps(whole)}"


def advice_on_disk(eviction: str) -> str:
    return (
        "The pod exceeded its disk limit. Raise ephemeral-storage in both the requests and the "
        "limits of spec.resources, which replaces the chart's default as a whole, or the volume's "
        f"sizeLimit. {eviction}"
    )


def whole_number(amount: object) -> int:
    """Round a quantity up. Anything else, which the API server will refuse, gives 0."""
    try:
        return max(0, math.ceil(parse_quantity(str(amount))))
    except (ArithmeticError, ValueError):
        return 0


def _gpu_limits(resources: Object) -> Object:
    limits = (resources.get("limits") or {}).items()
    return {n: v for n, v in limits if n.endswith("/gpu") or n.startswith(_GPU_SHARES)}
