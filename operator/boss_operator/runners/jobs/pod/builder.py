"""Builds the pod of one attempt, by merging the chart's and the study's templates over ours."""

import contextlib
import copy
import json
from functools import reduce

from boss_core.api.spec import StudySpec
from boss_core.contract import GPUS_VARIABLE, Assignment
from boss_core.contract.workers import DISK_BYTES_VARIABLE
from boss_operator.kube_api import Object
from boss_operator.runners import STOP_GRACE_SECONDS
from boss_operator.runners.jobs.pod import launcher
from boss_operator.runners.jobs.pod.claims import NO_CLAIMS, Claims
from boss_operator.runners.jobs.pod.cpu_only import without_devices
from boss_operator.runners.jobs.pod.resources import (
    CLAIMED_ANNOTATION,
    gpus_in,
    whole_number,
    with_default_requests,
    without_gpus,
)
from boss_operator.runners.jobs.pod.secrets import mark_secrets
from boss_operator.runners.jobs.pod.template import (
    CONTAINER,
    MALFORMED,
    all_have,
    merged,
    resources_of,
    trainer_of,
)
from boss_operator.settings import Settings, StoreSettings

_DEFAULT_COMMAND = ["python", "-m", "boss_trainer"]
_OUR_COMMANDS = _DEFAULT_COMMAND, launcher.INJECTED, launcher.IN_OPERATOR_IMAGE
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


def build_pod(
    assignment: Assignment,
    spec: StudySpec,
    settings: Settings,
    variables: dict[str, str],
    claims: Claims = NO_CLAIMS,
) -> Object:
    """Return the pod template of an attempt, with a trial's devices."""
    container = spec.program.container(assignment)
    ours = _default_pod(settings, variables)
    ours = merged(ours, {"spec": launcher.pod_fields(container, settings.launcher, _SECURITY)})
    own: Object = {"image": container.image}
    if container.command:
        own["command"] = container.command
    own |= launcher.container_fields(container, settings.launcher)
    pod = _layered(ours, own, spec, settings, claims)
    if claims.total:
        pod = merged(pod, {"metadata": {"annotations": {CLAIMED_ANNOTATION: str(claims.total)}}})
    with contextlib.suppress(*MALFORMED):
        trainer = trainer_of(pod)
        defaults = settings.trainer.default_requests
        trainer["resources"] = with_default_requests(trainer["resources"], defaults)
        launcher.share_resources(pod, trainer["resources"])
        named = {variable["name"] for variable in trainer["env"]}
        derived = _endpoint_variables(trainer, settings.store)
        if assignment.needs_gpu:
            derived[GPUS_VARIABLE] = str(gpus_of_trainer(trainer["resources"], claims) or "")
        trainer["env"][:0] = _as_env({n: v for n, v in derived.items() if n not in named})
        if container.launcher == "Injected":
            trainer["env"] += _disk_limit(pod)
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


def as_worker(pod: Object, spec: StudySpec, settings: Settings) -> Object:
    """Return the pod with a worker that runs its command for each attempt."""
    with contextlib.suppress(*MALFORMED):
        command = trainer_of(pod)["command"]
        trainer_of(pod)["env"] += _disk_limit(pod)
        if command in _OUR_COMMANDS and command != spec.program.user_command:
            trainer_of(pod)["command"] = [*command[:-1], *spec.program.worker]
        else:
            injected = launcher.bundle_fields(settings.launcher, _SECURITY)
            injected["containers"] = [{"name": CONTAINER, "volumeMounts": [launcher.MOUNT]}]
            pod = merged({"spec": injected}, pod)
            trainer_of(pod)["command"] = [*launcher.WORKER, *command]
            launcher.share_resources(pod, trainer_of(pod)["resources"])
    return pod


def _disk_limit(pod: Object) -> list[Object]:
    """Return the variable with how much /tmp may hold before the pod is evicted."""
    if any(variable["name"] == DISK_BYTES_VARIABLE for variable in trainer_of(pod)["env"]):
        return []
    tmp = next(volume for volume in pod["spec"]["volumes"] if volume["name"] == "tmp")
    if (folder := tmp.get("emptyDir")) is None:
        return []
    if size := folder.get("sizeLimit"):
        own = (trainer_of(pod)["resources"].get("limits") or {}).get("ephemeral-storage", size)
        return _as_env({DISK_BYTES_VARIABLE: str(min(whole_number(size), whole_number(own)))})
    # From the kubelet, as a LimitRange or GKE Autopilot may set a limit after us.
    limit = {"resourceFieldRef": {"resource": "limits.ephemeral-storage"}}
    return [{"name": DISK_BYTES_VARIABLE, "valueFrom": limit}]


def trainer_resources(spec: StudySpec, settings: Settings, claims: Claims = NO_CLAIMS) -> Object:
    """Return a trial's resources, after all the templates are merged."""
    with contextlib.suppress(*MALFORMED):
        resources: Object = trainer_of(_layered({}, {}, spec, settings, claims))["resources"]
        gpus_of_trainer(resources, claims)  # raises if they are malformed
        return resources
    return {}


def gpus_of_trainer(resources: Object, claims: Claims) -> int:
    return gpus_in(resources) + claims.used_by(resources)


def claim_references(spec: StudySpec, settings: Settings) -> list[Object]:
    """Return the resourceClaims of a trial's pod."""
    with contextlib.suppress(*MALFORMED):
        references = _layered({}, {}, spec, settings)["spec"].get("resourceClaims")
        return references if all_have("name", references) else []
    return []


def _layered(
    ours: Object, trainer: Object, spec: StudySpec, settings: Settings, claims: Claims = NO_CLAIMS
) -> Object:
    default = settings.trainer.resources
    default = without_gpus(default) if claims.total else default
    resources = default if spec.resources is None else spec.resources.to_dict()
    layers = [
        ours,
        *settings.trainer.pod_templates,
        {"spec": {"containers": [{"name": CONTAINER, "resources": resources, **trainer}]}},
        spec.pod_template or {},
        {"spec": {"restartPolicy": "Never"}},
    ]
    pod: Object = copy.deepcopy(reduce(merged, layers))
    with contextlib.suppress(*MALFORMED):
        # A pod holds what it claims, even if no container can see it.
        used = {use["name"] for each in resources_of(pod) for use in each.get("claims") or []}
        if unused := [{"name": name} for name in claims.gpus if name not in used]:
            trainer_of(pod)["resources"].setdefault("claims", []).extend(unused)
    return pod


def _endpoint_variables(trainer: Object, store: StoreSettings) -> dict[str, str]:
    """Return the variables with the store's address.

    AWS_ENDPOINT_URL would also send a workload identity's login to the S3 server. So only another
    command than ours gets it, as the trial contract promises.
    """
    if any(v["name"] == "AWS_ENDPOINT_URL" and v.get("value") != "" for v in trainer["env"]):
        return {}  # a template names another address, which the S3-only variable would hide
    variables = {"AWS_ENDPOINT_URL_S3": store.endpoint}
    if trainer["command"] not in _OUR_COMMANDS:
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
        "command": _DEFAULT_COMMAND,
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
