"""Reads a YAML or JSON file as kubectl does, and refuses one that would swell in memory.

kubectl takes n, y, no, on and the like for booleans everywhere. Here they stay as they were
written in a key, and where text is needed. A cluster refuses what kubectl makes of both.
"""

import json
import warnings
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.resolver import VersionedResolver

from boss_client.errors import BadInputError

MAX_FILE_BYTES = 2**20
# These hold with aliases and merge keys written out.
_MAX_VALUES = 100_000
_MAX_CHARACTERS = 2**24
_MAX_DEPTH = 100

Location = tuple[str | int, ...]


class _Word(str):
    """A word that YAML 1.1 takes for a boolean, as it was written."""


class _Resolver(VersionedResolver):
    processing_version = (1, 1)  # `YAML.version` would hold for the first document only


class _Constructor(SafeConstructor):
    """Keeps booleans and dates as they were written."""


_Constructor.add_constructor("tag:yaml.org,2002:bool", lambda _, node: _Word(node.value))
_Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def read_documents(
    path: Path, text_locations: Callable[[Any], Collection[Location]] = lambda document: ()
) -> list[Any]:
    """Return each document that is not empty, as JSON.

    `text_locations` says where a document has a boolean and needs text.
    """
    try:
        with path.open("rb") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInputError(error.strerror) from error
    if len(text) > MAX_FILE_BYTES:
        raise BadInputError("larger than 1 MiB, the limit for a manifest")
    yaml = YAML(typ="safe", pure=True)
    yaml.Resolver, yaml.Constructor = _Resolver, _Constructor
    try:
        with warnings.catch_warnings(action="ignore"):  # of 1e3, and of an anchor that is reused
            _check_size(roots := [*yaml.compose_all(text)])
            loaded = [yaml.constructor.construct_document(root) for root in roots]
        documents = [(each, _as_json(each)) for each in loaded if each is not None]
    except RecursionError as error:
        raise BadInputError(f"nested too deeply: the limit is {_MAX_DEPTH} levels") from error
    # Besides its own error, the library raises these for odd tags, keys and %YAML lines.
    except (YAMLError, ArithmeticError, AssertionError, LookupError, TypeError, ValueError) as e:
        raise BadInputError(f"not valid YAML: {e}{_invisible_cause(text)}") from e
    return [_as_json(each, text_locations(plain)) for each, plain in documents]


def _check_size(roots: Iterable[Node]) -> None:
    """Apply the limits before the library writes out any merge key."""
    pending, values, characters = [(root, 1) for root in roots], 0, 0
    while pending:
        node, depth = pending.pop()
        values += 1
        if isinstance(node, ScalarNode):
            characters += len(node.value)
        elif isinstance(node, MappingNode):
            pending += [(child, depth + 1) for pair in node.value for child in pair]
            values -= len(node.value)  # keys do not count
        else:
            pending += [(child, depth + 1) for child in node.value]
        if depth > _MAX_DEPTH:
            raise RecursionError
        if values > _MAX_VALUES:
            raise BadInputError(f"holds more than {_MAX_VALUES:,} values, counting each alias")
        if characters > _MAX_CHARACTERS:
            raise BadInputError("holds more than 16 MiB of text, counting each alias")


def _as_json(value: Any, texts: Collection[Location] = (), at: Location = ()) -> Any:
    """Return what kubectl would send: no empty fields, and 100 for `1e2`."""
    if isinstance(value, dict):
        fields = ((_as_json(str(key)), item) for key, item in value.items() if item is not None)
        return {key: _as_json(item, texts, (*at, key)) for key, item in fields}
    if isinstance(value, list):
        return [_as_json(item, texts, (*at, index)) for index, item in enumerate(value)]
    if isinstance(value, _Word):
        return str(value) if at in texts else SafeConstructor.bool_values[value.lower()]
    if isinstance(value, str):  # JSON writes some letters as two halves
        return value.encode("utf-16", "surrogatepass").decode("utf-16")
    json.dumps(value)  # refuses a set, say
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _invisible_cause(text: bytes) -> str:
    """Name a no-break space, which text that is copied from a web page may have."""
    before, found, _ = text.partition("\N{NO-BREAK SPACE}".encode())
    line = before.count(b"\n") + 1
    return f"\nLine {line} has a no-break space, which YAML reads as a letter." if found else ""
