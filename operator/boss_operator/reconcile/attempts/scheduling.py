"""Chooses what a free slot gets: the preparation, another attempt, a new trial or the export."""

from collections.abc import Container

from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Exporting, Trial, Work
from boss_operator.reconcile.artifacts import preparation
from boss_operator.reconcile.attempts import failures
from boss_operator.reconcile.context import Context
from boss_operator.samplers.background import Background, PendingError

_SPARE_TRIALS = 4  # how many more than `parallel` may be started while others are held back


def next_work(
    ctx: Context, ledger: Ledger, background: Background, backing_off: Container[Work]
) -> Work | None:
    """Return the work for one free slot, if there is any."""
    spec = ctx.spec
    if preparation.is_due(spec, latest := ledger.preparation):
        return None if latest in backing_off else preparation.next_try(spec, latest)
    if (work := _trial_or_export(ctx, ledger, background, backing_off)) is None:
        return None
    data = preparation.prepared(spec, ledger.preparation)
    return work.replace(assignment=spec.program.update(work.assignment, data))


def current_export(ctx: Context, ledger: Ledger) -> Exporting | None:
    """Return the ledger's export, unless its winner is lost, has been beaten or may yet be."""
    export = ledger.export
    return export if export and export.matches(ctx.method.export(ctx.state)) else None


def _trial_or_export(
    ctx: Context, ledger: Ledger, background: Background, backing_off: Container[Work]
) -> Work | None:
    export = current_export(ctx, ledger)
    last_result = failures.last_result_at(ledger.trials, ledger.other_works())
    unfinished = [
        work
        for work in ledger.unfinished()
        if (not work.pending_outcome if isinstance(work, Trial) else work is export)
    ]
    waiting = [work for work in unfinished if not work.is_active and work not in backing_off]
    waiting.sort(key=lambda work: len(work.attempts))
    # After a crash, another trial goes first: it tells bad parameters from a broken trainer.
    cleared = [work for work in waiting if not failures.has_unexplained_crash(work, last_result)]
    if not cleared and len(unfinished) < ctx.spec.trials.parallel + _SPARE_TRIALS:
        try:
            trial: Trial | None = ctx.method.suggest(ctx.state, background)
        except PendingError:
            return None
        if trial:
            return trial
    if not waiting:
        return None if export else ctx.method.export(ctx.state)
    again = (cleared or waiting)[0]
    return ctx.method.before_retry(ctx.state, again) if isinstance(again, Trial) else again
