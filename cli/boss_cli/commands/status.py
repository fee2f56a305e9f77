"""boss list and boss status."""

import sys
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

import typer

from boss_cli import tables
from boss_cli.arguments import (
    EXIT_FAILED,
    Context,
    Folder,
    Kubeconfig,
    Name,
    Namespace,
    Uri,
    reporting_bad_input,
    where,
)
from boss_client import terminal


class Format(StrEnum):
    json = "json"


Output = Annotated[Format | None, typer.Option("--output", "-o", help="For a program to read.")]


def list_(
    retained: Annotated[
        bool,
        typer.Option("--retained", help="List what a namespace's deleted studies have left."),
    ] = False,
    output: Output = None,
    folder: Folder = None,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    uri: Uri = None,
) -> None:
    """List the studies and searches in a run folder or a namespace."""
    from boss_cli import status_text
    from boss_client.monitor.listing import list_retained, list_studies

    with reporting_bad_input():
        place = where(folder, namespace, context, kubeconfig, uri)
        studies: Sequence[object]
        if retained:
            studies = left = list_retained(place, terminal.say)
            lines = status_text.retained_lines(left)
        else:
            studies = found = list_studies(place)
            lines = status_text.list_lines(found)
        if output:
            tables.print_json([vars(study) for study in studies])
        elif studies:
            tables.print_table(lines)
        else:
            terminal.say("No studies were found. --dir or --namespace says where to look.")


def status(
    name: Name = None,
    watch: Annotated[
        bool, typer.Option("--watch", "-w", help="Keep it up to date until the study has ended.")
    ] = False,
    output: Output = None,
    folder: Folder = None,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    uri: Uri = None,
) -> None:
    """Show a study's trials under way, its best so far, what it has spent and the time left."""
    from boss_cli import watching
    from boss_client.backends.locator import locate
    from boss_client.monitor.progress import standings

    with reporting_bad_input():
        place = locate(name, where(folder, namespace, context, kubeconfig, uri))
        seen = standings(place, terminal.say, watch=watch)
        if output:
            last = watching.as_json(seen)
        elif watch and sys.stdout.isatty():
            last = watching.redrawn(place.name, seen)
        else:
            last = watching.one_after_another(place.name, seen)
    if watch and last.summary.phase != "Succeeded":
        raise typer.Exit(EXIT_FAILED)
