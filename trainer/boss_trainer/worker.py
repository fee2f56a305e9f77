"""`python -m boss_trainer.worker`: imports torch once, and forks a trainer for each attempt.

It never computes and never touches CUDA, which a fork would not survive. The user's own modules
are imported by each trainer, so an edit shows in the next attempt.
"""

from boss_trial import pid_one  # noqa: F401

# isort: split

import importlib
import sys

from boss_core.contract import Assignment
from boss_core.programs.recipe.assignments import Export, Prepare, Train
from boss_trainer.__main__ import main
from boss_trainer.jobs.attempt import job_for
from boss_trainer.tasks.registry import definition_of
from boss_trial.worker.forking import Trainer, Variables
from boss_trial.worker.serve import serve
from boss_trial.workspace import Workspace


def _import_for(variables: Variables) -> None:
    workspace = Workspace.from_environment(variables)
    job_for(workspace)  # imports the job's module
    for name in _modules_for(workspace.assignment):
        importlib.import_module(name)


def _modules_for(assignment: Assignment) -> list[str]:
    """Return the slow libraries that the job would import only once it runs."""
    if isinstance(assignment, Prepare) and assignment.model.is_pretrained:
        return ["timm" if assignment.model.is_open else assignment.model.library or "torch"]
    if not isinstance(assignment, Train | Export):
        return []
    library = assignment.model.library
    wanted = {
        "sklearn.model_selection": not assignment.dataset.has_files_to_decode,
        "boss_trainer.data.builtin.digits": assignment.dataset.name == "digits",
        "torchvision": library == "torchvision" or assignment.dataset.factory,
        "timm": library == "timm" or assignment.model.is_open,
    }
    of_the_task = definition_of(assignment.task).slow_imports(assignment)
    return [name for name, is_wanted in wanted.items() if is_wanted] + of_the_task


if __name__ == "__main__":
    sys.exit(serve(Trainer(main, "boss_trainer", _import_for)))
