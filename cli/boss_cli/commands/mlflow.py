"""boss mlflow."""

from typing import TYPE_CHECKING, Annotated

import typer

from boss_cli.arguments import Name, with_locator
from boss_client import terminal

if TYPE_CHECKING:
    from boss_client.backends.locator import Locator


@with_locator
def mlflow(
    locator: "Locator",
    name: Name = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep mirroring until the study has ended.")
    ] = False,
) -> None:
    """Mirror a study's trials, curves and winner to MLFLOW_TRACKING_URI, and print the run ID."""
    from boss_client.mirror import mirror

    print(terminal.one_line(mirror(locator.find(name), follow=follow, notify=terminal.say)))
