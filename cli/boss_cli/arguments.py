"""The arguments and the exit codes that commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from boss_client import terminal
from boss_client.errors import BadInputError, BossError
from boss_client.storage.run_folder import DEFAULT_FOLDER

if TYPE_CHECKING:
    from boss_client.backends import FoundStudy
    from boss_client.backends.locator import Where

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2

Files = Annotated[list[Path], typer.Argument(metavar="FILE", help="Manifests, in YAML or JSON.")]
Name = Annotated[
    str | None,
    typer.Argument(
        metavar="NAME", help="A name, or KIND/NAME as in kubectl. Optional with --uri."
    ),
]


def _where(*flags: str, help: str) -> Any:
    return typer.Option(*flags, help=help, rich_help_panel="Where the study is")


Folder = Annotated[
    Path | None,
    _where(
        "--dir", help=f"The folder of a local run. `boss` looks in {DEFAULT_FOLDER} by default."
    ),
]
Namespace = Annotated[
    str | None,
    _where(
        "--namespace",
        "-n",
        help="A cluster's namespace. `kubectl boss` looks in the context's by default.",
    ),
]
Context = Annotated[str | None, _where("--context", help="The kubeconfig's context to use.")]
Kubeconfig = Annotated[Path | None, _where("--kubeconfig", help="The kubeconfig file to use.")]
Uri = Annotated[
    str | None, _where("--uri", help="The study's folder, on S3 or a path. It needs no cluster.")
]


def is_kubectl_plugin() -> bool:
    return Path(sys.argv[0]).name == "kubectl-boss"


def where(
    folder: Folder, namespace: Namespace, context: Context, kubeconfig: Kubeconfig, uri: Uri
) -> "Where":
    from boss_client.backends.locator import Where

    return Where(
        folder=folder,
        namespace=namespace,
        context=context,
        kubeconfig=kubeconfig,
        uri=uri,
        cluster_by_default=is_kubectl_plugin(),
    )


@contextmanager
def reporting_bad_input() -> Iterator[None]:
    try:
        yield
    except BossError as error:
        from boss_core.redaction import redacted  # a complaint may quote the manifest

        terminal.say(redacted(str(error)))
        code = EXIT_BAD_INPUT if isinstance(error, BadInputError) else EXIT_FAILED
        raise typer.Exit(code) from error


@contextmanager
def opened(name: str | None, where: "Where") -> Iterator["FoundStudy"]:
    from boss_client.backends.locator import locate

    with reporting_bad_input(), locate(name, where).open(terminal.say) as study:
        yield study
