"""Hides keys and passwords in text that may be shared.

In a spec or the environment, a secret is known by its name, and is then hidden wherever it shows.
In any other text it is known by its form: a random value after such a name, the password of a URL,
or a token with a well-known prefix. SECURITY.md describes the rules for users.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote, unquote

from boss_core.documents import Document
from boss_core.redaction.detection import (
    KEYWORD,
    MIN_RANDOM_LENGTH,
    MIN_SECRET_LENGTH,
    is_path,
    looks_random,
    named_fields,
    named_items,
    named_values,
    recognizable_spans,
    secrets_in_files,
    secrets_in_settings,
)

DATABASE_VARIABLE = "BOSS_DATABASE_URL"
MLFLOW_VARIABLE = "MLFLOW_TRACKING_URI"
SECRET_PREFIX = "BOSS_SECRET_"  # the value of such a variable is hidden, whatever it looks like
MOUNT_PREFIX = "BOSS_MOUNTED_SECRET_"  # likewise the files at the path in such a variable
REDACTED = "[redacted]"

_MAX_LINE_BYTES = 2**16
_MAX_NAME_LENGTH = 160  # or the part of a URL before its password

# The fields of documents that repeat what a user or a trainer wrote.
_FREE_TEXT = {"message", "examples", "warning", "data_changed", "problem", "note"}
_MIN_FIELD_LIMIT = 300  # of the length of such a field

T = TypeVar("T")


class Secrets:
    """Known secret values, which are redacted along with any that match a pattern."""

    def __init__(self, values: Iterable[str] = (), env: Mapping[str, str] | None = None) -> None:
        """Know `values`. From `env`, take only short secrets' names and mounted ones' paths."""
        env = env or {}
        self._values: frozenset[str] = frozenset()
        self._keys: set[str] = set()
        self._words: set[str] = set()
        self._add(values)
        self._short = [*_short_variables(env)]
        self._mounts = {Path(env[name]): 0 for name in env if name.startswith(MOUNT_PREFIX)}

    def _add(self, values: Iterable[str]) -> None:
        """Add secrets. The sets are replaced, as another thread may be reading them."""
        new = frozenset(filter(None, map(str.strip, values)))
        spellings = {s for value in new for s in _spellings(value) if len(s) >= MIN_SECRET_LENGTH}
        keys = {spelling for spelling in spellings if _is_a_random_word(spelling)}
        self._values |= new
        self._keys, self._words = self._keys | keys, self._words | (spellings - keys)

    def _read_mounts(self) -> None:
        """Read each mounted Secret that has changed, as the kubelet updates them in place."""
        for path, read_at in self._mounts.items():
            with suppress(OSError):  # the Secret is optional
                if (changed_at := path.stat().st_mtime_ns) != read_at:
                    self._add(secrets_in_files(path))
                    self._mounts[path] = changed_at

    @classmethod
    def of(cls, *settings: object, env: Mapping[str, str] = os.environ) -> Self:
        """Find the secrets in the environment, and in specs, assignments, commands or pods."""
        found = [*_in_environment(tuple(env.items()))]
        for each in settings:
            found += secrets_in_settings(each.to_dict() if isinstance(each, Document) else each)
        return cls(found, env)

    def redact(self, text: str) -> str:
        pieces, shown = [], 0
        for start, end in sorted(self.spans(text)):
            if start >= shown:
                pieces += [text[shown:start], REDACTED]
            shown = max(shown, end)
        return "".join([*pieces, text[shown:]])

    def redact_bytes(self, output: bytes) -> bytes:
        text = self.redact(output.decode(errors="surrogateescape"))
        return text.encode(errors="surrogateescape")

    def redact_settings(self, settings: T, name: str = "") -> T:
        """Redact every string of a command, or of anything else that JSON could hold."""
        hidden: Any = settings
        if isinstance(settings, str):
            is_named = settings in self._values and re.search(KEYWORD, name)
            hidden = REDACTED if is_named else self.redact(settings)
        elif isinstance(settings, list):
            hidden = [self.redact_settings(v, n) for n, v in named_items(settings, name)]
        elif isinstance(settings, dict):
            hidden = {k: self.redact_settings(v, n) for k, n, v in named_fields(settings, name)}
        return hidden  # type: ignore[no-any-return]

    def redact_document(self, document: T, field: str = "") -> T:
        """Redact the messages and parameters of a status, a result or the like, at any depth."""
        hidden: Any = document
        if field == "parameters":
            hidden = self.redact_settings(document)
        elif isinstance(document, str) and field in _FREE_TEXT:
            hidden = self.redact(document)[: max(len(document), _MIN_FIELD_LIMIT)]
        elif isinstance(document, list):
            hidden = [self.redact_document(item, field) for item in document]
        elif isinstance(document, Document):
            fields = {name: self.redact_document(value, name) for name, value in document}
            hidden = document.replace(**{n: fields[n] for n, old in document if fields[n] != old})
        return hidden  # type: ignore[no-any-return]

    def stream(self) -> "RedactedStream":
        return RedactedStream(self)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield where each secret starts and ends. They may overlap."""
        self._read_mounts()
        for pattern in self._short:
            yield from (found.span(1) for found in pattern.finditer(text))
        for _, start, end in named_values(text):
            value = text[start:end]
            if value in self._values or (looks_random(value) and not is_path(value)):
                yield start, end
        yield from recognizable_spans(text)
        for word in self._words:
            yield from ((start, start + len(word)) for start in _occurrences(word, text))
        for key in self._keys:
            yield from _fragments_of(key, text)


