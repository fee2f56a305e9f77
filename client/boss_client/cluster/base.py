"""What the client needs of a cluster."""

from contextlib import AbstractContextManager
from typing import Any, Protocol, Self

FIELD_MANAGER = "boss-client"

Object = dict[str, Any]


class Cluster(Protocol):
    """One namespace. A `resource` is a plural, with its group unless that is the core one."""

    @property
    def namespace(self) -> str | None: ...

    def within(self, namespace: str) -> Self: ...

    def resolved(self) -> Self:
        """Return a copy with an explicit namespace, even if that is the context's."""

    def get(self, resource: str, name: str) -> Object | None: ...

    def get_all(self, resource: str) -> list[Object]: ...

    def apply(self, resource: str, manifest: Object) -> Object: ...

    def endpoint(self, pod: str, port: int, service: str) -> AbstractContextManager[str]:
        """Yield a URL at which this process reaches a pod's port. `service` is that for pods."""
