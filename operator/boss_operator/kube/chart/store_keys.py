"""The bundled store's keys, and the file from which SeaweedFS learns what each may do."""

import hmac
import json
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from boss_core.redaction import SECRET_PREFIX

_ID, _SECRET = "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"
# Marks keys that no team has seen.
_ISOLATED = "BOSS_ISOLATED"


@dataclass(frozen=True)
class Keys:
    key_id: str
    secret: str
    isolated: bool
    """Whether each namespace has keys of its own. If not, all have the operator's."""

    @classmethod
    def from_secret(cls, data: Mapping[str, str]) -> Self:
        return cls(data[_ID], data[_SECRET], _ISOLATED in data)

    def to_secret(self) -> dict[str, str]:
        mark = {_ISOLATED: "true"} if self.isolated else {}
        return {_ID: self.key_id, _SECRET: self.secret} | mark

    def of_namespace(self, namespace: str) -> "Keys":
        """Derive a namespace's keys, so that the Job need not read its Secrets."""
        if not self.isolated:
            return self
        digits = hmac.digest(self.secret.encode(), namespace.encode(), "sha256").hex()
        return Keys(digits[:20], digits[20:], isolated=True)


def operators_keys(current: Keys | None, *, isolate: bool) -> Keys:
    """Return the keys that exist, or new ones if `isolate` has changed."""
    if current and current.isolated == isolate:
        return current
    # New ones, as every namespace has seen the shared keys.
    return Keys(secrets.token_hex(10), secrets.token_hex(20), isolated=isolate)


def marked_keys(env: Mapping[str, str], namespaces: Iterable[str]) -> dict[str, str]:
    """Return variables that make the operator hide the namespaces' keys, as it does its own."""
    ours = Keys(env[_ID], env[_SECRET], isolated=True)
    return {
        f"{SECRET_PREFIX}{namespace}_{name}": ours.of_namespace(namespace).to_secret()[name]
        for namespace in namespaces
        for name in (_ID, _SECRET)
    }


def identity_file(operator: Keys, namespaces: Iterable[str], policy: str) -> str:
    """Return SeaweedFS's identity file. NAMESPACE in the IAM `policy` stands for each name."""
    identities, policies = [_identity("operator", operator, actions=["Admin"])], []
    for namespace in namespaces if operator.isolated else []:
        name = f"namespace-{namespace}"  # SeaweedFS gives some names a meaning, as `anonymous`
        identities.append(_identity(name, operator.of_namespace(namespace), policyNames=[name]))
        policies.append({"name": name, "content": policy.replace("NAMESPACE", namespace)})
    return json.dumps({"identities": identities, "policies": policies})


def _identity(name: str, keys: Keys, **rights: list[str]) -> dict[str, Any]:
    credentials = [{"accessKey": keys.key_id, "secretKey": keys.secret}]
    return {"name": name, "credentials": credentials, **rights}
