"""boss list and boss status."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from boss_cli import tables
from boss_cli.arguments import EXIT_FAILED, JsonFormat, Name, with_locator
from boss_client import terminal

if TYPE_CHECKING:
    from boss_client.backends.locator import ListedStudy, Locator


Output = Annotated[
    JsonFormat | None, typer.Option("--output", "-o", help="Print machine-readable output.")
]


@with_locator
def list_(
    locator: "Locator",
    retained: Annotated[
        bool,
        typer.Option("--retained", help="List the deleted studies whose data is retained."),
    ] = False,
    output: Output = None,
) -> None:
    """List the studies and searches in a run folder or a namespace."""
    from boss_cli import status_text

    studies: Sequence[ListedStudy]
    if retained:
        studies = locator.retained_studies(terminal.say)
        lines = status_text.retained_lines(studies)
    else:
        studies = locator.studies()
        lines = status_text.list_lines(studies)
    if output:
        tables.print_json([study.to_dict() for study in studies])
    elif studies:
        tables.print_table(lines)
    else:
        terminal.say("No studies were found. --dir or --namespace says where to look.")


@with_locator
def status(
    locator: "Locator",
    name: Name = None,
    watch: Annotated[
        bool, typer.Option("--watch", "-w", help="Keep updating until the study has ended.")
    ] = False,
    output: Output = None,
) -> None:
    """Show a study's running trials, its best result, what it has spent and the time left."""
    from boss_cli import watching
    from boss_client.monitor.progress import watch_progress

    backend = locator.find(name)
    updates = watch_progress(backend, terminal.say, watch=watch)
    if output:
        last = watching.print_json(updates)
    elif watch and sys.stdout.isatty():
        last = watching.redraw(backend.name, updates)
    else:
        last = watching.print_changes(backend.name, updates)
    if watch and last.status.phase != "Succeeded":
        raise typer.Exit(EXIT_FAILED)
