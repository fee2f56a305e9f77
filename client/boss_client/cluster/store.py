"""Opens a cluster's store from outside, as the chart's ConfigMap describes it."""

import base64
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import boto3
import botocore.session
from botocore import UNSIGNED
from botocore.config import Config

from boss_client.cluster.kubectl import Kubectl, KubectlError
from boss_client.errors import BadInputError
from boss_core.documents import Document
from boss_core.store.s3 import S3Store

_CONFIG_MAP = "configmap/boss-operator-store"
_PUBLIC_NAMESPACE = "kube-public"  # has the ConfigMap of a release that watches all namespaces
_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
_IMPATIENT = Config(
    connect_timeout=5, read_timeout=30, retries={"mode": "standard", "total_max_attempts": 3}
)
_DIRECT = Config(proxies={}, use_dualstack_endpoint=False, use_fips_endpoint=False)
# Each is botocore's (name in the config file, variable, default, conversion).
_NO_USER_SETTINGS = {
    "profile": (None, None, None, None),
    "config_file": (None, None, os.devnull, None),
    "credentials_file": (None, None, os.devnull, None),
}


class _Described(Document, title="ConfigMap"):
    uri: str
    region: str


class _External(_Described):
    endpoint: str


class _Bundled(_Described):
    secret: str
    """In the study's namespace."""
    namespace: str
    pod: str
    port: int


@contextmanager
def open_cluster_store(
    uri: str, kubectl: Kubectl, notify: Callable[[str], None]
) -> Iterator[S3Store]:
    """`uri` is the folder of a study in the namespace of `kubectl`."""
    store = _described_store(kubectl)
    if not uri.startswith(f"{store.uri.rstrip('/')}/"):
        raise BadInputError(f"The study is in {uri}, but the cluster's store is {store.uri}.")
    if isinstance(store, _External):
        yield _with_users_keys(uri, store, notify)
        return
    try:
        session = _trials_session(store.secret, kubectl)
        with kubectl.within(store.namespace).forwarding(store.pod, store.port) as address:
            config = _IMPATIENT.merge(_DIRECT)
            endpoint = f"http://{address}"
            yield S3Store(
                uri, session.client("s3", store.region, endpoint_url=endpoint, config=config)
            )
    except KubectlError as error:
        raise BadInputError(
            f"{error} The bundled store takes get on secret/{store.secret} in "
            f"{kubectl.namespace}, and the Role {store.secret}-user in {store.namespace}."
        ) from error


def _described_store(kubectl: Kubectl) -> _External | _Bundled:
    found = kubectl.get(_CONFIG_MAP)
    with suppress(KubectlError):  # only a release that writes it there lets users look
        found = found or kubectl.within(_PUBLIC_NAMESPACE).get(_CONFIG_MAP)
    # No guessing: to AWS, the bundled store's URI would name a stranger's bucket.
    if not found:
        raise BadInputError(
            f"Namespace {kubectl.namespace} has no {_CONFIG_MAP} to say where the store is. "
            "Upgrade the release that watches it, or give --uri."
        )
    data = found.get("data", {})
    return (_Bundled if "pod" in data else _External).model_validate(data)


def _with_users_keys(uri: str, store: _External, notify: Callable[[str], None]) -> S3Store:
    session, endpoint = boto3.Session(region_name=store.region or None), None
    if store.endpoint and not _names_an_endpoint(session):
        endpoint = store.endpoint
        notify(f"Reading from the cluster's store, {endpoint}, with your AWS credentials.")
    return S3Store(uri, session.client("s3", endpoint_url=endpoint, config=_IMPATIENT))


def _names_an_endpoint(session: boto3.Session) -> bool:
    """AWS settings can name an endpoint in four places, and only a client reads them all."""
    configs = (
        Config(signature_version=UNSIGNED, ignore_configured_endpoint_urls=ignore)  # type: ignore[call-arg]
        for ignore in (False, True)
    )
    configured, default = (session.client("s3", config=c).meta.endpoint_url for c in configs)
    return configured != default


def _trials_session(secret: str, kubectl: Kubectl) -> boto3.Session:
    data = (kubectl.get(f"secret/{secret}") or {}).get("data", {})
    if not all(name in data for name in _KEYS):
        raise BadInputError(f"Namespace {kubectl.namespace} has no keys in secret/{secret}.")
    key_id, key = (base64.b64decode(data[name]).decode() for name in _KEYS)
    return boto3.Session(key_id, key, botocore_session=botocore.session.Session(_NO_USER_SETTINGS))
