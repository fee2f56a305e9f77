"""What training and export share: the device, the heartbeat and writing the result."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import torch

from boss_core.api.status import StudyWarning
from boss_core.contract import Epoch, Scaling
from boss_core.programs.recipe.assignments import Export, Train
from boss_core.programs.recipe.probing import ProbeResult, Probes
from boss_trainer.data import changes
from boss_trainer.runtime import devices, tf32
from boss_trainer.runtime.memory import keep_freed_memory
from boss_trainer.runtime.ranks import Ranks
from boss_trainer.training.loop import DivergedError
from boss_trial import gpu_memory
from boss_trial.heartbeat import Heartbeat
from boss_trial.workspace import Workspace

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobOutput:
    score: float | None
    weights: str | None
    epochs: list[Epoch] = field(default_factory=list)
    test_score: float | None = None
    message: str = ""
    score_error: float | None = None
    warnings: list[StudyWarning] | None = None
    unused_parameters: list[str] | None = None
    probes: Probes | None = None
    scaling: Scaling | None = None


def run_on_device(
    assignment: Train | Export,
    workspace: Workspace,
    device: torch.device | None,
    work: Callable[[Heartbeat, torch.device, Ranks], JobOutput | None],
) -> None:
    """Run `work` and write its result. Only the leader's `work` returns an output."""
    device = device or devices.choose_device()
    ranks = Ranks.join(device)
    torch.backends.cudnn.benchmark = True
    devices.disable_triton()
    keep_freed_memory()
    if not ranks.is_leader:
        for package in ("boss_trainer", "boss_trial"):
            logging.getLogger(package).setLevel(logging.ERROR)
    device_name = devices.name_of(device, ranks.count)
    _log.info("Trial %d on %s with %s", assignment.trial, device_name, assignment.parameters)

    heartbeat = Heartbeat(workspace.write_progress if ranks.is_leader else lambda _: None)
    if ranks.is_leader:
        workspace.start(device_name)
    try:
        with heartbeat, tf32.disabled(), ThreadPoolExecutor(1) as background:
            data_check = (
                background.submit(changes, assignment, workspace.store)
                if ranks.is_leader
                else None
            )
            output = work(heartbeat, device, ranks)
        if data_check and output:
            changed = data_check.result()
            workspace.finish(
                ProbeResult, outcome="Succeeded", data_changed=changed, **vars(output)
            )
    except DivergedError as error:
        if ranks.is_leader:
            workspace.write_progress(heartbeat.progress)  # a budget pays only for these epochs
            workspace.finish(outcome="Diverged", message=str(error))
    except RuntimeError as error:
        others = gpu_memory.held_by_others(str(error), torch.cuda.memory_reserved())
        if not (others or isinstance(error, torch.OutOfMemoryError)):
            raise
        message = "Ran out of GPU memory."
        workspace.finish(outcome="OutOfMemory", message=message, gpu_bytes_of_others=others)
        if ranks.count > 1:
            os._exit(1)  # so that torchrun stops the others, which wait for this one
    ranks.leave()
