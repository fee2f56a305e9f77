"""The text of `boss list` and `boss status`."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from rich.filesize import decimal

from boss_cli.tables import aligned, cell
from boss_client import terminal
from boss_client.backends.locator import ListedStudy, RetainedStudy
from boss_client.monitor.progress import Progress
from boss_core.api.budget import unit_name
from boss_core.file_names import with_examples
from boss_core.published import expiry_of


def list_lines(studies: Sequence[ListedStudy]) -> Iterator[list[object]]:
    yield ["name", "kind", "phase", "ended", "running", "best", "test", "held", "reason"]
    for study in studies:
        status = study.status
        best, bill, planned = status.best, status.gpu_time, status.planned_trials
        yield [
            study.name,
            study.kind,
            status.phase,
            f"{status.trials.ended}/{planned}" if planned else status.trials.ended,
            status.trials.running,
            best and best.score,
            best and best.test_score,
            bill and timedelta(seconds=bill.held_seconds),
            status.reason,
        ]


def retained_lines(studies: Sequence[RetainedStudy]) -> Iterator[list[object]]:
    yield ["name", "kind", "phase", "ended", "best", "files", "size", "expires"]
    for study in studies:
        status = study.status
        yield [
            study.name,
            study.kind,
            status.phase,
            status.trials.ended,
            status.best and status.best.score,
            study.files,
            decimal(study.bytes),
            expiry_of(status.retention),
        ]


def lines(name: str, progress: Progress) -> Iterator[str]:
    status = progress.status
    yield terminal.plain(f"{name}: {status}")
    yield from aligned([f"{label}:", fact] for label, fact in _facts(progress))
    if progress.failures:
        yield terminal.plain(progress.failures)
    for warning in status.warnings or []:
        yield terminal.plain(f"Warning ({warning.reason}): {with_examples(warning)}")
    if findings := [*progress.findings.lines()]:
        yield from ["", *map(terminal.plain, findings)]
    if progress.running:
        yield ""
        yield from aligned(_running_trials(progress))


def _facts(progress: Progress) -> Iterator[tuple[str, str]]:
    status = progress.status
    counts = ", ".join(f"{n} {state}" for state, n in status.trials.to_dict().items() if n)
    planned = f", of {status.planned_trials}" if status.planned_trials else ""
    yield "Trials", (counts or "none yet") + planned
    if best := status.best:
        test = "" if best.test_score is None else f" ({cell(best.test_score)} on test)"
        yield "Best", f"trial {best.trial}, with {cell(best.score)}{test}"
    if budget := status.budget:
        whole = budget.spent + budget.left
        ahead = sum(t.cost_ahead for t in progress.running) if budget.unit == "epochs" else 0
        spent = (
            f"{cell(round(budget.spent - ahead, 1) if ahead else budget.spent)} of {cell(whole)}"
        )
        reserved = f", and {cell(round(ahead, 1))} reserved for the trials below" * bool(ahead)
        yield "Budget", f"{spent} {unit_name(budget.unit, whole)} spent{reserved}"
    if status.gpu_time:
        label, _, times = str(status.gpu_time).partition(": ")
        yield label, times
    if progress.seconds_left is not None:
        sooner = ", unless it reaches a limit sooner" * progress.may_end_sooner
        yield "Time left", f"about {_roughly(progress.seconds_left)}{sooner}"
    elif status.in_progress:
        yield "Time left", "not known yet"


def _running_trials(progress: Progress) -> Iterator[list[object]]:
    yield ["trial", "state", "epoch", "score", "student", "teacher", "node"]
    for trial in progress.running:
        row = trial.row
        epoch = f"{trial.epoch}/{row.epochs}" if row.epochs else trial.epoch
        teachers = "+".join(map(str, row.teachers)) or None
        yield [row.trial, row.state, epoch, trial.score, row.student, teachers, row.node]


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    if seconds < 90 * 60:
        return f"{round(seconds / 60)} min"
    return f"{seconds / 3600:.1f} h"
