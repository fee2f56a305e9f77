"""What the pod of a script has beyond a trainer's: the launcher, in an image that lacks it."""

from boss_core.contract import Assignment
from boss_core.programs.script.assignments import ExportScript, TrainScript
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


def trainer_fields(assignment: Assignment, settings: LauncherSettings) -> Object:
    """How the container named trainer differs."""
    match assignment:
        case TrainScript(script=script):
            return {
                **({"image": script.image} if script.image else {}),
                "command": LAUNCHER,
                "volumeMounts": [MOUNT],
                # Scripts write caches and logs wherever their image lets them.
                "securityContext": {"readOnlyRootFilesystem": False},
            }
        case ExportScript():
            return {**_our_image(settings), "command": ["python", *_LAUNCHER]}
    return {}


def pod_fields(assignment: Assignment, settings: LauncherSettings, security: Object) -> Object:
    """How the rest of the pod differs. `security` is the context of our containers."""
    fields: Object = {}
    if settings.user and isinstance(assignment, TrainScript | ExportScript):
        fields["securityContext"] = {"runAsUser": settings.user, "runAsGroup": settings.user}
    if isinstance(assignment, TrainScript):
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
