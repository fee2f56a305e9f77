"""Adds the launcher to a pod whose image lacks it."""

from boss_core.programs import Container
from boss_operator.kube_api import Object
from boss_operator.settings import LauncherSettings

_VOLUME = "boss-launcher"
_FOLDER = f"/{_VOLUME}"
_IN_OUR_IMAGE = "/opt/launcher"
_SHARED = "cpu", "memory", "ephemeral-storage"
_LAUNCHER = ["-m", "boss_trial.launcher"]
_BUNDLED = [
    f"{_FOLDER}/loader",
    "--library-path",
    f"{_FOLDER}/libraries",
    f"{_FOLDER}/python",
    "-X",
    "utf8",
]

INJECTED = [*_BUNDLED, *_LAUNCHER]
IN_OPERATOR_IMAGE = ["python", *_LAUNCHER]
WORKER = [*_BUNDLED, "-m", "boss_trial.worker"]
MOUNT = {"name": _VOLUME, "mountPath": _FOLDER, "readOnly": True}


def container_fields(container: Container, settings: LauncherSettings) -> Object:
    """Return the fields of the trainer's container that make it run the launcher."""
    match container.launcher:
        case "Injected":
            return {
                "command": INJECTED,
                "volumeMounts": [MOUNT],
                # Scripts write caches and logs wherever their image lets them.
                "securityContext": {"readOnlyRootFilesystem": False},
            }
        case "InOperatorImage":
            return {**_our_image(settings), "command": IN_OPERATOR_IMAGE}
    return {}


def pod_fields(container: Container, settings: LauncherSettings, security: Object) -> Object:
    """Return the pod's fields that the launcher needs. `security` is our containers' context."""
    fields: Object = {}
    if settings.user and container.launcher:
        fields["securityContext"] = {"runAsUser": settings.user, "runAsGroup": settings.user}
    if container.launcher == "Injected":
        fields |= bundle_fields(settings, security)
    return fields


def bundle_fields(settings: LauncherSettings, security: Object) -> Object:
    """Return the init container and the volume that bring the launcher and the worker."""
    copier = {
        "name": _VOLUME,
        **_our_image(settings),
        # With their times, or Python would take all its bytecode for stale.
        "command": ["sh", "-c", f"exec cp -Rp {_IN_OUR_IMAGE}/* {_FOLDER}"],
        "securityContext": security,
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [{"name": _VOLUME, "mountPath": _FOLDER}],
    }
    return {"initContainers": [copier], "volumes": [{"name": _VOLUME, "emptyDir": {}}]}


def share_resources(pod: Object, resources: Object) -> None:
    """Give the init container the trainer's resources, with which it passes the same quotas."""
    for container in pod["spec"].get("initContainers", []):
        if container["name"] == _VOLUME:
            ours = {
                part: {n: v for n, v in resources[part].items() if n in _SHARED}
                for part in resources.keys() & {"limits", "requests"}
            }
            container.setdefault("resources", ours)


def _our_image(settings: LauncherSettings) -> Object:
    return {"image": settings.image, "imagePullPolicy": settings.image_pull_policy}
