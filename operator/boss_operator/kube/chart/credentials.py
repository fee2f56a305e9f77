"""The chart's Job that makes the bundled servers' Secrets and claims, unless they exist."""

import argparse
import base64
import json
import secrets
import sys
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import NoReturn

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from kubernetes import client

from boss_core.api.resources import GROUP
from boss_core.contract import EXIT_MISCONFIGURED
from boss_operator import kube_api
from boss_operator.kube.chart.store_keys import Keys, identity_file, operators_keys
from boss_operator.kube.chart.volume_claims import claim_problem

_TIMEOUT = 30


class Secrets:
    def __init__(self, core: client.CoreV1Api, release: str) -> None:
        self._core = core
        # Not app.kubernetes.io/instance: Argo CD would delete them, as they are not in Git.
        self._labels = {f"{GROUP}/release": release}

    def create(self, namespace: str, name: str, data: dict[str, str]) -> bool:
        """Create the Secret unless it exists, and return whether it was created."""
        try:
            self._core.create_namespaced_secret(
                namespace, self._secret(name, data), _request_timeout=_TIMEOUT
            )
        except client.ApiException as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            return False
        print(f"Made the Secret {namespace}/{name}")
        return True

    def write(self, namespace: str, name: str, data: dict[str, str]) -> None:
        if not self.create(namespace, name, data):
            self._core.replace_namespaced_secret(
                name, namespace, self._secret(name, data), _request_timeout=_TIMEOUT
            )

    def read_keys(self, namespace: str, name: str) -> Keys | None:
        try:
            found = self._core.read_namespaced_secret(name, namespace, _request_timeout=_TIMEOUT)
        except client.ApiException as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return None
        data = {key: base64.b64decode(value).decode() for key, value in (found.data or {}).items()}
        try:
            return Keys.from_secret(data)
        except KeyError as error:
            _fail(f"The Secret {namespace}/{name} has no {error}. Fix it, or delete it.")

    def _secret(self, name: str, data: dict[str, str]) -> kube_api.Object:
        return {"metadata": {"name": name, "labels": self._labels}, "stringData": data}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--namespace", required=True)
    parser.add_argument("--release", required=True)
    parser.add_argument(
        "--claims", type=json.loads, default={}, help="the volume claims, by section of the values"
    )
    parser.add_argument("--postgres", help="the name of Postgres's Service and Secret")
    parser.add_argument("--store", help="the name of the trials' Secret")
    parser.add_argument("--team", action="append", default=[], help="another namespace of trials")
    parser.add_argument("--policy", help="what a namespace's keys may do")
    parser.add_argument("--isolate", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument(
        "--revision", help="a hash of --team, --policy and --isolate, which the pods wait for"
    )
    args = parser.parse_args()

    core = client.CoreV1Api(kube_api.connect())
    problems = [
        claim_problem(core, args.namespace, claim, f"{section}.bundled.persistence.storageClass")
        for section, claim in args.claims.items()
    ]
    if any(problems):
        _fail(*filter(None, problems), "Then run the command again, as `helm upgrade --install`.")
    cluster = Secrets(core, args.release)
    if args.postgres:
        host = f"{args.postgres}.{args.namespace}.svc"
        cluster.create(args.namespace, args.postgres, _postgres_login(host))
    if args.store:
        cluster.create(args.namespace, f"{args.store}-grpc", _certificate(args.store))
        _write_store_keys(cluster, args)


def _fail(*lines: str) -> NoReturn:
    """Exit with the code that the Job does not retry."""
    print(*lines, sep="\n", file=sys.stderr)
    sys.exit(EXIT_MISCONFIGURED)


def _write_store_keys(cluster: Secrets, args: argparse.Namespace) -> None:
    admin, namespaces = f"{args.store}-admin", [args.namespace, *args.team]
    keys = operators_keys(cluster.read_keys(args.namespace, admin), isolate=args.isolate)
    awaited = {
        f"identities-{args.revision}": identity_file(keys, namespaces, args.policy),
        f"revision-{args.revision}": args.revision,
    }
    # First, as the others follow from it.
    cluster.write(args.namespace, admin, keys.to_secret() | awaited)
    for namespace in namespaces:
        cluster.write(namespace, args.store, keys.of_namespace(namespace).to_secret())


def _postgres_login(host: str) -> dict[str, str]:
    password = secrets.token_hex(20)
    return {"password": password, "uri": f"postgresql://boss:{password}@{host}:5432/boss"}


def _certificate(common_name: str) -> dict[str, str]:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now,
        not_valid_after=now + timedelta(days=3650),
    ).sign(key, hashes.SHA256())
    return {
        "tls.crt": certificate.public_bytes(Encoding.PEM).decode(),
        "tls.key": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
    }


if __name__ == "__main__":
    main()
