"""Refuses a study's pod template if it leads to the operator's credentials.

The operator makes the pod, so Kubernetes does not ask whether the study's author could have.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from boss_core.api import reasons
from boss_operator.kube_api import Object
from boss_operator.ledger.records import Fault
from boss_operator.settings import ReleaseSettings

POD_SECURITY_LABEL = "pod-security.kubernetes.io/enforce"

_Path = tuple[str, ...]
# Of every release of the chart, as two may share a namespace.
_NAME_LABEL = ("metadata", "labels", "app.kubernetes.io/name"), "boss-operator"
_ANY_RELEASE = "*boss-operator*"
_SERVERS_SECRETS = "postgres", "store-admin", "store-grpc"
_HARMLESS_CAPABILITIES = {
    # Those of Pod Security's baseline level, which any container has unless it drops them.
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD"),
    *("NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
    *("IPC_LOCK", "SYS_NICE", "SYS_PTRACE"),  # for NCCL and profilers
}
# Where nodes keep processes, disks, sockets, their own keys and their pods' volumes.
_SYSTEM_FOLDERS = (
    *("/dev", "/etc", "/proc", "/root", "/run", "/sys", "/var"),
    *("/home/kubernetes", "/mnt/k8s-disks", "/mnt/stateful_partition"),
    "/opt/local-path-provisioner",
)


def refusal(
    template: Object,
    pod: Object,
    namespace: str,
    release: ReleaseSettings,
    namespace_labels: Callable[[], dict[str, str]],
) -> Fault | None:
    """Return why the `template` is refused, if it is. `pod` is the merged result."""
    values = list(_leaves(template))
    for path, value in values:
        if (path, value) == _NAME_LABEL:
            return _fault(path, "would let the pod pose as one of the operator's. Remove it.")
        if namespace == release.namespace and (name := _release_object(path, value, release)):
            return _fault(path, f"names {name}, which belongs to the operator. Use your own.")
    path = next(_host_access(values, _written_volumes(pod)), ())
    if path and POD_SECURITY_LABEL not in namespace_labels():
        return _fault(
            path,
            "gives access to the node, and so to the Secrets of other pods. Only a data folder "
            "that is "
            "mounted read-only is allowed. If you trust this namespace with its nodes, run: "
            f"kubectl label namespace {namespace} {POD_SECURITY_LABEL}=privileged",
        )
    return None


def _fault(path: _Path, problem: str) -> Fault:
    field = "".join(f"[{step}]" if step.isdigit() else f".{step}" for step in path)
    return Fault.configuration(reasons.POD_REFUSED, f"spec.podTemplate{field} {problem}")


def _leaves(node: Any, path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    if isinstance(node, dict):
        for key, child in node.items():
            yield from _leaves(child, (*path, key))
    elif isinstance(node, list):
        for index, child in enumerate(node):
            yield from _leaves(child, (*path, str(index)))
    else:
        yield path, node


def _release_object(path: _Path, value: Any, release: ReleaseSettings) -> str | None:
    """Return the release's Secret, claim or account that a field names, if any.

    It goes by what fields are called, as pods gain new ways to name a Secret.
    """
    fields, patterns = ".".join(path).lower(), []
    prefixes = release.fullname, _ANY_RELEASE  # the first may have been cut short
    # Some admission webhooks mount what an annotation names.
    if "secret" in fields or "annotations" in path:
        # Helm stores the release's values, and some clusters each account's token.
        patterns += [*release.secrets, "sh.helm.release.*", *(f"{p}*-token-*" for p in prefixes)]
        patterns += [f"{prefix}-{name}" for prefix in prefixes for name in _SERVERS_SECRETS]
    if "claimname" in fields or "datasource" in fields or "annotations" in path:
        patterns += [*release.claims, *(f"data-{prefix}-*" for prefix in prefixes)]
    if "serviceaccount" in fields and value != f"{release.fullname}-trainer":
        patterns += [*prefixes, f"{release.fullname}-*"]
    names = re.findall(r"[a-z0-9.-]+", str(value))
    return next((name for name in names if any(fnmatchcase(name, p) for p in patterns)), None)


def _written_volumes(pod: Object) -> list[Any]:
    """Return the writable volumes. In these, a pod can leave a link for the next to mount."""
    found = dict(_leaves(pod))
    return [
        value
        for path, value in found.items()
        if path[-3:-2] == ("volumeMounts",)
        and path[-1] == "name"
        and found.get((*path[:-1], "readOnly")) is not True
    ]


def _host_access(values: list[tuple[_Path, Any]], written: list[Any]) -> Iterator[_Path]:
    found = dict(values)
    for path, value in values:
        match path:
            case ("spec", "hostNetwork" | "hostPID") | ("spec", *_, "privileged") if value:
                yield path
            case ("spec", *_, "capabilities", "add", _) if value not in _HARMLESS_CAPABILITIES:
                yield path
            case ("spec", "volumes", index, "hostPath", "path"):
                name = found.get(("spec", "volumes", index, "name"))
                if name in written or _is_system_folder(str(value)):
                    yield path


def _is_system_folder(folder: str) -> bool:
    folder = posixpath.normpath(f"/{folder.lstrip('/')}")
    return any(posixpath.commonpath([folder, own]) in (folder, own) for own in _SYSTEM_FOLDERS)
