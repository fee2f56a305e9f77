"""Builds the pod of one attempt: ours, under the chart's templates, under the study's."""

import contextlib
import copy
import json
import re
from functools import reduce
from typing import Any

from boss_core.api.spec import StudySpec
from boss_core.contract import GPUS_VARIABLE, Assignment
from boss_core.contract.workers import DISK_BYTES_VARIABLE
from boss_core.programs import Container
from boss_operator.kube_api import Object
from boss_operator.runners import STOP_GRACE_SECONDS
from boss_operator.runners.jobs.pod import launcher
from boss_operator.runners.jobs.pod.claims import NO_CLAIMS, Claims
from boss_operator.runners.jobs.pod.resources import (
    CLAIMED_ANNOTATION,
    gpus_in,
    whole_number,
    with_default_requests,
    without_gpus,
)
from boss_operator.runners.jobs.pod.secrets import mark_secrets
from boss_operator.settings import Settings, StoreSettings

CONTAINER = "trainer"

_BUILT_IN_TRAINER = ["python", "-m", "boss_trainer"]
_BUILT_IN_WORKER = ["python", "-m", "boss_trainer.worker"]
_SECURITY = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "readOnlyRootFilesystem": True,
}
_STORE_KEYS = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
# A proxy must be up before the trainer, last until its snapshot is saved, and then end. A native
# sidecar does. The second annotation is for an Istio that does not know the first.
_ISTIO = {
    "sidecar.istio.io/nativeSidecar": "true",
    "proxy.istio.io/config": json.dumps(
        {
            "holdApplicationUntilProxyStarts": True,
            "proxyMetadata": {"EXIT_ON_ZERO_ACTIVE_CONNECTIONS": "true"},
        }
    ),
}
_SELECTS_GPU_NODES = re.compile("accelerator|gpu|compute-class")
_MERGE_KEYS = {"volumeMounts": "mountPath"}
# A pod template may hold anything. One that is malformed is left for the API server to explain.
_MALFORMED = (AttributeError, KeyError, StopIteration, TypeError)


def build_pod(
    assignment: Assignment,
    spec: StudySpec,
    settings: Settings,
    variables: dict[str, str],
    claims: Claims = NO_CLAIMS,
) -> Object:
    """The pod template, with a trial's devices."""
    container = spec.program.container(assignment)
    ours = _default_pod(settings, variables)
    ours = merged(ours, {"spec": launcher.pod_fields(container, settings.launcher, _SECURITY)})
    own = launcher.trainer_fields(container, settings.launcher)
    pod = _layered(ours, own, spec, settings, claims)
    if claims.total:
        pod = merged(pod, {"metadata": {"annotations": {CLAIMED_ANNOTATION: str(claims.total)}}})
    with contextlib.suppress(*_MALFORMED):
        trainer = trainer_of(pod)
        defaults = settings.trainer.default_requests
        trainer["resources"] = with_default_requests(trainer["resources"], defaults)
        launcher.share_resources(pod, trainer["resources"])
        named = {variable["name"] for variable in trainer["env"]}
        derived = _endpoint_variables(trainer, container, spec, settings.store)
        if assignment.needs_gpu:
            derived[GPUS_VARIABLE] = str(gpus_of_trainer(trainer["resources"], claims) or "")
        trainer["env"][:0] = _as_env({n: v for n, v in derived.items() if n not in named})
        mark_secrets(trainer, pod["spec"]["volumes"])
    return pod


def build_check_pods(command: list[str], settings: Settings) -> list[Object]:
    """Return the pods to try for a command of our own, with the identity that trials are given."""
    container = {
        "name": CONTAINER,
        "image": settings.launcher.image,
        "imagePullPolicy": settings.launcher.image_pull_policy,
        "command": command,
        "resources": settings.trainer.resources,
    }
    layers = [
        _default_pod(settings, {"AWS_ENDPOINT_URL_S3": settings.store.endpoint}),
        *settings.trainer.pod_templates,
        {"spec": {"containers": [container], "restartPolicy": "Never"}},
    ]
    pods, _ = without_devices(reduce(merged, layers))
    for pod in pods:
        trainer_of(pod)["resources"] = {"limits": {"cpu": "500m", "memory": "256Mi"}}
    return pods


