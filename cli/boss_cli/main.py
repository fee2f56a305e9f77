"""The program, and the list of its commands."""

import os
import sys
from typing import Any

import typer

from boss_cli.arguments import EXIT_BAD_INPUT, is_kubectl_plugin
from boss_cli.commands import check, init, mlflow, predict, results, run, status, trials
from boss_client import terminal


class _App(typer.Typer):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        name = "kubectl boss" if is_kubectl_plugin() else None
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

app.command()(init.init)
app.command()(run.validate)
app.command()(check.check)
app.command()(run.run)
app.command("list")(status.list_)
app.command()(status.status)
app.command()(trials.trials)
app.command()(trials.logs)
app.command()(results.report)
app.command()(results.pull)
app.command()(predict.predict)
app.command()(mlflow.mlflow)
