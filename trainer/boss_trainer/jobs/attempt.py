"""Chooses the job for an assignment. No other module asks which kind of assignment it has."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from boss_core.programs.recipe.assignments import Export, Prepare, Train
from boss_core.programs.recipe.probing import Probe
from boss_trainer.jobs.pace import REHEARSAL_VARIABLE
from boss_trial.errors import MisconfiguredError
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace

if TYPE_CHECKING:
    import torch


class Job(NamedTuple):
    run: Callable[[Snapshots, torch.device | None], None]
    """Runs the job and writes its result. Given no device, it chooses one."""
    uses_every_gpu: bool = False


def job_for(workspace: Workspace) -> Job:
    """Return the assignment's job. Only that one is imported, as preparation needs no torch."""
    match assignment := workspace.assignment:
        case Prepare():
            from boss_trainer.jobs import prepare

            return Job(lambda *_: prepare.run(assignment, workspace))
        case Probe():
            from boss_trainer.jobs import probe

            return Job(lambda _, device: probe.run(assignment, workspace, device))
        case Train() if os.getenv(REHEARSAL_VARIABLE):
            from boss_trainer.jobs import rehearsal

            return Job(partial(rehearsal.run, assignment, workspace), uses_every_gpu=True)
        case Train():
            from boss_trainer.jobs import train

            return Job(partial(train.run, assignment, workspace), uses_every_gpu=True)
        case Export():
            from boss_trainer.jobs import export

            return Job(lambda _, device: export.run(assignment, workspace, device))
        case _:
            raise MisconfiguredError(
                f"The built-in trainer cannot run an assignment of the kind "
                f"{type(assignment).__name__}. Check the study's image and command."
            )


def run_attempt(workspace: Workspace, snapshots: Snapshots, device: torch.device) -> None:
    """Run the assignment in this process."""
    job_for(workspace).run(snapshots, device)
