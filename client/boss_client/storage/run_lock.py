"""Tells a study that `boss run` is working on from one whose run has been stopped.

A run that is killed cannot say so. It holds a lock instead, which ends with its process.
"""

import fcntl
import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, ValidationError

from boss_client.storage.run_folder import NAMESPACE
from boss_core.api.status import Phase
from boss_core.documents import Document
from boss_core.published import OVERVIEW_KEY
from boss_core.store import Store

PRESENCE_KEY = "run.json"
_MAX_BYTES = 2**10


class _LastSeen(Document):
    version: Literal[1] = 1
    seen_at: AwareDatetime


class Presence:
    """The run's side. The file is written in place, as a new file would have no lock."""

    def __init__(self, study_folder: Path) -> None:
        study_folder.mkdir(parents=True, exist_ok=True)
        self._file = os.open(study_folder / PRESENCE_KEY, os.O_RDWR | os.O_CREAT, 0o666)
        fcntl.flock(self._file, fcntl.LOCK_EX)  # a reader holds it only for a moment
        self._seen_at: datetime | None = None

    def renew(self) -> None:
        if (now := datetime.now(UTC).replace(microsecond=0)) != self._seen_at:
            text = _LastSeen(seen_at=now).to_bytes()
            os.ftruncate(self._file, os.pwrite(self._file, text, 0))
            self._seen_at = now

    def close(self) -> None:
        os.close(self._file)


@dataclass(frozen=True)
class Stop:
    at: datetime | None
    """None if the folder does not say, as that of an earlier release does not."""

    def __str__(self) -> str:
        when = f" on {self.at.astimezone(UTC):%Y-%m-%d at %H:%M} UTC" if self.at else ""
        return f"The run was stopped{when}. To go on, give the same `boss run` command again."


def find_stop(store: Store, phase: Phase) -> Stop | None:
    """None unless this is a study of `boss run` that is unfinished and that nothing works on."""
    overview = store.path_of(OVERVIEW_KEY)
    if phase not in ("Pending", "Running") or overview is None:
        return None
    try:
        with overview.with_name(PRESENCE_KEY).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return Stop(_LastSeen.model_validate_json(file.read(_MAX_BYTES)).seen_at)
    except BlockingIOError:
        return None
    except FileNotFoundError:  # in any other place, it is a copy of a cluster's study
        return Stop(None) if overview.resolve().parent.parent.name == NAMESPACE else None
    except (OSError, ValidationError):
        return Stop(None)
