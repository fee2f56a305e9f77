"""boss init."""

from pathlib import Path
from typing import Annotated

import typer

from boss_cli.arguments import EXIT_FAILED, cleaning_up_on_signals, reporting_bad_input
from boss_client import terminal
from boss_client.errors import BadInputError


def init(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="FOLDER | -- COMMAND...",
            help="A folder of images, or the command with which you train.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The manifest to write.")] = Path(
        "study.yaml"
    ),
    seconds: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop the script after N seconds.")
    ] = 120,
) -> None:
    """Draft a manifest for a training script, or for a folder of images."""
    from boss_client import installation
    from boss_client.init.draft import refuse_to_overwrite
    from boss_client.manifests import read_manifests

    with reporting_bad_input(), cleaning_up_on_signals():
        refuse_to_overwrite(out)
        if len(words) == 1 and Path(words[0]).is_dir():
            installation.require_trainer("A study of images")
            from boss_client.init.images import draft_images

            draft = draft_images(Path(words[0]), out)
        else:
            from boss_client.init.script import draft_script

            draft = draft_script(words, out, seconds=seconds, notify=terminal.say)
        draft.write(out)
    for line, todo in draft.todos.items():
        terminal.say(f"{out}:{line}: {todo}")
    try:
        read_manifests([out])
    except BadInputError as error:
        terminal.say(f"Wrote {out}, which is not complete yet:\n{error}")
        raise typer.Exit(EXIT_FAILED) from error
    print(terminal.one_line(f"Wrote {out}. Try it with: boss check {out}"))
