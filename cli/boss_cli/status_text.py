"""The words of `boss list` and `boss status`."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from rich.filesize import decimal

from boss_cli.tables import aligned, cell
from boss_client import terminal
from boss_client.monitor.listing import Listed, ListedRetained, Summary, summary_of
from boss_client.monitor.progress import Standing
from boss_core.api.budget import UNIT_NAMES
from boss_core.file_names import with_examples
from boss_core.published import expiry_of


def list_lines(studies: Sequence[Listed]) -> Iterator[list[object]]:
    yield ["name", "kind", "phase", "ended", "running", "best", "test", "held", "reason"]
    for study in studies:
        summary = summary_of(study.status)
        best, bill, planned = summary.best, summary.gpu_time, summary.planned_trials
        yield [
            study.name,
            study.kind,
            summary.phase,
            f"{summary.ended_trials}/{planned}" if planned else summary.ended_trials,
            summary.trials.running,
            best and best.score,
            best and best.test_score,
            bill and timedelta(seconds=bill.held_seconds),
            summary.verdict.reason,
        ]


def retained_lines(studies: Sequence[ListedRetained]) -> Iterator[list[object]]:
    yield ["name", "kind", "phase", "ended", "best", "files", "size", "expires"]
    for study in studies:
        summary = summary_of(study.status)
        yield [
            study.name,
            study.kind,
            summary.phase,
            summary.ended_trials,
            summary.best and summary.best.score,
            study.files,
            decimal(study.bytes),
            expiry_of(summary.retention),
        ]


def lines(name: str, standing: Standing) -> Iterator[str]:
    summary = standing.summary
    yield terminal.plain(f"{name}: {summary}")
    yield from aligned([f"{label}:", fact] for label, fact in _facts(summary, standing))
    for warning in summary.warnings:
        yield terminal.plain(f"Warning ({warning.reason}): {with_examples(warning)}")
    if standing.under_way:
        yield ""
        yield from aligned(_trials_under_way(standing))


def _facts(summary: Summary, standing: Standing) -> Iterator[tuple[str, str]]:
    counts = ", ".join(f"{n} {state}" for state, n in summary.trials.to_dict().items() if n)
    planned = f", of {summary.planned_trials}" if summary.planned_trials else ""
    yield "Trials", (counts or "none yet") + planned
    if best := summary.best:
        test = "" if best.test_score is None else f" ({cell(best.test_score)} on test)"
        yield "Best", f"trial {best.trial}, with {cell(best.score)}{test}"
    if budget := summary.budget:
        whole = cell(budget.spent + budget.left)
        yield "Budget", f"{cell(budget.spent)} of {whole} {UNIT_NAMES[budget.unit]} spent"
    if summary.gpu_time:
        label, _, times = str(summary.gpu_time).partition(": ")
        yield label, times
    if standing.seconds_left is not None:
        sooner = ", unless it meets a limit sooner" * standing.may_end_sooner
        yield "Time left", f"about {_roughly(standing.seconds_left)}{sooner}"
    elif summary.phase in ("Pending", "Running"):
        yield "Time left", "not known yet"


def _trials_under_way(standing: Standing) -> Iterator[list[object]]:
    yield ["trial", "state", "epoch", "score", "student", "teacher", "node"]
    for trial in standing.under_way:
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
