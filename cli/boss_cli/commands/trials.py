"""boss trials and boss logs."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from boss_cli import tables
from boss_cli.arguments import Name, with_locator
from boss_client import terminal

if TYPE_CHECKING:
    from boss_client.backends.locator import Locator


class TrialsFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


@with_locator
def trials(
    locator: "Locator",
    name: Name = None,
    output: Annotated[
        TrialsFormat, typer.Option("--output", "-o", help="The output format.")
    ] = TrialsFormat.table,
) -> None:
    """List every trial of a study or search."""
    from boss_client.monitor import trial_table
    from boss_client.storage.published import read_trials

    with locator.find(name).open(terminal.say) as study:
        rows = read_trials(study.store)
        status = study.status() if output == TrialsFormat.table else None
    if status:
        tables.print_table(trial_table.brief(rows))
        for note in filter(None, (status.gpu_time, status.phase == "Stopped" and status.message)):
            terminal.say(str(note))
    elif output == TrialsFormat.json:
        tables.print_json([*map(trial_table.nested, rows)])
    else:
        tables.print_csv(*trial_table.flat(rows))


@with_locator
def logs(
    locator: "Locator",
    trial: Annotated[int, typer.Option("--trial", min=0, metavar="N", help="The trial's number.")],
    name: Name = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep printing until the trial has ended.")
    ] = False,
    raw: Annotated[
        bool, typer.Option("--raw", help="Print the bytes as they are, escape codes included.")
    ] = False,
) -> None:
    """Print the output of a trial, running or ended: the last 1 MiB of each attempt."""
    from boss_client.monitor.logs import read_logs

    with locator.find(name).open(terminal.say) as study:
        chunks = read_logs(study, trial, follow=follow, notify=terminal.say)
        for chunk in chunks if raw else terminal.plain_log(chunks):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