def as_worker(pod: Object, settings: Settings) -> Object:
    """The same pod, with a worker that runs its command for each attempt."""
    with contextlib.suppress(*_MALFORMED):
        command = trainer_of(pod)["command"]
        trainer_of(pod)["env"] += _disk_limit(pod)
        if command == _BUILT_IN_TRAINER:
            trainer_of(pod)["command"] = _BUILT_IN_WORKER
        elif command == launcher.LAUNCHER:
            trainer_of(pod)["command"] = launcher.WORKER
        else:
            brought = launcher.bundle_fields(settings.launcher, _SECURITY)
            brought["containers"] = [{"name": CONTAINER, "volumeMounts": [launcher.MOUNT]}]
            pod = merged({"spec": brought}, pod)
            trainer_of(pod)["command"] = [*launcher.WORKER, *command]
            launcher.share_resources(pod, trainer_of(pod)["resources"])
    return pod


def _disk_limit(pod: Object) -> list[Object]:
    """The variable for what /tmp may hold. More gets the pod evicted, though there seems room."""
    tmp = next(volume for volume in pod["spec"]["volumes"] if volume["name"] == "tmp")
    if (folder := tmp.get("emptyDir")) is None:
        return []
    if size := folder.get("sizeLimit"):
        own = (trainer_of(pod)["resources"].get("limits") or {}).get("ephemeral-storage", size)
        return _as_env({DISK_BYTES_VARIABLE: str(min(whole_number(size), whole_number(own)))})
    # From the kubelet, as a LimitRange or GKE Autopilot may set a limit after us.
    limit = {"resourceFieldRef": {"resource": "limits.ephemeral-storage"}}
    return [{"name": DISK_BYTES_VARIABLE, "valueFrom": limit}]


def trainer_of(pod: Object) -> Object:
    containers: list[Object] = pod["spec"]["containers"]
    return next(container for container in containers if container["name"] == CONTAINER)


def trainer_resources(spec: StudySpec, settings: Settings, claims: Claims = NO_CLAIMS) -> Object:
    """A trial's resources, after all the templates are merged."""
    with contextlib.suppress(*_MALFORMED):
        resources: Object = trainer_of(_layered({}, {}, spec, settings, claims))["resources"]
        gpus_of_trainer(resources, claims)  # raises if they are malformed
        return resources
    return {}


def gpus_of_trainer(resources: Object, claims: Claims) -> int:
    return gpus_in(resources) + claims.used_by(resources)


def claim_references(spec: StudySpec, settings: Settings) -> list[Object]:
    """The resourceClaims of a trial's pod."""
    with contextlib.suppress(*_MALFORMED):
        references = _layered({}, {}, spec, settings)["spec"].get("resourceClaims")
        return references if _all_have("name", references) else []
    return []


def merged(base: Any, overlay: Any, field: str = "") -> Any:
    """Maps merge by key, and lists of named things by name. Anything else is replaced."""
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: merged(base.get(key), value, key) for key, value in overlay.items()}
    key = _MERGE_KEYS.get(field, "name")
    if not (_all_have(key, base) and _all_have(key, overlay)):
        return overlay
    items = {item[key]: item for item in base}
    for item in overlay:
        # A variable or a volume has one source, so halves of two would be invalid.
        whole = field not in ("containers", "initContainers")
        items[item[key]] = item if whole else merged(items.get(item[key]), item)
    return list(items.values())


def _all_have(key: str, items: Any) -> bool:
    return isinstance(items, list) and all(
        isinstance(item, dict) and isinstance(item.get(key), str) for item in items
    )


