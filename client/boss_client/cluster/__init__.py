"""Reaches the resources and the store of a cluster."""

import os
import shutil
from pathlib import Path
from typing import Any, Protocol, Self

from boss_client.cluster.kubectl import Kubectl
from boss_client.cluster.service_account import ServiceAccount

Object = dict[str, Any]


class Cluster(Protocol):
    """One namespace. A `resource` is a plural, with its group unless that is the core one."""

    @property
    def namespace(self) -> str | None: ...

    def within(self, namespace: str) -> Self: ...

    def get(self, resource: str, name: str) -> Object | None: ...

    def get_all(self, resource: str) -> list[Object]: ...

    def apply(self, resource: str, manifest: Object) -> Object: ...


def reach(namespace: str | None, context: str | None, kubeconfig: Path | None) -> Cluster:
    """Through kubectl, unless this is a pod that has none and that names no kubeconfig."""
    names_a_kubeconfig = context or kubeconfig or os.getenv("KUBECONFIG")
    if not (names_a_kubeconfig or shutil.which("kubectl")) and ServiceAccount.is_mounted():
        return ServiceAccount(namespace or ServiceAccount.own_namespace())
    return Kubectl(namespace, context, kubeconfig)
