"""The backends that reach a study: a store, a cluster's resource, or a cluster's store."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from boss_client.cluster.base import Cluster
from boss_client.errors import BadInputError, DeletedError
from boss_client.storage.published import OpenStudy, explaining_store_errors, resource_status
from boss_client.terminal import Notify
from boss_core.api import reasons
from boss_core.api.kind import Kind
from boss_core.api.resources import resource_of
from boss_core.api.status import Status
from boss_core.store import Store


@dataclass(frozen=True)
class Backend(ABC):
    """Reaches one study. It holds nothing open, and reads afresh on every call."""

    name: str

    @property
    def is_local(self) -> bool:
        return False

    @property
    @abstractmethod
    def location(self) -> str:
        """Where the study is, in words."""

    @abstractmethod
    def open(self, notify: Notify) -> AbstractContextManager[OpenStudy]:
        """Open the study's store until the block ends."""

    def refresh(self, study: OpenStudy) -> OpenStudy:
        """Return an open study with whatever is not in its store read again."""
        return study

    def status(self) -> Status:
        with self.open(lambda _: None) as study:
            return study.status()

    def needs_user(self, status: Status) -> bool:
        """Whether the study can go on only if its user acts. In a cluster, others may free it."""
        if self.is_local:
            return not (status.in_progress or status.finished or status.trials.running)
        has_bad_input = status.phase == "Blocked" and status.reason in reasons.BAD_INPUT
        return has_bad_input or status.phase == "Stopped"


@dataclass(frozen=True)
class StoreBackend(Backend):
    """A study in a run folder, or at a URI."""

    store: Store

    @property
    def is_local(self) -> bool:
        return "://" not in self.store.uri

    @property
    def location(self) -> str:
        return f"at {self.store.uri}"

    @contextmanager
    def open(self, notify: Notify) -> Iterator[OpenStudy]:
        with explaining_store_errors():
            yield OpenStudy(self.name, self.store)


@dataclass(frozen=True)
class ResourceBackend(Backend):
    """A study that is a resource in a cluster."""

    kind: Kind
    cluster: Cluster

    @property
    def location(self) -> str:
        return f"in namespace {self.cluster.namespace}"

    @contextmanager
    def open(self, notify: Notify) -> Iterator[OpenStudy]:
        resource = self._resource()
        if "status" not in resource:
            raise BadInputError(
                f"No operator has picked up {self.name}. Does one watch {self.cluster.namespace}?"
            )
        with open_cluster_store(self.cluster, notify, resource["status"]["uri"]) as store:
            yield OpenStudy(self.name, store, resource)

    def refresh(self, study: OpenStudy) -> OpenStudy:
        return replace(study, resource=self._resource())

    def status(self) -> Status:
        return resource_status(self._resource())

    def _resource(self) -> dict[str, Any]:
        if resource := self.cluster.get(resource_of(self.kind), self.name):
            return resource
        raise DeletedError(f"{self.name} has been deleted from {self.cluster.namespace}.")


@dataclass(frozen=True)
class RetainedBackend(Backend):
    """A cluster's study whose resource has been deleted. Its name is its folder's."""

    cluster: Cluster

    @property
    def location(self) -> str:
        return f"in namespace {self.cluster.namespace}"

    @contextmanager
    def open(self, notify: Notify) -> Iterator[OpenStudy]:
        with open_cluster_store(self.cluster, notify) as store:
            yield OpenStudy(self.name, store.within(self.name))


@contextmanager
def open_cluster_store(
    cluster: Cluster, notify: Notify, uri: str | None = None
) -> Iterator[Store]:
    """Open a study's folder or, with no `uri`, the folder of the cluster's namespace."""
    from boss_client.cluster.store import connect  # boto3 is slow to import

    with explaining_store_errors(), connect(cluster.resolved(), notify, uri) as store:
        yield store
