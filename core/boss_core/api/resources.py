"""The custom resources: their API group, their kinds and the metadata around a spec."""

import re
from typing import Annotated, Any, Final, Generic, Literal, TypeVar

from pydantic import AfterValidator, Field
from pydantic_core import PydanticCustomError

from boss_core.api.augsearch import AUG_SEARCH
from boss_core.api.bossstudy import BOSS_STUDY
from boss_core.api.kind import Kind
from boss_core.api.spec import StudySpec
from boss_core.documents import Document

GROUP: Final = "boss-operator.dev"
VERSION: Final = "v1alpha1"
MAX_NAME = 63  # the name is a label on the study's Jobs

_DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_SERVER_METADATA = {
    "creationTimestamp",
    "finalizers",
    "generation",
    "managedFields",
    "ownerReferences",
    "resourceVersion",
    "uid",
}


def _dns_name(name: str) -> str:
    if re.fullmatch(rf"{_DNS_LABEL}(\.{_DNS_LABEL})*", name):
        return name
    raise PydanticCustomError("name", "must be lower-case letters and digits, joined by - or .")


class Metadata(Document):
    name: Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_dns_name)]
    namespace: str | None = None
    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None


SpecT = TypeVar("SpecT", bound=StudySpec)


class Resource(Document, Generic[SpecT]):
    api_version: Literal["boss-operator.dev/v1alpha1"]
    kind: str
    metadata: Metadata
    spec: SpecT


KINDS = {kind.name: kind for kind in (BOSS_STUDY, AUG_SEARCH)}


def resource_of(kind: Kind) -> str:
    return f"{kind.plural}.{GROUP}"


def without_server_fields(resource: dict[str, Any]) -> dict[str, Any]:
    """Undo what the API server adds, so that `kubectl get -o yaml` gives a valid manifest."""
    manifest = {key: value for key, value in resource.items() if key != "status"}
    if isinstance(metadata := manifest.get("metadata"), dict):
        manifest["metadata"] = {k: v for k, v in metadata.items() if k not in _SERVER_METADATA}
    return manifest
