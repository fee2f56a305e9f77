"""Makes the bundled servers' volume claims, and finds out whether they will get volumes."""

import time
from http import HTTPStatus

from kubernetes import client

from boss_operator.kube_api import Object

_TIMEOUT = 30


def claim_problem(core: client.CoreV1Api, namespace: str, claim: Object, value: str) -> str | None:
    """Make the claim unless it exists, and return why it cannot be bound, with advice.

    `value` names the chart's value for its class. Only trying can tell: volumes that were made by
    hand need no class, and to list classes takes rights to the whole cluster.
    """
    name, is_new = claim["metadata"]["name"], False
    try:
        core.read_namespaced_persistent_volume_claim(name, namespace, _request_timeout=_TIMEOUT)
    except client.ApiException as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        core.create_namespaced_persistent_volume_claim(namespace, claim, _request_timeout=_TIMEOUT)
        is_new = True
    if not (cause := _why_unbound(core, namespace, name)):
        return None
    if not is_new:
        return (
            f"The volume claim {name} gets no volume: {cause}. Its class is fixed, so create that "
            f"StorageClass. Or uninstall, delete the claim, and install with {value} set."
        )
    # A claim's class cannot be changed, and the next attempt would find this one.
    core.delete_namespaced_persistent_volume_claim(name, namespace, _request_timeout=_TIMEOUT)
    return (
        f"The volume claim {name} gets no volume: {cause}. "
        f"Set {value} to a name that `kubectl get storageclass` lists."
    )


def _why_unbound(core: client.CoreV1Api, namespace: str, name: str) -> str | None:
    """Wait for Kubernetes to bind the claim or to report on it. Silence counts as no problem."""
    deadline = time.monotonic() + _TIMEOUT
    while time.monotonic() < deadline:
        claim = core.read_namespaced_persistent_volume_claim(
            name, namespace, _request_timeout=_TIMEOUT
        )
        if claim.spec.volume_name:
            return None
        selector, kind = f"involvedObject.uid={claim.metadata.uid}", claim.spec.storage_class_name
        events = core.list_namespaced_event(
            namespace, field_selector=selector, _request_timeout=_TIMEOUT
        ).items
        if events:
            # The others, as while it waits for its pod or for a provisioner, show a class at work.
            last = max(events, key=lambda e: e.last_timestamp or e.metadata.creation_timestamp)
            if not kind and last.reason == "FailedBinding":
                return "the cluster has no default StorageClass"
            if last.reason == "ProvisioningFailed" and f'"{kind}" not found' in last.message:
                return f"the cluster has no StorageClass {kind}"
            return None
        time.sleep(0.2)
    return None
