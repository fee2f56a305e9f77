"""boss check."""

from pathlib import Path
from typing import Annotated

import typer

from boss_cli import tables
from boss_cli.arguments import Files, JsonFormat, cleaning_up_on_signals, reporting_bad_input
from boss_client import terminal
from boss_client.storage.run_folder import DEFAULT_FOLDER


def check(
    files: Files,
    folder: Annotated[
        Path,
        typer.Option("--dir", help="The folder of earlier studies and searches. It is only read."),
    ] = DEFAULT_FOLDER,
    seconds: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop a trial or an export after N seconds.")
    ] = 120,
    output: Annotated[
        JsonFormat | None, typer.Option("--output", "-o", help="The output format.")
    ] = None,
) -> None:
    """Run studies briefly on this machine, and estimate their time and disk space."""
    from boss_cli import forecast_text  # these import Optuna, which is slow
    from boss_client import check as checking
    from boss_client.manifests import read_manifests, refuse_shared_names

    with reporting_bad_input(), cleaning_up_on_signals():
        manifests = read_manifests(files)
        refuse_shared_names(manifests)
        forecast = checking.check(manifests, folder, limit=seconds, notify=terminal.say)
    if output:
        tables.print_json(forecast.to_dict())
    else:
        print(*map(terminal.one_line, forecast_text.lines(forecast)), sep="\n", flush=True)
    if problem := forecast_text.disk_warning(forecast, folder):
        terminal.say(problem)
