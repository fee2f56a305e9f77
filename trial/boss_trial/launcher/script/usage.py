"""Measures what a script's processes use: CPU, I/O and GPUs."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

import psutil

from boss_trial.nvidia_smi import query_gpus

Gpu = Literal["Idle", "Working", "Spinning", "Unknown"]

# Monitors such as wandb's keep reading /proc, which the kernel counts like reads of data.
_WEIGHT_OF_A_CACHED_READ = 1 / 32
_BUSY_PERCENT = 10  # a desktop's display stays below this
_ACCELERATORS = ("/dev/nvidia", "/dev/kfd", "/dev/dri/", "/dev/dxg", "/dev/accel", "/dev/neuron")


class Usage(NamedTuple):
    cpu_seconds: float = 0
    moved_bytes: float = 0
    """Bytes read, written, or added to the most memory that a process has held."""
    gpu: Gpu = "Idle"


class UsageMeter:
    def __init__(self) -> None:
        self._totals: dict[psutil.Process, Usage] = {}

    def read(self, processes: Iterable[psutil.Process]) -> Usage:
        """Return what they have used since the last call, and what their GPUs do now."""
        before, self._totals = self._totals, {}
        cpu_seconds = moved_bytes = 0.0
        for process in processes:
            with contextlib.suppress(psutil.Error, OSError):  # it has ended, or is a zombie
                now, then = _total_of(process), before.get(process, Usage())
                cpu_seconds += max(0, now.cpu_seconds - then.cpu_seconds)
                moved_bytes += max(0, now.moved_bytes - then.moved_bytes)
                self._totals[process] = now._replace(
                    moved_bytes=max(now.moved_bytes, then.moved_bytes)
                )
        uses_a_gpu = any(map(_has_opened_a_gpu, self._totals))
        return Usage(cpu_seconds, moved_bytes, gpu_state() if uses_a_gpu else "Idle")


def _total_of(process: psutil.Process) -> Usage:
    """Return a process's usage since its start, with the CPU time of its ended children."""
    moved = process.memory_info().rss  # a download into memory shows nowhere else
    try:
        io = process.io_counters()
        moved += io.write_chars + io.read_bytes + io.read_chars * _WEIGHT_OF_A_CACHED_READ
    except (AttributeError, ValueError, psutil.AccessDenied):  # macOS and sandboxes count no I/O
        with contextlib.suppress(psutil.AccessDenied):
            moved += sum(Path(file.path).stat().st_size for file in process.open_files())
    return Usage(sum(process.cpu_times()[:4]), moved)


def _has_opened_a_gpu(process: psutil.Process) -> bool:
    with contextlib.suppress(OSError):
        files = Path(f"/proc/{process.pid}/fd").iterdir()
        return any(os.path.realpath(file).startswith(_ACCELERATORS) for file in files)
    return False


def gpu_state() -> Gpu:
    """Return what the GPUs do. A kernel that waits for another rank spins, using no memory."""
    try:
        rows = query_gpus("utilization.gpu,utilization.memory")
        loads = [(int(kernels), int(memory)) for kernels, memory in (r.split(",") for r in rows)]
    except ValueError:  # a MIG device says [N/A]
        return "Unknown"
    if any(load[0] >= _BUSY_PERCENT and load != (100, 0) for load in loads):
        return "Working"
    return "Spinning" if (100, 0) in loads else "Idle" if loads else "Unknown"
