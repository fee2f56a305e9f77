"""The calls that the operator makes to the API server, in plain dicts.

The client's typed models refuse pod fields that are newer than they are.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from kubernetes import client, config

from boss_core.api.kind import Kind
from boss_core.api.resources import GROUP, KINDS, VERSION

Object = dict[str, Any]

_CONNECTIONS = 32
_PAGE = 100
_CALL = {"_request_timeout": 30}
_RAW_CALL = {**_CALL, "_preload_content": False}
_LOG_CALL = _RAW_CALL | {"_request_timeout": 5}
_LOG_IS_GONE = b"unable to retrieve container logs"  # the kubelet sends this as if it were the log
_METADATA_ONLY = {"Accept": "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"}


class RefusedError(Exception):
    """The API server, a quota or an admission policy will not have the object."""


def connect() -> client.ApiClient:
    settings = client.Configuration()
    try:
        config.load_incluster_config(settings)
        settings.proxy = None  # HTTPS_PROXY is for the way out. kopf's watches ignore it too.
    except config.ConfigException:
        config.load_kube_config(client_configuration=settings)
    settings.connection_pool_maxsize = _CONNECTIONS
    return client.ApiClient(settings)


class Api:
    """The API of one namespace. The empty name stands for all, and can only list."""

    def __init__(self, connection: client.ApiClient, namespace: str) -> None:
        self._connection = connection
        self.namespace = namespace
        self._core = client.CoreV1Api(connection)
        self._objects = client.CustomObjectsApi(connection)
        self._jobs = ("batch", "v1", namespace, "jobs")

    def within(self, namespace: str) -> "Api":
        return Api(self._connection, namespace)

    def get_study(self, kind: Kind, name: str) -> Object | None:
        path = (GROUP, VERSION, self.namespace, kind.plural, name)
        with ignoring(HTTPStatus.NOT_FOUND):
            return dict(self._objects.get_namespaced_custom_object(*path, **_CALL))
        return None

    def list_study_metadata(self, kind: Kind) -> list[Object]:
        call = {"plural": kind.plural, "_headers": dict(_METADATA_ONLY), **_RAW_CALL}
        if self.namespace:
            found = self._objects.list_namespaced_custom_object(
                GROUP, VERSION, self.namespace, **call
            )
        else:
            found = self._objects.list_cluster_custom_object(GROUP, VERSION, **call)
        return [study["metadata"] for study in _items(found)]

    def list_studies(self, kind: Kind) -> Iterator[Object]:
        """Yield the resources a page at a time, as each may have a large status."""
        path, page = (GROUP, VERSION, self.namespace, kind.plural), None
        while page != "":
            call = self._objects.list_namespaced_custom_object
            found = json.loads(call(*path, limit=_PAGE, _continue=page, **_RAW_CALL).data)
            yield from found["items"]
            page = found["metadata"].get("continue", "")

    # The three writes below carry the resourceVersion. A conflict means that the study has
    # changed, and the event for that change brings another reconcile.

    def patch_metadata(self, study: Object, **changes: object) -> None:
        patch = {"resourceVersion": study["metadata"]["resourceVersion"], **changes}
        with ignoring(HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
            self._objects.patch_namespaced_custom_object(
                *self._path_of(study), {"metadata": patch}, **_CALL
            )

    def replace_status(self, study: Object, status: Object) -> bool:
        with ignoring(HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
            self._objects.replace_namespaced_custom_object_status(
                *self._path_of(study), study | {"status": status}, **_CALL
            )
            return True
        return False

    def delete_study(self, study: Object) -> None:
        unchanged = {"resourceVersion": study["metadata"]["resourceVersion"]}
        with ignoring(HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
            self._objects.delete_namespaced_custom_object(
                *self._path_of(study), body={"preconditions": unchanged}, **_CALL
            )

    def namespace_labels(self) -> dict[str, str]:
        found = self._core.read_namespace(self.namespace, **_RAW_CALL)
        return dict(json.loads(found.data)["metadata"]["labels"])

    def create_event(self, event: Object) -> None:
        self._core.create_namespaced_event(self.namespace, event, **_CALL)

    def create_job(self, job: Object) -> None:
        with _creating():
            self._objects.create_namespaced_custom_object(
                *self._jobs, job, field_validation="Strict", **_CALL
            )

    def ensure(self, wanted: Object) -> None:
        """Create a Service or a NetworkPolicy, unless it exists.

        It looks first, as a full quota refuses even an object that exists.
        """
        policies = client.NetworkingV1Api(self._connection)
        read, create = {
            "Service": (self._core.read_namespaced_service, self._core.create_namespaced_service),
            "NetworkPolicy": (
                policies.read_namespaced_network_policy,
                policies.create_namespaced_network_policy,
            ),
        }[wanted["kind"]]
        with _creating():
            with ignoring(HTTPStatus.NOT_FOUND):
                read(wanted["metadata"]["name"], self.namespace, **_CALL)
                return
            create(self.namespace, wanted, **_CALL)

    def delete_job(self, name: str) -> None:
        with ignoring(HTTPStatus.NOT_FOUND):
            # Without a policy, the API server leaves a Job's pods running.
            self._objects.delete_namespaced_custom_object(
                *self._jobs, name, propagation_policy="Background", **_CALL
            )

    def list_jobs(self, labels: str) -> list[Object]:
        options = {"label_selector": labels, **_RAW_CALL}
        if not self.namespace:
            return _items(
                self._objects.list_cluster_custom_object("batch", "v1", "jobs", **options)
            )
        return _items(self._objects.list_namespaced_custom_object(*self._jobs, **options))

    def get_cron_job(self, name: str) -> Object | None:
        path = ("batch", "v1", self.namespace, "cronjobs", name)
        with ignoring(HTTPStatus.NOT_FOUND):
            return dict(self._objects.get_namespaced_custom_object(*path, **_CALL))
        return None

    def list_pods(self, labels: str) -> list[Object]:
        options = {"label_selector": labels, **_RAW_CALL}
        if not self.namespace:
            return _items(self._core.list_pod_for_all_namespaces(**options))
        return _items(self._core.list_namespaced_pod(self.namespace, **options))

    def read_log(self, pod: str, container: str, lines: int, size: int) -> bytes:
        """Return the end of a container's log, or nothing if it has not started or is gone."""
        tail = b""
        with ignoring(HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND):
            response = self._core.read_namespaced_pod_log(
                pod, self.namespace, container=container, tail_lines=lines, **_LOG_CALL
            )
            for chunk in response.stream(size):
                tail = (tail + chunk)[-size:]
        return b"" if tail.startswith(_LOG_IS_GONE) else tail

    def list_warnings(self, uid: str) -> list[Object]:
        fields = f"involvedObject.uid={uid},type=Warning"
        call = self._core.list_namespaced_event
        return _items(call(self.namespace, field_selector=fields, **_RAW_CALL))

    def list_workloads(self, labels: str) -> list[Object]:
        """List Kueue's Workloads, of which there are none if it is not installed."""
        versions = ("v1beta2", "v1beta1")
        return self._list_optional("kueue.x-k8s.io", versions, "workloads", label_selector=labels)

    def find_claim(self, kind: str, name: str) -> Object | None:
        """Return the ResourceClaim or ResourceClaimTemplate of that name."""
        versions, plural = ("v1", "v1beta2", "v1beta1"), f"{kind.lower()}s"
        found = self._list_optional("resource.k8s.io", versions, plural)
        return next((each for each in found if each["metadata"]["name"] == name), None)

    def _list_optional(
        self, group: str, versions: tuple[str, ...], plural: str, **selectors: str
    ) -> list[Object]:
        """List in the first of the versions that the cluster serves, if it serves any."""
        for version in versions:
            with ignoring(HTTPStatus.NOT_FOUND):
                path, call = (group, version, self.namespace, plural), selectors | _RAW_CALL
                return _items(self._objects.list_namespaced_custom_object(*path, **call))
        return []

    def _path_of(self, study: Object) -> tuple[str, ...]:
        plural = KINDS[study["kind"]].plural
        return GROUP, VERSION, self.namespace, plural, study["metadata"]["name"]


def _items(response: Any) -> list[Object]:
    return list(json.loads(response.data)["items"] or [])


@contextmanager
def _creating() -> Iterator[None]:
    """Ignore that the object exists, and turn a refusal into `RefusedError`."""
    refusals = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN, HTTPStatus.UNPROCESSABLE_ENTITY)
    try:
        with ignoring(HTTPStatus.CONFLICT):
            yield
    except client.ApiException as error:
        if error.status in refusals:
            raise RefusedError(json.loads(error.body)["message"]) from error
        raise


@contextmanager
def ignoring(*statuses: HTTPStatus) -> Iterator[None]:
    try:
        yield
    except client.ApiException as error:
        if error.status not in statuses:
            raise
