"""Divides this machine's GPUs and cores among trainers."""

import os
import shutil

import loky

from boss_core.contract import GPUS_VARIABLE
from boss_operator.runners.local.processes import Slot
from boss_trial.gpu_sharing import THREADS_VARIABLE


def slots(wanted: int, fewest: int = 1) -> list[Slot]:
    """Return at most `wanted` slots: one for each GPU, or as many as the cores allow.

    If the cores are too few for `fewest`, slots share them.
    """
    gpus, cores, chosen = _gpus(), loky.cpu_count(), _threads_chosen()  # it respects a CPU quota
    count = min(wanted, len(gpus) or max(fewest, cores // (chosen or 1)))
    threads = {THREADS_VARIABLE: str(chosen or max(1, cores // count))}
    if gpus:
        return [threads | {"CUDA_VISIBLE_DEVICES": g, GPUS_VARIABLE: "1"} for g in gpus[:count]]
    return [threads] * count


def _threads_chosen() -> int:
    """Return the user's threads for each trainer, or 0. OpenMP allows a list, as in 4,2."""
    first = os.getenv(THREADS_VARIABLE, "").partition(",")[0].strip()
    return int(first) if first.isdecimal() else 0


def _gpus() -> list[str]:
    if not shutil.which("nvidia-smi"):  # spares the import of torch
        return []
    import torch

    count = torch.cuda.device_count()
    if visible := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return visible.split(",")[:count]
    return [str(index) for index in range(count)]
