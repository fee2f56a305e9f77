"""A study where it has been found: in a store alone, or as a cluster's resource."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from botocore.exceptions import BotoCoreError
from pydantic import ValidationError

from boss_client.cluster import Cluster
from boss_client.cluster.kubectl import Kubectl
from boss_client.errors import BadInputError
from boss_client.storage.status import read_status
from boss_core.api.kind import Kind
from boss_core.api.resources import resource_of
from boss_core.documents import problems
from boss_core.store import MissingError, Store, StoreError, TooLargeError

Notify = Callable[[str], None]

_S3_ADVICE = (
    "Only a cluster's bundled store, found by NAME, needs no AWS settings. Otherwise check your "
    "credentials, AWS_ENDPOINT_URL_S3 and AWS_CA_BUNDLE."
)


class DeletedError(BadInputError):
    """The resource was there, and is no more."""


@dataclass(frozen=True)
class FoundStudy:
    name: str
    store: Store
    resource: dict[str, Any] | None = None
    """In a cluster. Unlike the store, its status is out of the trials' reach."""

    def status(self) -> dict[str, Any]:
        return status_in(self.resource) if self.resource else read_status(self.store)


@dataclass(frozen=True)
class InStore:
    name: str
    store: Store

    @property
    def is_local(self) -> bool:
        return "://" not in self.store.uri

    def status(self) -> dict[str, Any]:
        with explaining_store_errors():
            return read_status(self.store)

    @contextmanager
    def open(self, notify: Notify) -> Iterator[FoundStudy]:
        with explaining_store_errors():
            yield FoundStudy(self.name, self.store)


@dataclass(frozen=True)
class InCluster:
    name: str
    kind: Kind
    cluster: Cluster
    is_local = False

    def resource(self) -> dict[str, Any]:
        if resource := self.cluster.get(resource_of(self.kind), self.name):
            return resource
        raise DeletedError(f"{self.name} has been deleted from {self.cluster.namespace}.")

    def status(self) -> dict[str, Any]:
        return status_in(self.resource())

    @contextmanager
    def open(self, notify: Notify) -> Iterator[FoundStudy]:
        """The store can be read until the block ends."""
        from boss_client.cluster.store import open_cluster_store  # boto3 is slow to import

        resource = self.resource()
        if "status" not in resource:
            raise BadInputError(
                f"No operator has taken up {self.name}. Does one watch {self.cluster.namespace}?"
            )
        uri = resource["status"]["uri"]
        with explaining_store_errors(), open_cluster_store(uri, self.cluster, notify) as store:
            yield FoundStudy(self.name, store, resource)


@dataclass(frozen=True)
class Retained:
    """A study whose resource has been deleted. Its name is its folder's."""

    name: str
    cluster: Cluster
    is_local = False

    def status(self) -> dict[str, Any]:
        with self.open(lambda _: None) as study:
            return study.status()

    @contextmanager
    def open(self, notify: Notify) -> Iterator[FoundStudy]:
        with open_namespace(self.cluster, notify) as store:
            yield FoundStudy(self.name, store.within(self.name))


Place = InStore | InCluster | Retained


@contextmanager
def open_namespace(cluster: Cluster, notify: Notify) -> Iterator[Store]:
    """Open the folder that holds the studies of the cluster's namespace."""
    from boss_client.cluster.store import open_cluster_store  # boto3 is slow to import

    named = cluster.with_its_namespace() if isinstance(cluster, Kubectl) else cluster
    with explaining_store_errors(), open_cluster_store(None, named, notify) as store:
        yield store


def status_in(resource: dict[str, Any]) -> dict[str, Any]:
    """Pending until the operator has seen the spec as it is now, so an old end is not taken."""
    status: dict[str, Any] = resource.get("status", {})
    if status.get("observedGeneration") == resource["metadata"]["generation"]:
        return status
    what = "the last edit" if status else "the study"
    verdict = {"reason": "NotSeen", "message": f"No operator has taken up {what} yet."}
    conditions = [{"type": "Finished", "status": "False", **verdict}]
    return status | {"phase": "Pending", "conditions": conditions}


@contextmanager
def explaining_store_errors() -> Iterator[None]:
    try:
        yield
    except (MissingError, TooLargeError, StoreError, BotoCoreError) as error:
        unreachable = isinstance(error, StoreError) and str(error).startswith("s3://")
        advice = f"\n{_S3_ADVICE}" if unreachable else ""
        raise BadInputError(f"Could not read the study: {error}{advice}") from error
    except ValidationError as error:
        raise BadInputError(
            f"Could not read the study: its {error.title} is damaged, or is for a newer boss. "
            f"{problems(error)[0]}"
        ) from error
