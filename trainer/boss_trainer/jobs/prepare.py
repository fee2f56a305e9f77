"""The preparation job: checks and decodes the data, and fetches pretrained weights."""

from boss_core.contract import DATA_FILE
from boss_core.contract.earlier_study import SplitSettings
from boss_core.programs.recipe.assignments import Prepare
from boss_trainer.data.prepare.history import Predecessors
from boss_trainer.data.prepared.copy import Listing, PreparedCopy
from boss_trainer.tasks.registry import definition_of
from boss_trial.heartbeat import Heartbeat
from boss_trial.workspace import Workspace


def run(assignment: Prepare, workspace: Workspace) -> None:
    definition = definition_of(assignment.task)
    settings = SplitSettings.read(workspace.store)
    dataset = assignment.dataset.with_default_test(settings.default_test)
    assignment = assignment.replace(dataset=dataset)
    workspace.start()
    with Heartbeat(workspace.write_progress) as heartbeat:
        if assignment.model.is_pretrained and not assignment.continues:
            from boss_trainer.probes import candidates  # imports torch

            candidates.fetch(assignment.model, workspace.store, heartbeat.beat)
        earlier = workspace.earlier_study() if assignment.continues else None
        predecessors = Predecessors(workspace.store, earlier, settings.search)
        digest = definition.prepare(assignment, predecessors, workspace.write, heartbeat.beat)
    copy = PreparedCopy(workspace.artifact(DATA_FILE, digest), workspace.store)
    workspace.finish(
        outcome="Succeeded", data=digest, warnings=copy.described_as(Listing).warnings
    )
