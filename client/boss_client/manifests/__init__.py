"""Reads manifests as kubectl and the API server do."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_jsonable_python

from boss_client.errors import BadInputError
from boss_client.manifests.yaml_file import Location, read_documents
from boss_core.api.kind import Kind
from boss_core.api.resources import KINDS, Resource, without_server_fields
from boss_core.api.spec import StudySpec
from boss_core.contract import MAX_WEIGHTS_BYTES
from boss_core.documents import problems
from boss_core.store import MissingError, StoreError, TooLargeError, open_store

_MAX_MESSAGES = 100


@dataclass(frozen=True)
class Manifest:
    path: Path
    resource: Resource[StudySpec]
    document: dict[str, Any] = field(default_factory=dict, compare=False)
    """The resource as it was written, with no defaults."""

    @property
    def kind(self) -> Kind:
        return KINDS[self.resource.kind]

    @property
    def name(self) -> str:
        return self.resource.metadata.name

    @property
    def located_spec(self) -> StudySpec:
        """The spec with absolute paths, for a run on this machine."""
        return self.resource.spec.with_locations(lambda uri: located(uri, self.path))


def read_manifests(paths: Sequence[Path]) -> list[Manifest]:
    """Read the files, or raise one error with the problems of them all."""
    manifests: list[Manifest] = []
    messages: list[str] = []
    for path in paths:
        try:
            if not (documents := read_documents(path, _text_locations)):
                raise BadInputError("holds no resource")
        except BadInputError as error:
            messages.append(f"{path}: {error}")
            continue
        for number, document in enumerate(documents, 1):
            where = f"{path}, document {number}" if len(documents) > 1 else path
            try:
                manifests.append(_manifest(document, path))
            except BadInputError as error:
                messages += [f"{where}: {problem}" for problem in error.args]
    if omitted := len(messages[_MAX_MESSAGES:]):
        messages[_MAX_MESSAGES:] = [f"and {omitted:,} more"]
    if messages:
        raise BadInputError("\n".join(messages))
    return manifests


def refuse_shared_names(manifests: Sequence[Manifest]) -> None:
    for (kind, name), count in Counter((m.kind, m.name) for m in manifests).items():
        if count > 1:
            raise BadInputError(f"metadata.name: {count} {kind.plural} are named {name}")


def manifest_from(given: Mapping[str, Any]) -> Manifest:
    """Return the manifest of a mapping. Its paths and code are relative to the current folder."""
    try:
        return _manifest(to_jsonable_python(dict(given)), Path.cwd() / "manifest")
    except PydanticSerializationError as error:
        raise BadInputError(f"A manifest holds only what JSON can: {error}") from error
    except BadInputError as error:
        raise BadInputError("\n".join(error.args)) from error


def _text_locations(document: Any) -> set[Location]:
    """Return where the document has something else, and the resource takes text."""
    if isinstance(document, dict) and (kind := KINDS.get(str(document.get("kind")))):
        try:
            Resource[kind.spec].admit(without_server_fields(document))  # type: ignore[name-defined]
        except ValidationError as error:
            texts = {each["loc"] for each in error.errors() if each["type"] == "string_type"}
            return texts | {*_locations_of_choices(document.get("spec"))}
    return set()


def _locations_of_choices(spec: Any) -> Iterator[Location]:
    """Yield where a `when` or trials.first has one of a parameter's choices."""
    with suppress(AttributeError, KeyError, TypeError):  # admission refuses such a spec
        space = spec["parameters"]
        for name in (name for name in space if "choices" in space[name]):
            for index in range(len(spec.get("trials", {}).get("first", []))):
                yield "spec", "trials", "first", index, name
            for other in space:
                for index in range(len(space[other].get("when", {}).get(name, []))):
                    yield "spec", "parameters", other, "when", name, index


def _manifest(document: Any, path: Path) -> Manifest:
    if not isinstance(document, dict):
        raise BadInputError("not a resource: expected apiVersion, kind, metadata and spec")
    if (kind := KINDS.get(str(document.get("kind")))) is None:
        raise BadInputError(f"kind: expected {' or '.join(KINDS)}, not {document.get('kind')}")
    written = without_server_fields(document)
    try:
        return Manifest(path, Resource[kind.spec].admit(written), written)  # type: ignore[name-defined]
    except ValidationError as error:
        messages = problems(error)
        for index, detail in enumerate(error.errors()):
            if detail["type"] == "missing" and detail["loc"][-2:] == ("weights", "digest"):
                messages[index] += _digest_advice(str(detail["input"].get("uri")), path)
        raise BadInputError(*messages) from error


def located(uri: str, manifest: Path) -> str:
    """Return the URI, or the absolute form of a path that is relative to the manifest."""
    if "://" in uri:
        return uri
    try:
        return str((manifest.parent / Path(uri).expanduser()).resolve())
    except (OSError, RuntimeError, ValueError) as error:  # as of ~nobody, or a loop of links
        raise BadInputError(f"{manifest}: cannot use the path {uri}: {error}") from error


def _digest_advice(uri: str, manifest: Path) -> str:
    try:
        folder, _, name = located(uri, manifest).rpartition("/")
        digest = open_store(folder).digest(name, limit=MAX_WEIGHTS_BYTES)
    except (BadInputError, MissingError, StoreError, TooLargeError) as error:
        return f". It is sha256: and what sha256sum prints. The file was not read: {error}"
    return f'. For this file, write digest: "{digest}"'
