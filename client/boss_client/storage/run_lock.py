"""Tells a study that `boss run` is working on from one whose run has been stopped.

A run that is killed cannot say so. It holds a lock instead, which ends with its process.
"""

import fcntl
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, ValidationError

from boss_client.storage.run_folder import NAMESPACE
from boss_core.documents import Document
from boss_core.store import Store

LOCK_KEY = "run.json"
_MAX_BYTES = 2**10


class _Heartbeat(Document):
    version: Literal[1] = 1
    seen_at: AwareDatetime


class RunLock:
    """The lock that `boss run` holds on a study. Its file says when the run was last alive."""

    def __init__(self, study_folder: Path) -> None:
        study_folder.mkdir(parents=True, exist_ok=True)
        self._file = os.open(study_folder / LOCK_KEY, os.O_RDWR | os.O_CREAT, 0o666)
        fcntl.flock(self._file, fcntl.LOCK_EX)  # a reader holds it only for a moment
        self._seen_at: datetime | None = None

    def renew(self) -> None:
        if (now := datetime.now(UTC).replace(microsecond=0)) != self._seen_at:
            text = _Heartbeat(seen_at=now).to_bytes()
            os.ftruncate(self._file, os.pwrite(self._file, text, 0))  # a new file has no lock
            self._seen_at = now

    def close(self) -> None:
        os.close(self._file)


def stop_message(store: Store) -> str | None:
    """Return what to tell the user if this is a study of `boss run`, and no run holds its lock."""
    if (path := store.path_of(LOCK_KEY)) is None:
        return None
    when = ""
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            seen_at = _Heartbeat.model_validate_json(file.read(_MAX_BYTES)).seen_at
            when = f" on {seen_at.astimezone(UTC):%Y-%m-%d at %H:%M} UTC"
    except BlockingIOError:
        return None
    except FileNotFoundError:
        if path.resolve().parent.parent.name != NAMESPACE:
            return None  # it is a copy of a cluster's study
    except (OSError, ValidationError):
        pass
    return f"The run was stopped{when}. To resume, run the same `boss run` command again."
