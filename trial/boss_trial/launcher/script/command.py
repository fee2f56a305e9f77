"""Builds the command line and the environment of a script."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from boss_core import contract
from boss_core.programs.script import config_files
from boss_trial.group import Group, free_port
from boss_trial.launcher.start import Start
from boss_trial.worker.disk import DISK_VARIABLE

_LAUNCHER_VARIABLES = (
    contract.STORE_VARIABLE,
    contract.ATTEMPT_VARIABLE,
    contract.SNAPSHOT_VARIABLE,
    DISK_VARIABLE,
)


def placeholder_values(
    start: Start, paths: Mapping[str, Path], group: Group
) -> Mapping[str, object]:
    """Return the values by name. `paths` has {dir} and, if the trial has them, its parents."""
    assignment, steps = start.assignment, start.assignment.script.steps
    values: dict[str, object] = {
        "seed": assignment.seed,
        "trial": assignment.trial,
        "nodes": group.nodes,
        "nodeRank": group.rank,
        "masterAddr": group.address,
        **assignment.parameters,
        **paths,
    }
    if "masterPort" in assignment.script.placeholders:
        values.setdefault("masterPort", group.port or free_port())
    if start.epochs is not None:
        values["epochs"] = start.epochs
        if steps:
            values["steps"] = start.epochs * steps.per_epoch + (steps.plus or 0)
    return values


def write_files(
    templates: Mapping[str, str], values: Mapping[str, object], locate: Callable[[str], Path]
) -> dict[Path, str]:
    """Write script.files, and return their texts."""
    texts = {
        locate(name): expand_variables(config_files.render(name, template, values))
        for name, template in templates.items()
    }
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return texts


def expand_variables(word: str) -> str:
    """Replace $(NAME) as Kubernetes does in a container's command, where $$(NAME) escapes it."""

    def value(found: re.Match[str]) -> str:
        if found[2] not in os.environ:
            return found[0]
        return found[0][1:] if found[1] else os.environ[found[2]]

    return re.sub(r"(\$?)\$\(([\w.-]+)\)", value, word)


def environment(extra: Mapping[str, str], cwd: Path, group: Group) -> dict[str, str]:
    inherited = {n: value for n, value in os.environ.items() if n not in _LAUNCHER_VARIABLES}
    return {"PYTHONUNBUFFERED": "1", **_ranks(group), **inherited, **extra, "PWD": str(cwd)}


def _ranks(group: Group) -> dict[str, str]:
    """Return the variables that give a script on several nodes one process for each GPU."""
    if group.nodes == 1:
        return {}
    gpus = os.getenv(contract.GPUS_VARIABLE, "")
    if gpus not in ("", "0", "1"):  # torchrun or Lightning starts the processes, and numbers them
        return {"PET_NPROC_PER_NODE": gpus}
    return {"WORLD_SIZE": str(group.nodes), "RANK": str(group.rank), "LOCAL_RANK": "0"}
