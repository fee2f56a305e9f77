"""Builds the command line and the environment of a script."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from boss_core import contract
from boss_core.programs.script.assignments import TrainScript
from boss_trial.worker.disk import DISK_VARIABLE

_LAUNCHER_VARIABLES = (
    contract.STORE_VARIABLE,
    contract.ATTEMPT_VARIABLE,
    contract.SNAPSHOT_VARIABLE,
    DISK_VARIABLE,
)


def fill_placeholders(assignment: TrainScript, paths: Mapping[str, Path]) -> list[str]:
    """Return the command. `paths` has {dir} and, if the trial has them, its parents."""
    built_in = {
        "epochs": assignment.training.epochs,
        "seed": assignment.seed,
        "trial": assignment.trial,
    }
    return assignment.script.arguments({**built_in, **assignment.parameters, **paths})


def expand_variables(word: str) -> str:
    """Replace $(NAME) as Kubernetes does in a container's command, where $$(NAME) escapes it."""

    def value(found: re.Match[str]) -> str:
        if found[2] not in os.environ:
            return found[0]
        return found[0][1:] if found[1] else os.environ[found[2]]

    return re.sub(r"(\$?)\$\(([\w.-]+)\)", value, word)


def environment(extra: Mapping[str, str], cwd: Path) -> dict[str, str]:
    inherited = {n: value for n, value in os.environ.items() if n not in _LAUNCHER_VARIABLES}
    return {"PYTHONUNBUFFERED": "1", **inherited, **extra, "PWD": str(cwd)}
