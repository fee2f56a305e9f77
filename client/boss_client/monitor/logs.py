"""Reads a trial's output from the store, once or as it grows."""

import time
from collections.abc import Iterator

from boss_client.errors import BadInputError
from boss_client.storage.published import OpenStudy, read_trials
from boss_client.storage.run_lock import stop_message
from boss_client.terminal import Notify
from boss_core.contract.nodes import MAX_NODES, log_file
from boss_core.redaction import Secrets
from boss_core.store import Entry, Store

_POLL_SECONDS = 1
_MAX_BYTES = 2**30
_OVERLAP = 2**12
_RANKS = {log_file(rank): rank for rank in range(MAX_NODES)}


def read_logs(study: OpenStudy, trial: int, *, follow: bool, notify: Notify) -> Iterator[bytes]:
    """Yield the output of a trial's attempts and, with `follow`, more until the trial ends."""
    folder = study.store.within(f"trial-{trial}")
    shown: dict[str, tuple[Entry, bytes]] = {}
    last_heading = None
    while True:
        is_stopped = stop_message(study.store)  # first, so no line is missed
        rows = read_trials(study.store)
        if not 0 <= trial < len(rows):
            raise BadInputError(f"{study.name} has started {len(rows)} trials, numbered from 0.")
        logs = _logs_in(folder)
        for key, entry in logs:
            last_entry, before = shown.get(key, (None, b""))
            if entry != last_entry:
                heading = _heading(key, rows[trial].attempts, [other for other, _ in logs])
                if heading and heading != last_heading:
                    notify(last_heading := heading)
                shown[key] = entry, Secrets().redact_bytes(folder.read(key, limit=_MAX_BYTES))
                yield _appended(before, shown[key][1])
        if not follow or is_stopped or rows[trial].ended:
            break
        time.sleep(_POLL_SECONDS)
    if not shown:
        notify(f"No output of trial {trial} has been kept. It is {rows[trial].state}.")


def _heading(key: str, attempts: int, keys: list[str]) -> str | None:
    """Name the attempt and the pod of a log, where the trial has several."""
    parts = [f"attempt {key.partition('-')[0]}"] if attempts > 1 else []
    if any(map(_rank, keys)):
        parts.append(f"pod {_rank(key)}")
    return f"{', '.join(parts).capitalize()}:" if parts else None


def _rank(key: str) -> int | None:
    return _RANKS.get(key.partition("/")[2])


def _logs_in(folder: Store) -> list[tuple[str, Entry]]:
    """Return the logs in the order of the attempts, whose folders start with their numbers."""
    logs = ((key, entry) for key, entry in folder.entries().items() if _rank(key) is not None)
    return sorted(
        logs, key=lambda log: (log[0].find("-"), log[0].partition("/")[0], _rank(log[0]))
    )


def _appended(before: bytes, now: bytes) -> bytes:
    """Return what has been added to a log, which may also have lost its start."""
    if now.startswith(before):
        return now[len(before) :]
    return now.rpartition(before[-_OVERLAP:])[2]
