"""boss report and boss pull."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from boss_cli.arguments import EXIT_FAILED, Name, with_locator
from boss_client import terminal
from boss_client.errors import BadInputError, writing

if TYPE_CHECKING:
    from boss_client.backends.locator import Locator
    from boss_client.storage.published import OpenStudy


@with_locator
def report(
    locator: "Locator",
    out: Annotated[
        Path, typer.Option(metavar="FILE.html", dir_okay=False, help="The HTML file to write.")
    ],
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME",
            help="The study's name, or its folder. Several are compared. Optional with --uri.",
        ),
    ] = None,
    images: Annotated[
        bool, typer.Option("--images", help="Include sample images and file names from the data.")
    ] = False,
    watch: Annotated[
        bool, typer.Option("--watch", "-w", help="Keep the page current until the study ends.")
    ] = False,
) -> None:
    """Write one self-contained HTML page about a study, finished or not, or compare several."""
    from boss_client.installation import require_extra

    require_extra("report", "boss report", ["jinja2", "matplotlib"])
    from boss_cli.report import live, render
    from boss_client.storage.report_stamp import save_report

    def page_of(study: "OpenStudy") -> str:
        with _explaining_damage(study.name):
            return render(study.name, study.store, images=images)

    if names and names[1:]:
        for flag, is_given in {"--images": images, "--watch": watch, "--uri": locator.uri}.items():
            if is_given:
                raise BadInputError(f"{flag} is for one study, and not for a comparison.")
        save_report(_comparison(locator, names), out)
        return
    backend = locator.find(names[0] if names else None)
    if not watch:
        with backend.open(terminal.say) as study:
            save_report(page_of(study), out)
    elif live.keep_current(backend, page_of, out, terminal.say).phase != "Succeeded":
        raise typer.Exit(EXIT_FAILED)


def _comparison(locator: "Locator", references: list[str]) -> str:
    from boss_cli.report import render_comparison
    from boss_cli.report.comparison import MAX_STUDIES

    if len(references) > MAX_STUDIES or len({*references}) < len(references):
        raise BadInputError(f"NAME: give up to {MAX_STUDIES} studies, and each only once.")
    backends = {reference: locator.find(reference) for reference in references}
    names = [backend.name for backend in backends.values()]
    with ExitStack() as stack, _explaining_damage(" or ".join(names)):
        stores = {}
        for reference, backend in backends.items():
            label = backend.name if names.count(backend.name) == 1 else reference
            stores[label] = stack.enter_context(backend.open(terminal.say)).store
        return render_comparison(stores)


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
    """Each file was checked, but not that its trials are ones that the spec can give."""
    try:
        yield
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise BadInputError(
            f"Could not render the report of {name}: {error!r}. Its study.json or trials.json may "
            "be damaged. The operator writes them again when it starts, as does `boss run`."
        ) from error


@with_locator
def pull(
    locator: "Locator",
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="The folder to download into.")
    ],
    name: Name = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="Replace the model or policy in DIR, even if no study wrote it."
        ),
    ] = False,
) -> None:
    """Download a study's winner or a search's policy. --uri may also name an export.uri."""
    from boss_client.pull import pull_result

    with locator.find(name).open(terminal.say) as study, writing(out):
        paths = pull_result(study, out, force=force, notify=terminal.say)
    print(*(terminal.one_line(str(path)) for path in paths), sep="\n")
