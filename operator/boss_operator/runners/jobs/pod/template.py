"""Merges pod templates, and finds their parts."""

from typing import Any

from boss_operator.kube_api import Object

CONTAINER = "trainer"
# A pod template may hold anything. One that is malformed is left for the API server to explain.
MALFORMED = (AttributeError, KeyError, StopIteration, TypeError)

_MERGE_KEYS = {"volumeMounts": "mountPath"}


def merged(base: Any, overlay: Any, field: str = "") -> Any:
    """Merge maps by key, and lists of named things by name. Anything else is replaced."""
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: merged(base.get(key), value, key) for key, value in overlay.items()}
    key = _MERGE_KEYS.get(field, "name")
    if not (all_have(key, base) and all_have(key, overlay)):
        return overlay
    items = {item[key]: item for item in base}
    for item in overlay:
        # A variable or a volume has one source, so halves of two would be invalid.
        whole = field not in ("containers", "initContainers")
        items[item[key]] = item if whole else merged(items.get(item[key]), item)
    return list(items.values())


def all_have(key: str, items: Any) -> bool:
    return isinstance(items, list) and all(
        isinstance(item, dict) and isinstance(item.get(key), str) for item in items
    )


def trainer_of(pod: Object) -> Object:
    containers: list[Object] = pod["spec"]["containers"]
    return next(container for container in containers if container["name"] == CONTAINER)


def resources_of(pod: Object) -> list[Object]:
    containers = [*pod["spec"]["containers"], *(pod["spec"].get("initContainers") or [])]
    return [container["resources"] for container in containers if container.get("resources")]
