"""boss run and boss validate."""

import json
from pathlib import Path
from typing import Annotated

import typer

from boss_cli.arguments import EXIT_BAD_INPUT, EXIT_FAILED, Files, JsonFormat, reporting_bad_input
from boss_client import terminal
from boss_client.storage.run_folder import DEFAULT_FOLDER


def run(
    files: Files,
    folder: Annotated[
        Path, typer.Option("--dir", help="Where to keep the ledger and the checkpoints.")
    ] = DEFAULT_FOLDER,
    output: Annotated[
        JsonFormat | None,
        typer.Option("--output", "-o", help="Print each study with its status, one per line."),
    ] = None,
    allow_changes: Annotated[
        bool,
        typer.Option("--allow-changes", help="Resume even if the code or the data has changed."),
    ] = False,
) -> None:
    """Run studies and searches on this machine. Run the command again to resume them."""
    from boss_client.local.display import Display
    from boss_client.local.running import run_studies
    from boss_client.manifests import read_manifests, refuse_shared_names
    from boss_core.api import reasons
    from boss_core.redaction import without_secrets

    with reporting_bad_input():
        manifests = read_manifests(files)
        refuse_shared_names(manifests)
        with Display(terminal.stderr) as display:
            studies = run_studies(manifests, folder, display.show, allow_changes=allow_changes)

    code = 0
    for study in studies:
        assert study.status
        if output:
            resource = without_secrets(study.manifest.resource.to_dict())
            print(json.dumps(resource | {"status": study.status.to_dict()}))
        if study.export_lost:
            code = max(code, EXIT_FAILED)
        if study.status.phase != "Succeeded":
            bad_input = study.status.reason in reasons.BAD_INPUT
            bad_input &= not study.awaits_search  # then the search's own code says why
            code = max(code, EXIT_BAD_INPUT if bad_input else EXIT_FAILED)
    raise typer.Exit(code)


def validate(files: Files) -> None:
    """Check manifests as the API server would."""
    from boss_client.manifests import read_manifests

    with reporting_bad_input():
        for manifest in read_manifests(files):
            print(terminal.one_line(f"{manifest.path}: {manifest.name} is valid"))