def _layered(
    ours: Object, trainer: Object, spec: StudySpec, settings: Settings, claims: Claims = NO_CLAIMS
) -> Object:
    default = settings.trainer.resources
    default = without_gpus(default) if claims.total else default
    resources = default if spec.resources is None else spec.resources.to_dict()
    container = {"name": CONTAINER, "resources": resources}
    layers = [
        ours,
        *settings.trainer.pod_templates,
        {"spec": {"containers": [container | trainer]}},
        spec.pod_template or {},
        {"spec": {"restartPolicy": "Never"}},
    ]
    pod: Object = copy.deepcopy(reduce(merged, layers))
    with contextlib.suppress(*_MALFORMED):
        # A pod holds what it claims, even if no container can see it.
        used = {use["name"] for each in _resources_of(pod) for use in each.get("claims") or []}
        if unused := [{"name": name} for name in claims.gpus if name not in used]:
            trainer_of(pod)["resources"].setdefault("claims", []).extend(unused)
    return pod


def _resources_of(pod: Object) -> list[Object]:
    containers = [*pod["spec"]["containers"], *(pod["spec"].get("initContainers") or [])]
    return [container["resources"] for container in containers if container.get("resources")]


def without_devices(pod: Object) -> tuple[list[Object], Object]:
    """Return the pods to try for work that needs no GPU, and the devices that they go without.

    The first may use the trials' nodes, which can be the only ones. GKE Autopilot refuses that to
    a pod without a GPU, so the second keeps off them.
    """
    beside = copy.deepcopy(pod)
    devices: Object = {}
    with contextlib.suppress(*_MALFORMED):
        beside["spec"].pop("resourceClaims", None)
        ((beside["metadata"] or {}).get("annotations") or {}).pop(CLAIMED_ANNOTATION, None)
        for resources in _resources_of(beside):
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


def _endpoint_variables(
    trainer: Object, container: Container, spec: StudySpec, store: StoreSettings
) -> dict[str, str]:
    """AWS_ENDPOINT_URL would also send a workload identity's login to the S3 server.

    The user's own code may read it, so it is still given where no login of ours depends on it.
    """
    if any(v["name"] == "AWS_ENDPOINT_URL" and v.get("value") != "" for v in trainer["env"]):
        return {}  # a template names another address, which the S3-only variable would hide
    variables = {"AWS_ENDPOINT_URL_S3": store.endpoint}
    is_ours = container.launcher or trainer["command"] == _BUILT_IN_TRAINER
    if not is_ours or (spec.program.user_code and store.secret_name):
        variables["AWS_ENDPOINT_URL"] = store.endpoint
    return variables


def _default_pod(settings: Settings, variables: dict[str, str]) -> Object:
    env = _as_env(
        {
            **variables,
            "AWS_DEFAULT_REGION": settings.store.region,
            "HOME": "/tmp",
            "USER": "trainer",  # torch asks for it, and the UID has no passwd entry
        }
    )
    # Else torch starts a thread for each core of the node, and they are throttled together.
    cpu_limit = {"resourceFieldRef": {"resource": "limits.cpu"}}
    env.append({"name": "OMP_NUM_THREADS", "valueFrom": cpu_limit})
    container = {
        "name": CONTAINER,
        "imagePullPolicy": settings.trainer.image_pull_policy,
        "command": _BUILT_IN_TRAINER,
        "env": env + _credentials(settings.store),
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [
            {"name": "tmp", "mountPath": "/tmp"},
            {"name": "shm", "mountPath": "/dev/shm"},
        ],
        "securityContext": _SECURITY,
    }
    return {
        "metadata": {"annotations": _ISTIO},
        "spec": {
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "terminationGracePeriodSeconds": STOP_GRACE_SECONDS,
            "securityContext": {
                "runAsNonRoot": True,
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "containers": [container],
            "volumes": [
                {"name": "tmp", "emptyDir": {}},
                # With no size, loaders and ranks may fill it up to the pod's memory limit.
                {"name": "shm", "emptyDir": {"medium": "Memory"}},
            ],
        },
    }


def _as_env(variables: dict[str, str]) -> list[Object]:
    return [{"name": name, "value": value} for name, value in variables.items() if value]


def _credentials(store: StoreSettings) -> list[Object]:
    names = _STORE_KEYS if store.secret_name else []
    return [
        {"name": name, "valueFrom": {"secretKeyRef": {"name": store.secret_name, "key": name}}}
        for name in names
    ]
