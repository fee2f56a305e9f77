"""Delivers a script's checkpoint to a later trial, or to the user as the winner."""

from pathlib import Path, PurePosixPath

from boss_core.contract import CHECKPOINT_FOLDER, Checkpoint, Lineage
from boss_core.programs.script.assignments import ExportScript, ScriptCard, ScriptResult
from boss_core.programs.script.spec import CARD_FILE, Script
from boss_core.redaction import Secrets
from boss_trial.export_copy import copy_export
from boss_trial.launcher.checkpoints import files
from boss_trial.workspace import Workspace


def fetch_checkpoint(
    workspace: Workspace, script: Script, checkpoint: Checkpoint, into: Path
) -> Path:
    """Download a checkpoint into a folder, under the name that the script gave it."""
    stored = _download(workspace, checkpoint, into.with_suffix(".stored"))
    return files.restore_checkpoint(stored, script.checkpoint_name, into)


def export(workspace: Workspace, assignment: ExportScript, scratch: Path) -> None:
    """Store the winner's checkpoint with its card, and copy both to export.uri."""
    winner, name, folder = assignment.winner, assignment.script.checkpoint_name, scratch / "winner"
    workspace.start()
    with workspace.transferring():
        stored = _download(workspace, winner, scratch / "stored")
        key = f"{CHECKPOINT_FOLDER}/{stored.name}"
        workspace.copy_checkpoint(key, winner)
        files.restore_checkpoint(stored, name, folder)
        card = ScriptCard(
            checkpoint=name,
            files=files.digests(folder, name),
            metric=assignment.metric,
            score=winner.score,
            lineage=Lineage(
                trial=winner.trial,
                parameters=assignment.parameters,
                student=assignment.student.trial if assignment.student else None,
                teacher=assignment.teacher.trial if assignment.teacher else None,
            ),
        )
        card = Secrets.of(assignment, env={}).redact_document(card)
        text = card.model_dump_json(indent=2, exclude_none=True).encode()
        workspace.write(CARD_FILE, text)
        if assignment.export and assignment.export.uri:
            checkpoint = {relative: folder / relative for relative in card.files}
            copy_export(workspace.store, assignment.export.uri, {**checkpoint, CARD_FILE: text})
    workspace.finish(ScriptResult, outcome="Succeeded", checkpoint=key, weights=winner.digest)


def _download(workspace: Workspace, checkpoint: Checkpoint, into: Path) -> Path:
    into.mkdir()
    path = into / PurePosixPath(checkpoint.key).name
    workspace.download(checkpoint, path)
    return path
