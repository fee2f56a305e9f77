"""Repeats the export of the winner if a file of its export is missing or corrupt."""

import os

from boss_core.api import reasons
from boss_core.api.spec import StudySpec
from boss_core.contract import MAX_CARD_BYTES, ONNX_FILE, Checkpoint
from boss_core.documents import Digest, Document
from boss_core.migrations import read_if_valid
from boss_core.store import Store
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Exporting
from boss_operator.reconcile.artifacts import checkpoints, preparation, transfers
from boss_operator.reconcile.attempts import scheduling
from boss_operator.reconcile.context import Context
from boss_operator.reconcile.study import Notice
from boss_operator.samplers.background import PendingError


class _Card(Document):
    """What the operator reads of model.json or winner.json."""

    onnx: Digest | None = None


def redo_if_damaged(ctx: Context, ledger: Ledger, store: Store) -> Notice | None:
    """Reopen a damaged export. One that cannot be redone stays, as its files may be restored."""
    spec, export = ctx.spec, scheduling.current_export(ctx, ledger)
    if not (export and export.succeeded):
        return None
    if not _matches(store, export.weights_key, export.weights):
        # If the winner's checkpoint is lost too, the attempt finds out, and the next best wins.
        uri = store.uri_of(export.weights_key)
        sources = ctx.method.checkpoints(spec, ledger.trials)
    elif uri := _other_damage(spec, export, store):
        sources = [export.assignment.winner]
    else:
        return None
    data = preparation.prepared(spec, ledger.preparation)
    lacking = None
    if data and not store.has(data.key):
        lacking = "the prepared data"
    elif not any(_may_be_intact(store, source) for source in sources):
        lacking = "the winner's checkpoint"
    if lacking:
        advice = f"Restore it: without {lacking}, it cannot be exported again."
        return Notice(reasons.EXPORT_LOST, f"{uri} is missing or corrupt. {advice}")
    ledger.save(export.replace(outcome=None))
    return Notice(
        reasons.EXPORTING_AGAIN, f"{uri} is missing or corrupt. It will be exported again."
    )


def _may_be_intact(store: Store, checkpoint: Checkpoint) -> bool:
    try:
        return checkpoints.is_intact(store, checkpoint)
    except PendingError:  # the export will find out
        return True


def _other_damage(spec: StudySpec, export: Exporting, store: Store) -> str:
    """Return the address of the first bad file beside the weights, if there is one."""
    files = spec.program.export_files
    if not files.has_card:
        return ""
    folder, name = store.within(export.attempt.key), files.card
    if not (card := read_if_valid(folder, name, _Card, MAX_CARD_BYTES)):
        return folder.uri_of(name)
    if card.onnx and not _matches(folder, ONNX_FILE, card.onnx):
        return folder.uri_of(ONNX_FILE)
    # The copy is the user's to change, and only on one machine can the operator see it.
    uri = export.assignment.export and export.assignment.export.uri
    if uri and "://" not in uri and store.path_of(name):
        for wanted in (files.weights, name, *([ONNX_FILE] if card.onnx else [])):
            if not os.path.lexists(path := f"{uri}/{wanted}"):
                return path
    return ""


def _matches(store: Store, key: str, digest: str) -> bool:
    """Whether the file is intact. On S3, only whether it exists."""
    if store.path_of(key) is None:  # or an operator that starts would download every export
        return store.has(key)
    with transfers.in_background(None):  # or `boss run` would end before it knows
        return checkpoints.has_digest(store, key, digest)
