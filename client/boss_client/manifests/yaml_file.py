"""Reads a YAML or JSON file as kubectl does, and refuses one that would swell in memory.

kubectl takes n, y, no, on and the like for booleans everywhere. Here they stay as they were
written in a key, and where text is needed. A cluster refuses what kubectl makes of both.
"""

import warnings
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer, ComposerError
from ruamel.yaml.constructor import ConstructorError, SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.resolver import VersionedResolver

from boss_client.errors import BadInputError

MAX_FILE_BYTES = 2**20
# These hold with aliases and merge keys written out.
_MAX_VALUES = 100_000
_MAX_CHARACTERS = 2**24
_MAX_DEPTH = 100
_LONGEST_NUMBER = 1000  # Python takes quadratic time over 1:2:3:..., which is one in base 60
_TAG = "tag:yaml.org,2002:"

Place = tuple[str | int, ...]


def read_documents(
    path: Path, places_of_text: Callable[[Any], Collection[Place]] = lambda document: ()
) -> list[Any]:
    """Return each document that is not empty, as JSON.

    `places_of_text` says where a document has a boolean and needs text.
    """
    try:
        with path.open("rb") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInputError(error.strerror) from error
    if len(text) > MAX_FILE_BYTES:
        raise BadInputError("larger than 1 MiB, the limit for a manifest")
    yaml = YAML(typ="safe", pure=True)
    yaml.Resolver, yaml.Composer, yaml.Constructor = _KubectlDialect, _Bounded, _Careful
    try:
        with warnings.catch_warnings(action="ignore"):  # of 1e3, and of an anchor that is reused
            documents = [each for each in yaml.load_all(text) if each is not None]
    # The library asserts that a %YAML line names a version that it knows.
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        raise BadInputError(f"not valid YAML: {error}{_invisible_cause(text)}") from error
    return [_as_sent(each, places_of_text(_as_sent(each))) for each in documents]


class _Word(str):
    """A word that YAML 1.1 takes for a boolean, as it was written."""


class _KubectlDialect(VersionedResolver):
    """YAML 1.1, in which `yes` is true. `YAML.version` would hold for the first document only."""

    processing_version = (1, 1)


class _Bounded(Composer):
    """Counts while it parses, since merge keys are written out before any value is returned."""

    _values = _characters = _depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        is_alias = self.parser.check_event(AliasEvent)
        is_key = isinstance(parent, MappingNode) and index is None
        self._depth += 1
        _check_depth(self._depth)
        node = super().compose_node(parent, index)
        if is_alias:
            self._count_all(node, self._depth, is_key=is_key)
        else:
            self._count(node, is_key=is_key)
        self._depth -= 1
        return node

    def _count_all(self, node: Node, depth: int, *, is_key: bool = False) -> None:
        # A collection has no end yet if the alias lies within it.
        _check_depth(depth if node.end_mark else _MAX_DEPTH + 1)
        self._count(node, is_key=is_key)
        if isinstance(node, MappingNode):
            for key, value in node.value:
                self._count_all(key, depth + 1, is_key=True)
                self._count_all(value, depth + 1)
        elif not isinstance(node, ScalarNode):
            for item in node.value:
                self._count_all(item, depth + 1)

    def _count(self, node: Node, *, is_key: bool) -> None:
        if is_key and not isinstance(node, ScalarNode):
            raise ComposerError(None, None, "a key cannot be a list or a map", node.start_mark)
        self._values += not is_key
        self._characters += len(node.value) if isinstance(node, ScalarNode) else 0
        if self._values > _MAX_VALUES:
            raise BadInputError(f"holds more than {_MAX_VALUES:,} values, counting each alias")
        if self._characters > _MAX_CHARACTERS:
            raise BadInputError("holds more than 16 MiB of text, counting each alias")


def _check_depth(depth: int) -> None:
    if depth > _MAX_DEPTH:
        raise BadInputError(f"nested too deeply: the limit is {_MAX_DEPTH} levels")


class _Careful(SafeConstructor):
    """Names the line of a value that cannot be read, where the library would just fail."""

    def construct_non_recursive_object(self, node: Any, tag: str | None = None) -> Any:
        kind = str(node.tag).removeprefix(_TAG)
        try:
            if kind == "timestamp":  # JSON has no dates
                return self.construct_scalar(node)
            if kind in ("int", "float") and len(node.value) > _LONGEST_NUMBER:
                raise ValueError
            if kind in ("omap", "pairs", "set"):
                raise ValueError
            value = super().construct_non_recursive_object(node, tag)
            if isinstance(value, bool):
                return _Word(node.value)
            if isinstance(value, bytes):
                return value.decode()
            if isinstance(value, str):  # JSON writes some letters as two halves
                return value.encode("utf-16", "surrogatepass").decode("utf-16")
        except (LookupError, OverflowError, ValueError) as error:
            problem = f"cannot read this as {kind}"
            raise ConstructorError(None, None, problem, node.start_mark) from error
        return value


def _as_sent(value: Any, texts: Collection[Place] = (), place: Place = ()) -> Any:
    """A field left empty takes its default, and `1e2` is as good an integer as `100`."""
    if isinstance(value, dict):
        return {
            str(key): _as_sent(item, texts, (*place, str(key)))
            for key, item in value.items()
            if item is not None
        }
    if isinstance(value, list):
        return [_as_sent(item, texts, (*place, at)) for at, item in enumerate(value)]
    if isinstance(value, _Word):
        return str(value) if place in texts else SafeConstructor.bool_values[value.lower()]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _invisible_cause(text: bytes) -> str:
    """Web pages and word processors put these in what is copied from them."""
    before, found, _ = text.partition("\N{NO-BREAK SPACE}".encode())
    line = before.count(b"\n") + 1
    return f"\nLine {line} has a no-break space, which YAML reads as a letter." if found else ""