class RedactedStream:
    """Redacts chunked output a line at a time, as a secret may span two chunks."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._held = b""

    def feed(self, chunk: bytes) -> bytes:
        """Return what can be shown now."""
        output = self._held + chunk
        end = max(output.rfind(b"\n"), output.rfind(b"\r"), output.rfind(b"\b")) + 1
        if len(output) - end > _MAX_LINE_BYTES:
            end = self._safe_cut(output)
        self._held = output[end:]
        return self._secrets.redact_bytes(output[:end]) if end else b""

    def finish(self) -> bytes:
        """Return the rest, once the output has ended."""
        held, self._held = self._held, b""
        return self._secrets.redact_bytes(held)

    def _safe_cut(self, output: bytes) -> int:
        """Return an index near the end that splits no secret, nor one from its name."""
        tail = output[-_MAX_LINE_BYTES // 2 :].decode("latin-1")
        cut = len(tail) - _MAX_LINE_BYTES // 8
        for start, end in sorted(self._secrets.spans(tail), reverse=True):
            if start - _MAX_NAME_LENGTH < cut < end:
                cut = max(0, start - _MAX_NAME_LENGTH)
        return len(output) - len(tail) + cut


def redacted(text: str) -> str:
    """Hide this process's own secrets, and any that match a pattern."""
    return Secrets.of().redact(text)


def without_secrets(settings: T) -> T:
    """Hide the secrets in settings, and ignore those of the environment."""
    return Secrets.of(settings, env={}).redact_settings(settings)


@lru_cache(maxsize=4)
def _in_environment(variables: tuple[tuple[str, str], ...]) -> list[str]:
    marked = [value for name, value in variables if name.startswith(SECRET_PREFIX)]
    return [*marked, *secrets_in_settings(dict(variables))]


def _short_variables(env: Mapping[str, str]) -> Iterator[re.Pattern[str]]:
    """Yield patterns for marked values too short to hide anywhere but after their name."""
    for marked in env:
        if (
            marked.startswith(SECRET_PREFIX)
            and 0 < len(value := env[marked].strip()) < MIN_SECRET_LENGTH
        ):
            name = re.escape(re.sub(rf"^{SECRET_PREFIX}(\d+_)?", "", marked))
            yield re.compile(rf"""(?i:{name})["']? ?[=:] ?["']?({re.escape(value)})(?!\.?\w)""")


def _is_a_random_word(value: str) -> bool:
    return bool(re.fullmatch(r"[\w+/=%.-]+", value)) and looks_random(value)


def _spellings(secret: str) -> set[str]:
    """Return the secret as a URL, JSON, Python or a shell would quote it, and each line."""
    escaped = {json.dumps(secret)[1:-1], repr(secret)[1:-1], secret.replace("'", "'\"'\"'")}
    escaped |= {secret.replace("'", r"'\''"), re.sub(r'[$`"\\]', r"\\\g<0>", secret)}
    in_a_url = {quote(secret, safe="", errors="replace"), unquote(secret)}
    return {secret, *escaped, *in_a_url, *map(str.strip, secret.splitlines())}


def _occurrences(word: str, text: str) -> Iterator[int]:
    index = -1
    while (index := text.find(word, index + 1)) >= 0:
        yield index


def _fragments_of(key: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of the key's parts, as a line may have been cut or wrapped in it."""
    for offset in range(0, len(key) - MIN_SECRET_LENGTH + 1, MIN_SECRET_LENGTH):
        for index in _occurrences(key[offset : offset + MIN_SECRET_LENGTH], text):
            before = _common_prefix_length(
                key[:offset][::-1], text[max(0, index - offset) : index][::-1]
            )
            if before < MIN_SECRET_LENGTH:  # or an earlier piece has found it
                after = _common_prefix_length(
                    key[offset:], text[index : index + len(key) - offset]
                )
                if before + after >= MIN_RANDOM_LENGTH:
                    yield index - before, index + after


def _common_prefix_length(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071
