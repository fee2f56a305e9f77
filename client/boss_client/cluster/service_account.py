"""Reaches the cluster from one of its pods, whose image need not have kubectl.

Kubernetes' own client would make the light install a third larger, for three kinds of request.
"""

import json
import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from http import HTTPStatus
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from boss_client.cluster.base import FIELD_MANAGER
from boss_client.errors import ServerError
from boss_core.api.resources import VERSION

MOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_HOST, _PORT = "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class ServiceAccount:
    """A `Cluster` that calls the API server with the pod's token."""

    namespace: str

    @staticmethod
    def is_mounted() -> bool:
        return {_HOST, _PORT} <= os.environ.keys() and (MOUNT / "token").exists()

    @staticmethod
    def own_namespace() -> str:
        return (MOUNT / "namespace").read_text().strip()

    def within(self, namespace: str) -> Self:
        return replace(self, namespace=namespace)

    def resolved(self) -> Self:
        return self

    def get(self, resource: str, name: str) -> dict[str, Any] | None:
        return self._request("GET", self._path(resource, name), may_be_missing=True) or None

    def get_all(self, resource: str) -> list[dict[str, Any]]:
        return list(self._request("GET", self._path(resource))["items"])

    def apply(self, resource: str, manifest: dict[str, Any]) -> dict[str, Any]:
        path = self._path(resource, manifest["metadata"]["name"])
        query = f"fieldManager={FIELD_MANAGER}&force=true&fieldValidation=Strict"
        return self._request("PATCH", f"{path}?{query}", json.dumps(manifest))

    def endpoint(self, pod: str, port: int, service: str) -> AbstractContextManager[str]:
        return nullcontext(service)

    def _path(self, resource: str, *name: str) -> str:
        plural, _, group = resource.partition(".")
        steps = (quote(step, safe="") for step in ("namespaces", self.namespace, plural, *name))
        return "/".join([f"/apis/{group}/{VERSION}" if group else "/api/v1", *steps])

    def _request(
        self, method: str, path: str, body: str | None = None, *, may_be_missing: bool = False
    ) -> dict[str, Any]:
        import urllib3  # slow to import, and most commands have no use for it

        headers = {
            "Authorization": f"Bearer {(MOUNT / 'token').read_text().strip()}",  # it is rotated
            "Content-Type": "application/apply-patch+yaml",
        }
        host, port, authority = os.environ[_HOST], int(os.environ[_PORT]), str(MOUNT / "ca.crt")
        try:
            with urllib3.HTTPSConnectionPool(host, port, ca_certs=authority) as server:
                answer = server.request(
                    method, path, body=body, headers=headers, timeout=_TIMEOUT_SECONDS
                )
        except urllib3.exceptions.HTTPError as error:
            raise ServerError(f"Could not reach the API server: {error}") from error
        if answer.status == HTTPStatus.NOT_FOUND and may_be_missing:
            return {}
        is_json = answer.headers.get("Content-Type") == "application/json"
        if answer.status >= HTTPStatus.MULTIPLE_CHOICES:
            why = answer.json().get("message") if is_json else f"{answer.reason}: {path}"
            raise ServerError(f"The API server refused: {why}")
        return dict(answer.json())
