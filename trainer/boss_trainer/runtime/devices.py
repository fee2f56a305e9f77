"""Chooses the device. It never falls back to the CPU, which would hold a GPU idle for days."""

import ctypes
import os
from typing import TypeVar

import torch

from boss_core.contract import GPUS_VARIABLE
from boss_trial.errors import MisconfiguredError

ModuleT = TypeVar("ModuleT", bound=torch.nn.Module)


def gpus_given() -> int:
    """Return the GPUs that the attempt may use: all that it finds, unless it is told a number."""
    given = os.getenv(GPUS_VARIABLE) or "0"
    if not given.isdecimal():
        raise MisconfiguredError(f"{GPUS_VARIABLE} must be a number of GPUs, and is {given!r}.")
    return int(given) or torch.cuda.device_count()


def choose_device() -> torch.device:
    found = torch.cuda.device_count()  # this counts those that torch cannot start, too
    if not (given := gpus_given()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise MisconfiguredError(f"The trainer cannot use its GPU. {_why_unavailable()}")
    if found < given:
        raise MisconfiguredError(
            f"The trainer was given {given} GPUs and finds {found}. Check CUDA_VISIBLE_DEVICES, "
            "and ask for only one if they are shares of a card (MIG or time-slicing)."
        )
    if torch.version.cuda:  # a build for AMD's cards has none
        for index in range(given):
            _check_kernels(index)
    return torch.device("cuda")


def on_best_device(model: ModuleT) -> ModuleT:
    """Move a model to the GPU, if there is one."""
    disable_triton()
    return model.cuda() if torch.cuda.is_available() else model


def name_of(device: torch.device, ranks: int) -> str:
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    return name if ranks == 1 else f"{ranks} x {name}"


def disable_triton() -> None:
    """Use torch's own kernels where it would use Triton, as for `bmm` with an inner size of 1.

    Triton needs a C compiler, which the image lacks, and would cost each new pod a compilation.
    torch 2.11 has neither that path nor this switch.
    """
    if python_native := getattr(torch.backends, "python_native", None):
        python_native.triton.enabled = False


def _why_unavailable() -> str:
    if not (built_for := torch.version.cuda):
        return f"Its torch, {torch.__version__}, is built without CUDA. Install a CUDA build."
    if not (driver := _newest_cuda_of_driver()):
        return (
            "It finds no NVIDIA driver (libcuda.so.1). If the cluster has a RuntimeClass for "
            "GPUs, set runtimeClassName in podTemplate. On GKE, LD_LIBRARY_PATH must include "
            "/usr/local/nvidia/lib64."
        )
    major, minor = driver
    if major < int(built_for.partition(".")[0]):
        other_way = ", or use the CUDA 12 image" if major == 12 else ""
        return (
            f"The node's driver supports CUDA {major}.{minor}, and torch is built for "
            f"{built_for}. Update the driver{other_way}."
        )
    try:
        torch.cuda.init()
    except RuntimeError as error:
        return f"Check CUDA_VISIBLE_DEVICES, and nvidia-smi on the node. CUDA says: {error}"
    return "CUDA did not start at the first try. Check nvidia-smi on the node."


def _newest_cuda_of_driver() -> tuple[int, int] | None:
    version = ctypes.c_int()
    try:
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except OSError:
        return None
    return divmod(version.value // 10, 100) if version.value else None  # 12040 is 12.4


def _check_kernels(index: int) -> None:
    """Refuse a GPU that torch has no kernels for. torch itself only warns, and fails later."""
    card = torch.cuda.get_device_capability(index)
    targets = [_parsed(target) for target in torch.cuda.get_arch_list()]
    # Machine code runs within its major version. PTX is compiled for any later card.
    if any(least <= card and (is_ptx or least[0] == card[0]) for least, is_ptx in targets):
        return
    is_old = all(card < least for least, _ in targets)
    image = "the CUDA 12 image" if is_old else "an image with a newer CUDA"
    raise MisconfiguredError(
        f"The trainer cannot use its GPU. torch {torch.__version__} has no kernels for the "
        f"{torch.cuda.get_device_name(index)} (compute capability {card[0]}.{card[1]}). "
        f"Use {image}, or another card."
    )


def _parsed(target: str) -> tuple[tuple[int, int], bool]:
    """Return the compute capability in a name such as sm_90a, and whether it is PTX."""
    kind, _, number = target.partition("_")
    return divmod(int(number.rstrip("af")), 10), kind == "compute"
