"""boss mlflow."""

from typing import Annotated

import typer

from boss_cli.arguments import (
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


def mlflow(
    name: Name = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep mirroring until the study has ended.")
    ] = False,
    folder: Folder = None,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    uri: Uri = None,
) -> None:
    """Mirror a study's trials, curves and winner to MLFLOW_TRACKING_URI. Prints its run's id."""
    from boss_client.backends.locator import locate
    from boss_client.mirror import mirror

    with reporting_bad_input():
        place = locate(name, where(folder, namespace, context, kubeconfig, uri))
        print(terminal.one_line(mirror(place, follow=follow, notify=terminal.say)))
