"""Deletes the weights, snapshots and decoded images that nothing needs. Small files stay."""

import itertools
from collections.abc import Collection, Container, Iterator
from datetime import datetime, timedelta

from boss_core.api.spec import StudySpec
from boss_core.contract import SHARD_SUFFIX
from boss_core.redaction import redacted
from boss_core.store import Store, StoreError, VersionsKeptError
from boss_core.store.folder import final_key
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Trial, Work
from boss_operator.reconcile.method import AnyMethod
from boss_operator.reconcile.study import Notice, Notify

_BATCH_SIZE = 500
_PAUSE = timedelta(seconds=10)
_TRIALS_PER_SECOND = 200  # a sweep looks at every trial, so a large study is swept less often
_PAUSE_AFTER_FAILURE = timedelta(minutes=10)


class Sweeper:
    """Deletes only files of recorded attempts, so an empty ledger deletes nothing."""

    def __init__(self, store: Store, grace: timedelta, notify: Notify) -> None:
        self.more_later = True
        self._store = store
        self._grace = grace
        self._notify = notify
        self._gone: set[str] | None = None
        self._emptied: set[str] = set()
        self._has_reported_versions = False
        self._swept_at: datetime | None = None
        self._failed_at: datetime | None = None

    def sweep(
        self,
        method: AnyMethod,
        spec: StudySpec,
        ledger: Ledger,
        alive: Collection[str],
        now: datetime,
        *,
        is_busy: bool = False,
    ) -> None:
        """Delete what is due, but not of attempts that are `alive`. A failure only warns."""
        if self._failed_at and now < self._failed_at + _PAUSE_AFTER_FAILURE:
            return
        pause = max(_PAUSE, timedelta(seconds=len(ledger.trials) / _TRIALS_PER_SECOND))
        if is_busy and self._swept_at and now < self._swept_at + pause:
            self.more_later = True
            return
        self._swept_at = now
        try:
            self._delete_what_is_due(method, spec, ledger, alive, now)
        except StoreError as error:
            self._failed_at, self.more_later = now, True
            self._notify(Notice("CleanUpFailed", redacted(str(error))))

    def _delete_what_is_due(
        self,
        method: AnyMethod,
        spec: StudySpec,
        ledger: Ledger,
        alive: Container[str],
        now: datetime,
    ) -> None:
        files = {key for work in ledger.trials for key in _large_files(work, alive)}
        if self._gone is None:
            self._gone = files - {*map(final_key, self._store.keys())} if files else set()
        spare = files - self._gone - _needed(method, spec, ledger, since=now)
        # A ledger that is restored from a backup refers to the files of its own time.
        due = spare and spare - _needed(method, spec, ledger, since=now - self._grace)
        for key in sorted(due)[:_BATCH_SIZE]:
            self._purge(key)
            self._gone.add(key)
        if len(due) > _BATCH_SIZE:
            self._swept_at = None
        shards_left = self._delete_outdated_shards(ledger, alive, now)
        self.more_later = shards_left or bool(spare - self._gone)

    def _purge(self, key: str) -> None:
        """Free the key's space, unless the bucket's owner has withheld the right to do so."""
        try:
            self._store.purge(key)
        except VersionsKeptError as error:
            if not self._has_reported_versions:
                self._has_reported_versions = True
                message = (
                    "The bucket is versioned, so clean-up frees no space. Allow the operator "
                    "s3:ListBucketVersions and s3:DeleteObjectVersion, unless a lifecycle rule "
                    f"expires old versions. {redacted(str(error))}"
                )
                self._notify(Notice("VersionsKept", message))

    def _delete_outdated_shards(
        self, ledger: Ledger, alive: Container[str], now: datetime
    ) -> bool:
        """Delete the shards of all preparations but the last. Return whether any may be left."""
        attempts = ledger.preparation.attempts if ledger.preparation else []
        for attempt, successor in itertools.pairwise(attempts):
            if attempt.key in self._emptied:
                continue
            if attempt.key in alive or successor.started_at > now - self._grace:
                return True
            folder = self._store.within(attempt.key)
            shards = [key for key in folder.keys() if key.endswith(SHARD_SUFFIX)]  # noqa: SIM118
            for key in shards[:_BATCH_SIZE]:
                self._purge(f"{attempt.key}/{key}")
            if shards[_BATCH_SIZE:]:
                return True
            self._emptied.add(attempt.key)
        return False


def _large_files(work: Trial, alive: Container[str]) -> Iterator[str]:
    for attempt in work.attempts:
        if attempt.ended_at and attempt.key not in alive:
            yield attempt.snapshot_key
            yield from (f"{attempt.key}/{name}" for name in work.assignment.checkpoint_files)


def _needed(method: AnyMethod, spec: StudySpec, ledger: Ledger, since: datetime) -> set[str]:
    """Return the files that have been needed at any time from `since` on."""
    older: list[Work] = []
    keys: set[str] = set()
    for work in ledger.works:
        if work.outcome and work.attempt.ended_at and work.attempt.ended_at <= since:
            older.append(work)
            continue
        keys.add(work.weights_key)
        keys.update(checkpoint.key for checkpoint in work.assignment.inputs)
        if work.outcome is None:
            keys.update((work.attempt.snapshot_key, work.attempt.resumes or ""))
        if isinstance(work, Trial) and work.partial_result:
            keys.add(work.key_of(work.partial_result))
    trials = [work for work in older if isinstance(work, Trial)]
    kept = method.checkpoints(spec, trials)
    return keys | {checkpoint.key for checkpoint in kept}
