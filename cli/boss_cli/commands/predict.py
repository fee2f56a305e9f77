"""boss predict."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from boss_cli import tables
from boss_cli.arguments import EXIT_FAILED, reporting_bad_input
from boss_client import terminal
from boss_client.errors import BadInputError


class PredictFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def predict(
    winner: Annotated[
        Path, typer.Argument(metavar="WINNER", help="The folder that `boss pull` wrote.")
    ],
    paths: Annotated[
        list[Path],
        # typer would refuse them all for one that may not be read.
        typer.Argument(metavar="PATH", readable=False, help="Images, or folders of them."),
    ],
    output: Annotated[
        PredictFormat, typer.Option("--output", "-o", help="The output format.")
    ] = PredictFormat.table,
    all_classes: Annotated[
        bool, typer.Option("--all", help="Add a column with the probability of each class.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            help="The folder for the masks of a segmentation model.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite masks in DIR.")] = False,
    factory: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:NAME",
            help="The model.factory to import, if the model is your own code.",
        ),
    ] = None,
    arg: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE",
            help="The value of a secret in model.args, which model.json leaves out.",
        ),
    ] = None,
) -> None:
    """Run a study's winning model on images."""
    from boss_client import predict as predicting

    unusable = 0

    def name_it(message: str) -> None:
        nonlocal unusable
        unusable += 1
        terminal.say(terminal.one_line(message))

    with reporting_bad_input():
        columns, rows = predicting.predict(
            winner,
            paths,
            factory=factory,
            args=_by_name(arg or []),
            out=out,
            force=force,
            all_classes=all_classes,
            on_unusable=name_it,
        )
        if output == PredictFormat.csv:
            tables.print_csv(columns, rows)
        elif output == PredictFormat.json:
            tables.print_json([dict(zip(columns, row, strict=True)) for row in rows])
        else:
            # The other headings hold the user's names, whose case may tell them apart.
            headings = [column.upper() if column.isalpha() else column for column in columns]
            tables.print_table([headings, *rows])
    raise typer.Exit(EXIT_FAILED if unusable else 0)


def _by_name(args: list[str]) -> dict[str, str]:
    if not all("=" in arg for arg in args):
        raise BadInputError("--arg: give a name and a value, as in --arg token=VALUE.")
    return dict(arg.split("=", 1) for arg in args)
