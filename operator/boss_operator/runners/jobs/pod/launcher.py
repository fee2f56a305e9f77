"""What the pod of a script has beyond a trainer's: the launcher, in an image that lacks it."""

from boss_core.programs import Container
from boss_operator.kube_api import Object
from boss_operator.settings import LauncherSettings

_VOLUME = "boss-launcher"
_FOLDER = f"/{_VOLUME}"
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

LAUNCHER = [*_BUNDLED, *_LAUNCHER]
WORKER = [*_BUNDLED, "-m", "boss_trial.worker"]
MOUNT = {"name": _VOLUME, "mountPath": _FOLDER, "readOnly": True}


def trainer_fields(container: Container, settings: LauncherSettings) -> Object:
    """Return the fields of the container named trainer that the program decides."""
    if container.launcher == "InOperatorImage":
        return {**_our_image(settings), "command": ["python", *_LAUNCHER]}
    if container.launcher == "Injected":
        return {
            "image": container.image,
            "command": LAUNCHER,
            "volumeMounts": [MOUNT],
            # Scripts write caches and logs wherever their image lets them.
            "securityContext": {"readOnlyRootFilesystem": False},
        }
    command = {"command": container.command} if container.command else {}
    return {"image": container.image, **command}


def pod_fields(container: Container, settings: LauncherSettings, security: Object) -> Object:
    """Return what the launcher needs of the pod. `security` is the context of our containers."""
    fields: Object = {}
    if settings.user and container.launcher:
        fields["securityContext"] = {"runAsUser": settings.user, "runAsGroup": settings.user}
    if container.launcher == "Injected":
        fields |= bundle_fields(settings, security)
    return fields


def bundle_fields(settings: LauncherSettings, security: Object) -> Object:
    """What copies the launcher and the worker to where `MOUNT` finds them."""
    copier = {
        "name": _VOLUME,
        **_our_image(settings),
        "command": ["python", "-m", "boss_trial.launcher.bundle", _FOLDER],
        "securityContext": security,
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [{"name": _VOLUME, "mountPath": _FOLDER}],
    }
    return {"initContainers": [copier], "volumes": [{"name": _VOLUME, "emptyDir": {}}]}


def share_resources(pod: Object, resources: Object) -> None:
    """With the script's own, the init container passes the same quotas and costs nothing more."""
    for container in pod["spec"].get("initContainers", []):
        if container["name"] == _VOLUME:
            ours = {
                part: {n: v for n, v in resources[part].items() if n in _SHARED}
                for part in resources.keys() & {"limits", "requests"}
            }
            container.setdefault("resources", ours)


def _our_image(settings: LauncherSettings) -> Object:
    return {"image": settings.image, "imagePullPolicy": settings.image_pull_policy}
