"""The trainer's side of the contract: its reads from the store and its writes to it."""

import contextlib
import hashlib
import logging
import os
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from boss_core import contract
from boss_core.contract import Artifact, Checkpoint, Progress, Result
from boss_core.contract.earlier_study import EARLIER_STUDY_KEY, EarlierStudy
from boss_core.documents import digest_of, digest_of_file, problems
from boss_core.programs.registry import read_assignment
from boss_core.redaction import Secrets
from boss_core.store import (
    Content,
    MissingError,
    Store,
    StoreError,
    StoreRefusedError,
    Stream,
    open_store,
)
from boss_trial import disk_space
from boss_trial.errors import MisconfiguredError
from boss_trial.stopwatch import Stopwatch
from boss_trial.worker.disk import DISK_VARIABLE, CachedStore, Disk

_log = logging.getLogger(__name__)

# A finished trial is worth some waiting: about five minutes in all.
_RETRY_PAUSES = [1, 2, 4, 8, 15, 30, 60, 60, 60, 60]
_MAX_SNAPSHOT_IN_MEMORY = 4 * contract.MAX_WEIGHTS_BYTES
_BEAT_SECONDS = 30


class Workspace:
    """One attempt's assignment, inputs and outputs."""

    def __init__(self, store: Store, attempt_key: str, snapshot_key: str | None = None) -> None:
        self._started = time.monotonic()
        self.stopwatch = Stopwatch(self._started)
        self.store = store
        self._device: str | None = None
        self._progress, self._extra_beats = Progress(beat=0, epoch=0), 0
        self._fetches: dict[str, Future[bytes]] = {}
        self.attempt_key = attempt_key
        self._snapshot_key = snapshot_key
        self.snapshot_digest: str | None = None
        """That of the snapshot which has been downloaded."""
        text = self._read(self._key(contract.ASSIGNMENT_FILE), contract.MAX_DOCUMENT_BYTES)
        try:
            self.assignment = read_assignment(text)
        except ValidationError as error:
            raise MisconfiguredError(
                f"This trainer is too old for the study ({problems(error)[0]}). Use a newer image."
            ) from error
        self.assignment_digest = digest_of(text)
        self.secrets = Secrets.of(self.assignment)

    @classmethod
    def from_environment(cls, env: Mapping[str, str] = os.environ) -> Self:
        store = open_store(env[contract.STORE_VARIABLE])
        if disk := env.get(DISK_VARIABLE):
            store = CachedStore(store, Disk(Path(disk)))
        return cls(store, env[contract.ATTEMPT_VARIABLE], env.get(contract.SNAPSHOT_VARIABLE))

    def prefetch_inputs(self) -> None:
        """Start to download the input checkpoints, while torch is imported and data is read."""
        threads = ThreadPoolExecutor()
        distinct = {checkpoint.key: checkpoint for checkpoint in self.assignment.inputs}
        self._fetches = {key: threads.submit(self._fetch, c) for key, c in distinct.items()}
        threads.shutdown(wait=False)

    def fetch(self, checkpoint: Checkpoint | Artifact) -> bytes:
        ahead = self._fetches.pop(checkpoint.key, None)
        return ahead.result() if ahead else self._fetch(checkpoint)

    def _fetch(self, checkpoint: Checkpoint | Artifact) -> bytes:
        weights = self._read(checkpoint.key, contract.MAX_WEIGHTS_BYTES)
        self._check(checkpoint, digest_of(weights))
        return weights

    def download(self, checkpoint: Checkpoint, path: Path) -> None:
        with _required():
            digest = self._download(checkpoint.key, path, contract.size_limit(checkpoint.key))
        self._check(checkpoint, digest)

    def _download(self, key: str, path: Path, limit: int) -> str:
        size = entry.size if (entry := self.store.entry(key)) else 0
        if problem := disk_space.why_no_room(self.store.uri_of(key), size, path.parent):
            raise MisconfiguredError(f"{problem} {disk_space.ADVICE}")
        return self.store.download(key, path, limit=limit)

    def _check(self, checkpoint: Checkpoint | Artifact, digest: str) -> None:
        if digest != checkpoint.digest:
            uri = self.store.uri_of(checkpoint.key)
            raise MisconfiguredError(f"{uri} has changed since it was written. Restore it.")

    def earlier_study(self) -> EarlierStudy:
        """Read the record of the study that this one continues."""
        text = self._read(EARLIER_STUDY_KEY, 2 * contract.MAX_DOCUMENT_BYTES)
        return EarlierStudy.model_validate_json(text)

    def download_snapshot(self, path: Path) -> bool:
        """Download the snapshot to resume from, and return whether there is one."""
        if self._snapshot_key:
            with contextlib.suppress(MissingError):
                limit = contract.MAX_SNAPSHOT_BYTES + contract.ZIP_HEADER_BYTES
                self.snapshot_digest = self._download(self._snapshot_key, path, limit)
                return True
        return False

    def fetch_snapshot(self) -> bytes | None:
        if not self._snapshot_key:
            return None
        with contextlib.suppress(MissingError):
            return self.store.read(self._snapshot_key, limit=_MAX_SNAPSHOT_IN_MEMORY)
        return None

    def start(self, device: str | None = None) -> None:
        """Start the clock, and write a first progress so that read-only keys fail at once."""
        self._started, self._device = time.monotonic(), device
        self.write(contract.PROGRESS_FILE, Progress(beat=0, epoch=0, device=device).to_bytes())

    def finish(self, kind: type[Result] = Result, /, **fields: Any) -> None:
        result = self._write_result(contract.RESULT_FILE, kind, fields)
        _log.info("%s. %s", result.outcome, result.message)

    def finish_partly(self, kind: type[Result] = Result, /, **fields: Any) -> None:
        """Record what a stopped attempt has achieved, in case the trial is not resumed."""
        self._write_result(contract.PARTIAL_RESULT_FILE, kind, fields | {"outcome": "Succeeded"})

    def _write_result(self, name: str, kind: type[Result], fields: dict[str, Any]) -> Result:
        seconds = round(time.monotonic() - self._started, 3)
        result = kind(
            assignment=self.assignment_digest,
            seconds=seconds,
            timings=self.stopwatch.timings(),
            device=self._device,
            **fields,
        )
        result = self.secrets.redact_document(result)
        self.write(name, result.to_bytes())
        return result

    def write_snapshot(self, data: Content) -> None:
        """Write a snapshot, with no retry, as the next one will do as well."""
        self.store.write(self._key(contract.SNAPSHOT_FILE), data)

    def write(self, name: str, data: Content) -> None:
        write_with_retries(self.store, self._key(name), data)

    def write_checkpoint(self, name: str, data: Path | Stream) -> str:
        """Write a file or a stream, and return its digest."""
        if isinstance(data, Path):
            self.write(name, data)
            return digest_of_file(data)
        sha256, chunks = hashlib.sha256(), data.chunks

        def hashed() -> Iterator[bytes]:
            nonlocal sha256
            sha256 = hashlib.sha256()  # a retry starts again
            for chunk in chunks():
                sha256.update(chunk)
                yield chunk

        self.write(name, Stream(data.size, hashed))
        return f"sha256:{sha256.hexdigest()}"

    def copy_checkpoint(self, name: str, checkpoint: Checkpoint) -> None:
        """Copy a checkpoint within the store, so that its bytes need not travel."""
        with _required():
            self.store.copy(self._key(name), self.store.uri_of(checkpoint.key))

    @contextlib.contextmanager
    def transferring(self) -> Iterator[None]:
        """Keep the attempt from counting as stalled. A store that hangs has its own timeouts."""
        is_done = threading.Event()

        def beat() -> None:
            while not is_done.wait(_BEAT_SECONDS):
                self._extra_beats += 1
                self.write_progress(self._progress)

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            is_done.set()

    def artifact(self, name: str, digest: str) -> Artifact:
        """Return a reference to a file that this attempt has written."""
        return Artifact(key=self._key(name), digest=digest)

    def write_progress(self, progress: Progress) -> None:
        self._progress = progress
        progress = progress.replace(device=self._device, beat=progress.beat + self._extra_beats)
        try:
            self.store.write(self._key(contract.PROGRESS_FILE), progress.to_bytes())
        except StoreError as error:
            _log.warning("Could not report progress: %s", error)

    def _read(self, key: str, limit: int) -> bytes:
        with _required():
            return self.store.read(key, limit=limit)

    def _key(self, name: str) -> str:
        return f"{self.attempt_key}/{name}"


def write_with_retries(store: Store, key: str, data: Content) -> None:
    for pause in _RETRY_PAUSES:
        try:
            return store.write(key, data)
        except StoreRefusedError:
            raise
        except StoreError as error:
            _log.warning("Trying again in %d s: %s", pause, error)
            time.sleep(pause)
    return store.write(key, data)


@contextlib.contextmanager
def _required() -> Iterator[None]:
    try:
        yield
    except MissingError as error:
        raise MisconfiguredError(f"{error}. Restore it.") from error
