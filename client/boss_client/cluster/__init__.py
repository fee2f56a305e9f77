"""Reaches the resources and the store of a cluster."""

import os
import shutil
from pathlib import Path

from boss_client.cluster.base import Cluster
from boss_client.cluster.kubectl import Kubectl
from boss_client.cluster.service_account import ServiceAccount

__all__ = ["Cluster", "connect"]


def connect(namespace: str | None, context: str | None, kubeconfig: Path | None) -> Cluster:
    """Return the cluster through kubectl, unless this is a pod with no kubectl or kubeconfig."""
    names_a_kubeconfig = context or kubeconfig or os.getenv("KUBECONFIG")
    if not (names_a_kubeconfig or shutil.which("kubectl")) and ServiceAccount.is_mounted():
        return ServiceAccount(namespace or ServiceAccount.own_namespace())
    return Kubectl(namespace, context, kubeconfig)
