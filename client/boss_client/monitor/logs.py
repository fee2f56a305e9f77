"""Reads a trial's output from the store, once or as it grows."""

import time
from collections.abc import Iterator

from boss_client.errors import BadInputError
from boss_client.storage.published import OpenStudy, read_trials
from boss_client.storage.run_lock import stop_message
from boss_client.terminal import Notify
from boss_core.contract import LOG_FILE
from boss_core.redaction import Secrets
from boss_core.store import Entry, Store

_POLL_SECONDS = 1
_MAX_BYTES = 2**30
_OVERLAP = 2**12


def read_logs(study: OpenStudy, trial: int, *, follow: bool, notify: Notify) -> Iterator[bytes]:
    """Yield the output of a trial's attempts and, with `follow`, more until the trial ends."""
    folder = study.store.within(f"trial-{trial}")
    shown: dict[str, tuple[Entry, bytes]] = {}
    while True:
        is_stopped = stop_message(study.store)  # first, so no line is missed
        rows = read_trials(study.store)
        if not 0 <= trial < len(rows):
            raise BadInputError(f"{study.name} has started {len(rows)} trials, numbered from 0.")
        for key, entry in _logs_in(folder):
            last_entry, before = shown.get(key, (None, b""))
            if entry != last_entry:
                if last_entry is None and rows[trial].attempts > 1:
                    notify(f"Attempt {key.partition('-')[0]}:")
                shown[key] = entry, Secrets().redact_bytes(folder.read(key, limit=_MAX_BYTES))
                yield _appended(before, shown[key][1])
        if not follow or is_stopped or rows[trial].ended:
            break
        time.sleep(_POLL_SECONDS)
    if not shown:
        notify(f"No output of trial {trial} has been kept. It is {rows[trial].state}.")


def _logs_in(folder: Store) -> list[tuple[str, Entry]]:
    """Return the logs in the order of the attempts, whose folders start with their numbers."""
    logs = (
        (key, entry)
        for key, entry in folder.entries().items()
        if key.partition("/")[2] == LOG_FILE
    )
    return sorted(logs, key=lambda log: (log[0].find("-"), log[0]))


def _appended(before: bytes, now: bytes) -> bytes:
    """Return what has been added to a log, which may also have lost its start."""
    if now.startswith(before):
        return now[len(before) :]
    return now.rpartition(before[-_OVERLAP:])[2]
