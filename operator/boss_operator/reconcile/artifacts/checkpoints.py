"""Takes checkpoints that are missing or corrupt out of the pool."""

from collections.abc import Iterator, Set

from boss_core.api.spec import StudySpec
from boss_core.contract import Checkpoint
from boss_core.store import MissingError, Store, TooLargeError
from boss_operator.ledger.indexes import where
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Trial
from boss_operator.reconcile.artifacts import transfers
from boss_operator.reconcile.method import AnyMethod


def is_intact(store: Store, checkpoint: Checkpoint) -> bool:
    return has_digest(store, checkpoint.key, checkpoint.digest)


def has_digest(store: Store, key: str, digest: str) -> bool:
    try:
        return transfers.digest(store, key) == digest
    except (MissingError, TooLargeError):
        return False


def mark_lost(store: Store, ledger: Ledger, unusable: Set[int]) -> None:
    """Mark these checkpoints as lost, and all deleted ones, which would move up into the pool."""
    present = set(store.keys())
    gone = {w.trial for w in ledger.trials if w.has_checkpoint and w.weights_key not in present}
    ledger.save_lost(_lost(ledger) | unusable | gone)


def recover_restored(store: Store, ledger: Ledger) -> None:
    """Return to the pool the lost checkpoints that somebody has restored."""
    if lost := _lost(ledger):
        present = set(store.keys())
        back = (
            ledger.trials[n].checkpoint for n in lost if ledger.trials[n].weights_key in present
        )
        ledger.save_lost(lost - {found.trial for found in back if is_intact(store, found)})


def record_missing(method: AnyMethod, spec: StudySpec, store: Store, ledger: Ledger) -> None:
    """Record the checkpoints that the ledger needs and the store lacks, as after a restore."""
    if wanted := {*_needed(method, spec, ledger), *ledger.missing}:
        ledger.save_missing(wanted - set(store.keys()))


def mark_missing_as_lost(store: Store, ledger: Ledger) -> None:
    """Make sure that no trial builds on a missing checkpoint, or wins with one."""
    missing = frozenset(ledger.missing)
    if where(ledger.trials, lambda w, keys: w.has_checkpoint and w.weights_key in keys, missing):
        mark_lost(store, ledger, set())
    for work in [*where(ledger.trials, lambda work: work.partial_result)]:
        if work.partial_result and work.key_of(work.partial_result) in missing:
            ledger.save(work.replace(partial_result=None))


def _needed(method: AnyMethod, spec: StudySpec, ledger: Ledger) -> Iterator[str]:
    yield from (member.key for member in method.checkpoints(spec, ledger.trials))
    for work in ledger.unfinished():
        inputs = work.assignment.own_inputs
        yield from (each.key for each in inputs if not ledger.trials[each.trial].checkpoint_lost)
        if isinstance(work, Trial) and work.partial_result:
            yield work.key_of(work.partial_result)


def _lost(ledger: Ledger) -> set[int]:
    return {work.trial for work in ledger.trials if work.checkpoint_lost}
