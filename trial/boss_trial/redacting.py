"""Keeps an attempt's secrets out of its output."""

import json
import logging
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TextIO, cast

from boss_core.contract import ASSIGNMENT_FILE, MAX_DOCUMENT_BYTES
from boss_core.redaction import Secrets
from boss_core.store import MissingError, Store, StoreError


def secrets_of_attempt(store: Store, attempt_key: str, *settings: object) -> Secrets:
    """Return the secrets in an attempt's assignment and in `settings`.

    An attempt whose assignment is unreadable has not run, so it cannot have printed any.
    """
    with suppress(MissingError, StoreError, ValueError, RecursionError):
        text = store.read(f"{attempt_key}/{ASSIGNMENT_FILE}", limit=MAX_DOCUMENT_BYTES)
        return Secrets.of(json.loads(text), *settings)
    return Secrets.of(*settings)


def redact_own_output(secrets: Secrets) -> None:
    """Hide secrets in everything that this process prints, logs or raises from now on."""
    stderr = sys.stderr
    sys.stdout = cast(TextIO, _Redacting(sys.stdout, secrets))
    sys.stderr = cast(TextIO, _Redacting(stderr, secrets))
    for handler in logging.getLogger().handlers:
        if isinstance(handler, logging.StreamHandler) and handler.stream is stderr:
            handler.setStream(sys.stderr)


class _Redacting:
    """A stream that redacts each write. It has no buffer, so a kill loses no output."""

    def __init__(self, stream: TextIO, secrets: Secrets) -> None:
        self._stream = stream
        self._secrets = secrets

    def write(self, text: str) -> int:
        self._stream.write(self._secrets.redact(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
