"""Chooses what a free slot gets: the preparation, another attempt, a new trial or the export."""

from collections.abc import Container

from boss_core.api.spec import StudySpec
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Exporting, Trial, Work
from boss_operator.reconcile.artifacts import preparation
from boss_operator.reconcile.attempts import failures
from boss_operator.reconcile.method import AnyMethod
from boss_operator.samplers.background import Background, PendingError

_SPARE_TRIALS = 4  # how many more than `parallel` may be begun while others are held back


def next_work(
    method: AnyMethod,
    spec: StudySpec,
    ledger: Ledger,
    background: Background,
    resting: Container[Work],
) -> Work | None:
    """What is `resting` must not be tried again yet."""
    if preparation.is_due(spec, latest := ledger.preparation):
        return None if latest in resting else preparation.next_try(spec, latest)
    if (work := _next_on_the_data(method, spec, ledger, background, resting)) is None:
        return None
    data = preparation.prepared(spec, ledger.preparation)
    return work.replace(assignment=work.assignment.on(spec, data))


def current_export(method: AnyMethod, spec: StudySpec, ledger: Ledger) -> Exporting | None:
    """The ledger's export, unless its winner has been lost, has been beaten or may yet be."""
    export = ledger.export
    return export if export and export.does(_due_export(method, spec, ledger)) else None


def _due_export(method: AnyMethod, spec: StudySpec, ledger: Ledger) -> Exporting | None:
    return method.pool.export(spec, ledger.trials) if method.pool else None


def _next_on_the_data(
    method: AnyMethod,
    spec: StudySpec,
    ledger: Ledger,
    background: Background,
    resting: Container[Work],
) -> Work | None:
    trials, works, export = ledger.trials, ledger.works, current_export(method, spec, ledger)
    unfinished = [
        work
        for work in ledger.unfinished()
        if (not work.pending_outcome if isinstance(work, Trial) else work is export)
    ]
    waiting = [work for work in unfinished if not work.under_way and work not in resting]
    waiting.sort(key=lambda work: len(work.attempts))
    # After a crash, another trial goes first: it tells bad parameters from a broken trainer.
    cleared = [work for work in waiting if not failures.under_suspicion(work, works)]
    room = len(unfinished) < spec.trials.parallel + _SPARE_TRIALS
    try:
        if not cleared and room and (trial := method.next_trial(spec, trials, background)):
            return trial
    except PendingError:
        return None
    if not waiting:
        return None if export else _due_export(method, spec, ledger)
    again = (cleared or waiting)[0]
    if method.pool and isinstance(again, Trial):
        return method.pool.retry(spec, again, trials)
    return again
