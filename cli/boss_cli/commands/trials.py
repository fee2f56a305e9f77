"""boss trials and boss logs."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from boss_cli import tables
from boss_cli.arguments import (
    Context,
    Folder,
    Kubeconfig,
    Name,
    Namespace,
    Uri,
    opened,
    where,
)
from boss_client import terminal


class TrialsFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


def trials(
    name: Name = None,
    output: Annotated[TrialsFormat, typer.Option("--output", "-o")] = TrialsFormat.table,
    folder: Folder = None,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    uri: Uri = None,
) -> None:
    """List every trial of a study or search."""
    from boss_client.monitor import trial_table
    from boss_client.storage.published import read_overview, read_trials
    from boss_client.storage.run_lock import find_stop

    with opened(name, where(folder, namespace, context, kubeconfig, uri)) as study:
        rows = read_trials(study.store)
        overview = read_overview(study.store) if output == TrialsFormat.table else None
        stop = overview and find_stop(study.store, overview.phase)
    if output == TrialsFormat.json:
        tables.print_json([*map(trial_table.nested, rows)])
    elif output == TrialsFormat.csv:
        tables.print_csv(*trial_table.flat(rows))
    else:
        tables.print_table(trial_table.brief(rows))
    for note in filter(None, (overview and overview.gpu_time, stop)):
        terminal.say(str(note))


def logs(
    trial: Annotated[int, typer.Option("--trial", min=0, metavar="N", help="The trial's number.")],
    name: Name = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep printing until the trial has ended.")
    ] = False,
    raw: Annotated[
        bool, typer.Option("--raw", help="Print the bytes as they are, escape codes included.")
    ] = False,
    folder: Folder = None,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    uri: Uri = None,
) -> None:
    """Print the output of a trial, running or ended: the last 1 MiB of each attempt."""
    from boss_client.monitor.logs import output_of

    with opened(name, where(folder, namespace, context, kubeconfig, uri)) as study:
        chunks = output_of(study, trial, follow=follow, notify=terminal.say)
        for chunk in chunks if raw else terminal.plain_log(chunks):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
