"""Tells a pod which of its variables and files come from Secrets, so that it hides them."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from boss_core.redaction import MOUNT_PREFIX, SECRET_PREFIX
from boss_operator.kube_api import Object

_SECRETS_STORE_DRIVER = "secrets-store"  # as in secrets-store.csi.k8s.io, and GKE's own


def mark_secrets(trainer: Object, volumes: list[Object]) -> None:
    """Give each value from a Secret a second name, and name the path of each mounted one.

    The operator cannot read Secrets, so it does not even know which variables `envFrom` brings.
    """
    trainer["env"] += [
        {"name": SECRET_PREFIX + variable["name"], "valueFrom": variable["valueFrom"]}
        for variable in trainer["env"]
        if "secretKeyRef" in (variable.get("valueFrom") or {})
    ]
    if whole := [source for source in trainer.get("envFrom") or [] if "secretRef" in source]:
        trainer["envFrom"] += [
            source | {"prefix": f"{SECRET_PREFIX}{index}_"} for index, source in enumerate(whole)
        ]
    by_name = {volume["name"]: volume for volume in volumes}
    paths = (
        path
        for mount in trainer["volumeMounts"]
        for path in _secret_paths(mount, by_name.get(mount["name"], {}))
    )
    trainer["env"] += [{"name": f"{MOUNT_PREFIX}{n}", "value": p} for n, p in enumerate(paths)]


def _secret_paths(mount: Object, volume: Object) -> Iterator[str]:
    """Yield the mount's secret paths: all of it, unless a projection lists its files."""
    names: list[str] = []
    if "secret" in volume or _SECRETS_STORE_DRIVER in (volume.get("csi") or {}).get("driver", ""):
        names.append("")
    for source in (volume.get("projected") or {}).get("sources") or []:
        if "secret" in source:
            names += [item["path"] for item in source["secret"].get("items") or []] or [""]
        elif "serviceAccountToken" in source:
            names.append(source["serviceAccountToken"]["path"])
    root, part = mount["mountPath"], mount.get("subPath") or ""
    for name in dict.fromkeys(names):
        if not name or mount.get("subPathExpr"):
            yield root
        elif PurePosixPath(name).is_relative_to(part):
            yield str(root / PurePosixPath(name).relative_to(part))
