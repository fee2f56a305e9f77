"""The arguments and the exit codes that commands share."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from boss_client import terminal
from boss_client.errors import BadInputError, BossError
from boss_client.storage.run_folder import DEFAULT_FOLDER

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2


class JsonFormat(StrEnum):
    json = "json"


Files = Annotated[list[Path], typer.Argument(metavar="FILE", help="Manifests, in YAML or JSON.")]
Name = Annotated[
    str | None,
    typer.Argument(
        metavar="NAME", help="The study's name, or KIND/NAME as in kubectl. Optional with --uri."
    ),
]


def _location_flag(name: str, kind: Any, *flags: str, help: str) -> Parameter:
    option = typer.Option(*flags, help=help, rich_help_panel="Where the study is")
    annotation = Annotated[kind | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


_LOCATION_FLAGS = [
    _location_flag(
        "folder",
        Path,
        "--dir",
        help=f"The folder of a local run. `boss` looks in {DEFAULT_FOLDER} by default.",
    ),
    _location_flag(
        "namespace",
        str,
        "--namespace",
        "-n",
        help="The namespace in a cluster. `kubectl boss` uses the context's namespace by default.",
    ),
    _location_flag("context", str, "--context", help="The kubeconfig context to use."),
    _location_flag("kubeconfig", Path, "--kubeconfig", help="The kubeconfig file to use."),
    _location_flag(
        "uri",
        str,
        "--uri",
        help="The s3:// URI or the path of the study's folder. This needs no cluster.",
    ),
]


def with_locator(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags that say where a study is, as its first argument, a `Locator`."""

    @wraps(command)
    def located(**arguments: Any) -> None:
        from boss_client.backends.locator import Locator

        given = {flag.name: arguments.pop(flag.name) for flag in _LOCATION_FLAGS}
        with reporting_bad_input():
            command(Locator(**given, cluster_by_default=is_kubectl_plugin()), **arguments)

    _, *own = signature(command).parameters.values()
    parameters = [*own, *_LOCATION_FLAGS]
    located.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    located.__annotations__ = {each.name: each.annotation for each in parameters}
    return located


def is_kubectl_plugin() -> bool:
    return Path(sys.argv[0]).name == "kubectl-boss"


@contextmanager
def reporting_bad_input() -> Iterator[None]:
    """Print a `BossError`, and exit with its code."""
    try:
        yield
    except BossError as error:
        from boss_core.redaction import redacted  # a message may quote the manifest

        terminal.say(redacted(str(error)))
        code = EXIT_BAD_INPUT if isinstance(error, BadInputError) else EXIT_FAILED
        raise typer.Exit(code) from error


@contextmanager
def cleaning_up_on_signals() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into an exit, so that temporary files are deleted."""
    before = {
        number: signal.signal(number, lambda got, _: sys.exit(128 + got))
        for number in (signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
