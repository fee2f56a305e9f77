"""The commands and their arguments."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from boss_cli import trials as trial_table
from boss_client import terminal
from boss_client.cluster.kubectl import Kubectl
from boss_client.errors import EXIT_BAD_INPUT, EXIT_FAILED, BadInputError, PullError
from boss_client.logs import output_of
from boss_client.manifests import read_manifests, refuse_shared_names
from boss_client.published import read_overview, read_trials
from boss_client.pull import pull_result
from boss_client.run_folder import DEFAULT_FOLDER
from boss_client.where import FoundStudy, Where, open_study
from boss_core.api import reasons


class _App(typer.Typer):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        name = "kubectl boss" if _is_kubectl_plugin() else None
        try:
            try:
                return super().__call__(*args, prog_name=name, **kwargs)
            finally:
                sys.stdout.flush()
        except OSError as error:  # such as a full disk behind stdout
            if not isinstance(error, BrokenPipeError):
                terminal.say(str(error))
            # Or Python would try to flush it again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(EXIT_BAD_INPUT)


app = _App(
    help="Hyperparameter search that keeps its networks.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

_BAD_INPUT_REASONS = {
    reasons.INVALID_SPEC,
    reasons.LEDGER_MISSING,
    reasons.MISCONFIGURED,
    reasons.NO_RESULT,
    reasons.POLICY_UNAVAILABLE,
    reasons.CANNOT_CONTINUE,
    reasons.SPEC_CHANGED,
    reasons.TIMEOUT_TOO_SHORT,
}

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


class RunFormat(StrEnum):
    json = "json"


class TrialsFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


@app.command()
def run(
    files: Files,
    folder: Annotated[
        Path, typer.Option("--dir", help="Where to keep the ledger and the checkpoints.")
    ] = DEFAULT_FOLDER,
    output: Annotated[
        RunFormat | None,
        typer.Option("--output", "-o", help="Print each study with its status, one to a line."),
    ] = None,
) -> None:
    """Run studies and searches on this machine. Run again, they resume."""
    # Optuna is slow to import, and only this command needs it.
    from boss_client.local.progress import Display
    from boss_client.local.running import run_studies

    with _reporting_bad_input():
        manifests = read_manifests(files)
        refuse_shared_names(manifests)
        with Display(terminal.stderr) as display:
            studies = run_studies(manifests, folder, display.show)

    code = 0
    for study in studies:
        assert study.status
        if output:
            print(
                json.dumps(study.manifest.resource.to_dict() | {"status": study.status.to_dict()})
            )
        if study.has_lost_its_export:
            code = max(code, EXIT_FAILED)
        if study.status.phase != "Succeeded":
            bad_input = study.status.condition("Finished").reason in _BAD_INPUT_REASONS
            bad_input &= not study.awaits_search  # then the search's own code says why
            code = max(code, EXIT_BAD_INPUT if bad_input else EXIT_FAILED)
    raise typer.Exit(code)


@app.command()
def validate(files: Files) -> None:
    """Check manifests as the API server would."""
    with _reporting_bad_input():
        for manifest in read_manifests(files):
            print(terminal.one_line(f"{manifest.path}: {manifest.name} is valid"))


@app.command()
def trials(
    name: Name = None,
    output: Annotated[TrialsFormat, typer.Option("--output", "-o")] = TrialsFormat.table,
    folder: Folder = None,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    uri: Uri = None,
) -> None:
    """List every trial of a study or search."""
    with _study(name, folder, Kubectl(namespace, context, kubeconfig), uri) as study:
        rows = read_trials(study.store)
        overview = read_overview(study.store) if output == TrialsFormat.table else None
        bill = overview and overview.gpu_time
    printers = {
        TrialsFormat.table: trial_table.print_table,
        TrialsFormat.json: trial_table.print_json,
        TrialsFormat.csv: trial_table.print_csv,
    }
    printers[output](rows)
    if bill:
        terminal.say(str(bill))


@app.command()
def logs(
    trial: Annotated[int, typer.Option("--trial", min=0, metavar="N", help="The trial's number.")],
    name: Name = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep printing until the trial has ended.")
    ] = False,
    raw: Annotated[
        bool, typer.Option("--raw", help="Print the bytes as they are, escape codes included.")
    ] = False,
    folder: Folder = None,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    uri: Uri = None,
) -> None:
    """Print the output of a trial, running or ended: the last 1 MiB of each attempt."""
    with _study(name, folder, Kubectl(namespace, context, kubeconfig), uri) as study:
        chunks = output_of(study, trial, follow=follow, notify=terminal.say)
        for chunk in chunks if raw else terminal.plain_log(chunks):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()


@app.command()
def report(
    out: Annotated[Path, typer.Option(metavar="FILE.html", dir_okay=False, help="The page.")],
    name: Name = None,
    folder: Folder = None,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    uri: Uri = None,
) -> None:
    """Write one self-contained HTML page about a study or search, finished or not."""
    from boss_cli.report import render  # Matplotlib is slow to import

    with _study(name, folder, Kubectl(namespace, context, kubeconfig), uri) as study:
        try:
            page = render(study.name, study.store)
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            # Each file was checked, but not that its trials are ones that the spec can give.
            raise BadInputError(
                f"Could not draw {study.name}: {error!r}. Its study.json or trials.json may be "
                "damaged. The operator writes them again when it starts, as does `boss run`."
            ) from error
    with _writing(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(page, encoding="utf-8")


@app.command()
def pull(
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Gets the files.")],
    name: Name = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the model or policy in DIR, whoever wrote it.")
    ] = False,
    folder: Folder = None,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    uri: Uri = None,
) -> None:
    """Fetch the winner of a study, or the policy of a search. --uri may also be an export's."""
    kubectl = Kubectl(namespace, context, kubeconfig)
    with _study(name, folder, kubectl, uri) as study, _writing(out):
        try:
            paths = pull_result(study, out, force=force, notify=terminal.say)
        except PullError as error:
            terminal.say(str(error))
            raise typer.Exit(EXIT_FAILED) from error
    print(*(terminal.one_line(str(path)) for path in paths), sep="\n")


def _is_kubectl_plugin() -> bool:
    return Path(sys.argv[0]).name == "kubectl-boss"


@contextmanager
def _study(
    name: str | None, folder: Path | None, kubectl: Kubectl, uri: str | None
) -> Iterator[FoundStudy]:
    where = Where(folder, kubectl, uri, cluster_by_default=_is_kubectl_plugin())
    with _reporting_bad_input(), open_study(name, where, terminal.say) as study:
        yield study


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    with _reporting_bad_input():
        try:
            yield
        except OSError as error:
            raise BadInputError(f"Could not write {out}: {error.strerror}") from error


@contextmanager
def _reporting_bad_input() -> Iterator[None]:
    try:
        yield
    except BadInputError as error:
        terminal.say(str(error))
        raise typer.Exit(EXIT_BAD_INPUT) from error
