"""Shows `boss run` at work: a line for each trial that ends and, on a terminal, live bars."""

from collections.abc import Hashable, Iterator

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from boss_client import terminal
from boss_client.advice import failures, read_findings
from boss_client.local import narration
from boss_client.local.running import LocalStudy
from boss_client.storage.published import OpenStudy
from boss_core.api import reasons
from boss_core.api.kind import BASELINE_STAGE, TrialRow, interruption
from boss_core.api.status import Status, StudyWarning, TrialCounts
from boss_core.file_names import with_examples
from boss_core.formatting import format_score
from boss_operator.ledger.indexes import unfinished
from boss_operator.reconcile.attempts.results import read_progress

_BAR_WIDTH = 24
_NOTICES = (reasons.CHECKPOINT_LOST, reasons.EXPORT_LOST, reasons.EXPORTING_AGAIN)
_CLUSTER_FIELDS = ["resources", "podTemplate", "jobMetadata", "studyId", "deletionPolicy"]


class Display:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._live = Live(console=console, transient=True, redirect_stdout=False)
        self._bars: dict[LocalStudy, Table] = {}
        self._drawn: dict[LocalStudy, TrialCounts] = {}
        self._known: dict[LocalStudy, int] = {}  # the number of rows
        self._unended: dict[LocalStudy, list[int]] = {}
        self._warned: dict[LocalStudy, list[StudyWarning]] = {}
        self._errors: dict[Hashable, int] = {}  # the first trial that had each

    def __enter__(self) -> "Display":
        self._live.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._live.stop()
        for study in self._known if kind else ():
            if names := interruption(study.reconciler.rows):
                self._print(study, f"{names} To resume, run the same command again.")

    def show(self, study: LocalStudy) -> None:
        assert study.status
        for line in self._new_lines(study, study.status):
            self._print(study, line)
        if study.is_done and study.status.phase == "Succeeded":
            self._show_findings(study)
        if self._console.is_terminal:
            self._bars[study] = _bars(study, study.status)
            # The timer that redraws the epochs would pass over a short trial.
            has_changed = self._drawn.get(study) != study.status.trials
            self._drawn[study] = study.status.trials
            self._live.update(Group(*self._bars.values()), refresh=has_changed)

    def _show_findings(self, study: LocalStudy) -> None:
        findings = read_findings(OpenStudy(study.manifest.name, study.reconciler.store))
        for line in findings.lines():
            if line in findings.manifest:  # it must stay fit to paste
                self._console.print(terminal.plain(line))
            else:
                self._print(study, line)

    def _print(self, study: LocalStudy, line: str) -> None:
        self._console.print(terminal.plain(f"{study.manifest.name}: {line}"))

    def _abridged(self, study: LocalStudy, row: TrialRow) -> TrialRow:
        """Return the row with one line of its traceback, if an earlier trial showed the same."""
        if not (row.went_wrong and "\n" in (row.message or "")):
            return row
        first = self._errors.setdefault((study, failures.error_of(row)), row.trial)
        like = f"Like trial {first}: {failures.gist(row)}"
        return row if first == row.trial else row.replace(message=like)

    def _new_lines(self, study: LocalStudy, status: Status) -> Iterator[str]:
        rows, known = study.reconciler.rows, self._known.get(study)
        watched = [*self._unended.get(study, []), *range(known or 0, len(rows))]
        ended = [rows[number] for number in watched if rows[number].ended]
        if known is None:
            yield from _opening(study, status, len(ended))
        else:
            yield from (_trial_line(study, self._abridged(study, row)) for row in ended)
        self._known[study] = len(rows)
        self._unended[study] = [number for number in watched if not rows[number].ended]
        warned = self._warned.setdefault(study, [])
        for warning in status.warnings or []:
            if warning not in warned:
                warned.append(warning)
                yield f"warning ({warning.reason}): {with_examples(warning)}"
        while study.messages:
            yield study.messages.pop(0)
        while study.notices:
            if (notice := study.notices.pop(0)).reason in _NOTICES:
                yield notice.message
        if study.is_done:
            yield from _closing(study, status)


def _opening(study: LocalStudy, status: Status, ended: int) -> Iterator[str]:
    spec = study.manifest.resource.spec
    if budget := status.budget:
        earlier = f", after {ended} trials" if ended else ""
        yield f"a budget of {budget.whole}{earlier}, in {status.uri}"
    else:
        earlier = f", of which {ended} have ended" if ended else ""
        yield f"{status.planned_trials} trials{earlier}, in {status.uri}"
    if status.finished:
        yield "it had finished before this run, which trains nothing"
    if status.stage == "Preparation":
        yield "checking and decoding the data"
    if status.reason in reasons.WAITING:
        yield status.message
    given = spec.model_dump(exclude_defaults=True)
    images = [f"{part}.image" for part in ("trainer", "script") if "image" in given.get(part, {})]
    if unused := [name for name in _CLUSTER_FIELDS if name in given] + images:
        yield f"these apply only in a cluster: {', '.join(unused)}"


def _trial_line(study: LocalStudy, row: TrialRow) -> str:
    ending = f"{row.state}. {row.message}"
    if row.score is not None:
        ending = f"scored {format_score(row.score)}" + (f" on {row.device}" if row.device else "")
        if row.state != "Succeeded":
            ending += f", and was then {row.state}. {row.message}"
        elif row.stage == BASELINE_STAGE:
            ending += f". {row.message}"
    epochs = f", {row.epochs} epoch{'s' * (row.epochs != 1)}"
    length = epochs if study.status and study.status.budget else ""
    return f"trial {row.trial} ({narration.origin(row)}{length}) {ending}"


def _closing(study: LocalStudy, status: Status) -> Iterator[str]:
    if status.gpu_time and status.gpu_time.device == "GPU":
        yield str(status.gpu_time)
    if status.data_changed:
        yield status.data_changed
    if wrong := failures.summary(study.reconciler.rows):
        yield wrong
    if status.warnings:
        yield f"see the warnings above: {', '.join(each.reason for each in status.warnings)}"
    if study.export_lost:
        yield "the study has ended, but its export is incomplete"
    elif status.phase == "Succeeded":
        yield from narration.closing_lines(status)
    else:
        yield str(status)


def _bars(study: LocalStudy, status: Status) -> Table:
    grid = Table.grid(padding=(0, 2))
    if study.is_done:
        return grid
    ended, planned = status.trials.ended, status.planned_trials
    waiting = status.reason in reasons.WAITING
    best = f"best {format_score(status.best.score)}" if status.best else ""
    bar = ProgressBar(planned, ended, width=_BAR_WIDTH)
    label = f"{ended}/{planned} trials"
    if budget := status.budget:
        bar = ProgressBar(budget.spent + budget.left, budget.spent, width=_BAR_WIDTH)
        label = budget.described(status.trials.active)
    stage, rows = status.stage, study.reconciler.rows
    if rows and stage == rows[-1].stage:
        stage = rows[-1].shown_stage
    grid.add_row(f"{study.manifest.name}: {'Waiting' if waiting else stage}", bar, label, best)
    for work in unfinished(study.reconciler.ledger.trials):
        if work.is_active:
            progress = read_progress(study.reconciler.store, work.attempt.key)
            epoch, scores = (progress.epoch, progress.scores) if progress else (0, [])
            grid.add_row(
                f"  trial {work.trial}",
                ProgressBar(work.epochs, epoch, width=_BAR_WIDTH),
                f"{epoch}/{work.epochs} epochs",
                f"now {format_score(scores[-1])}" if scores else "",
            )
    return grid
