"""Checks whether a namespace's keys to the store reach another namespace's files."""

import secrets
from collections.abc import Callable
from contextlib import suppress

from boss_core.store import MissingError, Store, StoreRefusedError, TooLargeError


def allowed_actions(ours: Store, theirs: Store, key: str | None = None) -> list[str]:
    """Return which of list, read, copy, write and delete our keys can do in their folder.

    Both stores are opened with our keys. `key` names a file of theirs, and stays as it is. With
    none, copying is not tried. Keys that work nowhere also pass, so try them on `ours` first.
    """
    probe = f".probe-{secrets.token_hex(8)}"

    def copy() -> None:
        ours.copy(probe, theirs.uri_of(key or probe))
        ours.delete(probe)

    attempts: dict[str, Callable[[], object]] = {
        "list": theirs.keys,
        "read": lambda: theirs.read(key or probe, limit=0),
        **({"copy": copy} if key else {}),
        "write": lambda: theirs.write(probe, b""),
        "delete": lambda: theirs.delete(probe),
    }
    return [name for name, attempt in attempts.items() if not _is_refused(attempt)]


def _is_refused(attempt: Callable[[], object]) -> bool:
    try:
        with suppress(MissingError, TooLargeError):  # the server has let us look
            attempt()
    except StoreRefusedError:
        return True
    return False
