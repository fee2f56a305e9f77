"""What a program of the user's own had done when the time limit stopped it."""

import zipfile
from pathlib import PurePosixPath

from boss_client.check.probing import Probed
from boss_client.check.stage import Ran, Stage
from boss_core.contract import SNAPSHOT_FILE, TrainScript
from boss_operator.ledger.records import Trial
from boss_operator.reconcile.attempts.results import read_partial_result, read_progress
from boss_trial.launcher.scores.history import History
from boss_trial.launcher.snapshot import HISTORY_FILE


def seen_of(stage: Stage, ran: Ran[Trial]) -> Probed:
    progress = read_progress(stage.store, ran.work.attempt.key)
    scores, has_checkpoint = _in_the_snapshot(ran)
    facts, within = ["The command starts."], f"{stage.limit:g} s"
    if scores := max(scores, len(progress.scores) if progress else 0):
        facts.append(f"It gives scores: {scores:,} in {within}.")
    else:
        stage.notes.append(f"Not shown: that it gives a score. There was none in {within}.")
    if has_checkpoint or read_partial_result(stage.store, ran.work):
        facts.append("It writes its checkpoint.")
    elif ran.work.assignment.needs_a_checkpoint:
        stage.notes.append(f"Not shown: that it writes its checkpoint. It had not in {within}.")
    return Probed(facts=facts, device=progress.device if progress else None)


def _in_the_snapshot(ran: Ran[Trial]) -> tuple[int, bool]:
    """A script that is stopped leaves its scores and its {dir} there, unless that is empty."""
    assignment, snapshot = ran.work.assignment, ran.folder / SNAPSHOT_FILE
    if not (isinstance(assignment, TrainScript) and snapshot.exists()):
        return 0, False
    with zipfile.ZipFile(snapshot) as zipped:
        history = History.model_validate_json(zipped.read(HISTORY_FILE))
        in_dir = [PurePosixPath(name.partition("/")[2]) for name in zipped.namelist()]
    wanted = assignment.script.checkpoint
    return len(history.curve), bool(wanted and any(p.is_relative_to(wanted) for p in in_dir))
