"""Opens a cluster's store from outside, as the chart's ConfigMap describes it."""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import boto3
import botocore.session
from botocore import UNSIGNED
from botocore.config import Config
from pydantic import ValidationError

from boss_client.cluster.base import Cluster
from boss_client.cluster.kubectl import Kubectl
from boss_client.errors import BadInputError, ServerError
from boss_client.terminal import Notify
from boss_core.documents import Document, problems
from boss_core.store.s3 import S3Store

_CONFIG_MAP = "boss-operator-store"
_PUBLIC_NAMESPACE = "kube-public"  # has the ConfigMap of a release that watches all namespaces
_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
_SHORT_TIMEOUTS = Config(
    connect_timeout=5, read_timeout=30, retries={"mode": "standard", "total_max_attempts": 3}
)
_DIRECT = Config(proxies={}, use_dualstack_endpoint=False, use_fips_endpoint=False)
# Each is botocore's (name in the config file, variable, default, conversion).
_NO_USER_SETTINGS = {
    "profile": (None, None, None, None),
    "config_file": (None, None, os.devnull, None),
    "credentials_file": (None, None, os.devnull, None),
}


class _StoreConfig(Document):
    uri: str
    region: str


class _External(_StoreConfig):
    endpoint: str


class _Bundled(_StoreConfig):
    secret: str
    """The Secret with its keys, in the study's namespace."""
    namespace: str
    pod: str
    port: int
    service: str
    """Its URL for pods."""


@contextmanager
def connect(cluster: Cluster, notify: Notify, uri: str | None) -> Iterator[S3Store]:
    """Open the folder of a study of the cluster's namespace or, with no `uri`, the namespace's."""
    store = _store_config(cluster)
    uri = uri or f"{store.uri.rstrip('/')}/{cluster.namespace}"
    if not uri.startswith(f"{store.uri.rstrip('/')}/"):
        raise BadInputError(f"The study is in {uri}, but the cluster's store is {store.uri}.")
    if isinstance(store, _External):
        yield _with_users_keys(uri, store, notify)
        return
    try:
        session = _trials_session(store.secret, cluster)
        servers = cluster.within(store.namespace)
        with servers.endpoint(store.pod, store.port, store.service) as endpoint:
            config = _SHORT_TIMEOUTS.merge(_DIRECT)
            yield S3Store(
                uri, session.client("s3", store.region, endpoint_url=endpoint, config=config)
            )
    except ServerError as error:
        needs = f"get on secret/{store.secret} in {cluster.namespace}"
        if isinstance(cluster, Kubectl):
            needs += f", and the Role {store.secret}-user in {store.namespace}"
        raise BadInputError(f"{error}\nThe bundled store takes {needs}.") from error


def _store_config(cluster: Cluster) -> _External | _Bundled:
    found = cluster.get("configmaps", _CONFIG_MAP)
    with suppress(ServerError):  # only a release that writes it there lets users look
        found = found or cluster.within(_PUBLIC_NAMESPACE).get("configmaps", _CONFIG_MAP)
    # No guessing: to AWS, the bundled store's URI would name a stranger's bucket.
    if not found:
        raise BadInputError(
            f"Namespace {cluster.namespace} has no configmap/{_CONFIG_MAP} to say where the "
            "store is. Upgrade the release that watches it, or give --uri."
        )
    data = found.get("data", {})
    try:
        return (_Bundled if "pod" in data else _External).model_validate(data)
    except ValidationError as error:
        raise BadInputError(
            f"configmap/{_CONFIG_MAP} is not as this version of boss expects "
            f"({problems(error)[0]}). Upgrade the release that watches {cluster.namespace}."
        ) from error


def _with_users_keys(uri: str, store: _External, notify: Notify) -> S3Store:
    session, endpoint = boto3.Session(region_name=store.region or None), None
    if store.endpoint and not _names_an_endpoint(session):
        endpoint = store.endpoint
        notify(f"Reading from the cluster's store, {endpoint}, with your AWS credentials.")
    return S3Store(uri, session.client("s3", endpoint_url=endpoint, config=_SHORT_TIMEOUTS))


def _names_an_endpoint(session: boto3.Session) -> bool:
    """Whether the user's AWS settings name an endpoint. Only a client reads all four places."""
    configs = (
        Config(signature_version=UNSIGNED, ignore_configured_endpoint_urls=ignore)  # type: ignore[call-arg]
        for ignore in (False, True)
    )
    configured, default = (session.client("s3", config=c).meta.endpoint_url for c in configs)
    return configured != default


def _trials_session(secret: str, cluster: Cluster) -> boto3.Session:
    data = (cluster.get("secrets", secret) or {}).get("data", {})
    if not all(name in data for name in _KEYS):
        raise BadInputError(f"Namespace {cluster.namespace} has no keys in secret/{secret}.")
    key_id, key = (base64.b64decode(data[name]).decode() for name in _KEYS)
    return boto3.Session(key_id, key, botocore_session=botocore.session.Session(_NO_USER_SETTINGS))
