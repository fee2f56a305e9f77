"""Tells a trial that is too large for its GPU from one whose GPU other programs have filled.

Time slicing gives several pods one card, and none of them a share of its memory.
"""

import re
from contextlib import suppress

from boss_trial.nvidia_smi import query_gpus

_ALLOCATOR_FAILED = ("CUDA out of memory", "OutOfMemoryError: CUDA", "ResourceExhaustedError")
# These have other causes too, such as a lack of pinned memory on the host.
_LIBRARY_FAILED = re.compile(
    "CUDA error: out of memory|cudaErrorMemoryAllocation|CUDA_ERROR_OUT_OF_MEMORY"
    "|_STATUS_(ALLOC_FAILED|NOT_INITIALIZED|INTERNAL_ERROR)"
)
_OVERHEAD = 2 * 2**30  # what the driver, contexts and NCCL may take beside a trial's allocator
_UNITS = {"bytes": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
_SIZE = rf"([\d.]+) ({'|'.join(_UNITS)})"


def is_out_of_memory(error: str) -> bool:
    return any(sign in error for sign in _ALLOCATOR_FAILED)


def held_by_others(error: str, own_bytes: int = 0) -> int | None:
    """Return the bytes that other programs hold, if they may have caused this error.

    `own_bytes` is what the trial's allocator still holds. The error cannot tell the trial's other
    processes from strangers, and the device is asked too late. So if both answer, both must agree.
    """
    if not (is_out_of_memory(error) or _LIBRARY_FAILED.search(error)):
        return None
    answers = [n for n in (_by_the_error(error), _by_the_device(own_bytes)) if n is not None]
    least = min(answers, default=0)
    return least if least > _OVERHEAD else None


def _by_the_error(error: str) -> int | None:
    """Read PyTorch's figures. It lists processes too, but in a container it knows none of them."""

    def size(*patterns: str) -> int | None:
        found = (re.search(pattern.format(_SIZE), error) for pattern in patterns)
        return next((int(float(m[1]) * _UNITS[m[2]]) for m in found if m), None)

    total = size("total capaci?ty of {}", "{} total capacity")
    free = size("{} (?:is )?free")
    own = size("this process has {}", "{} reserved in total")
    if own is None and (allocated := size("{} is allocated by PyTorch")) is not None:
        own = allocated + (size("{} is reserved by PyTorch") or 0)
    return None if total is None or free is None or own is None else total - free - own


def _by_the_device(own_bytes: int) -> int | None:
    """Return what others hold of the fullest GPU, going by nvidia-smi."""
    with suppress(ValueError):  # there is no answer, or a MIG slice's [N/A]
        return max(map(int, query_gpus("memory.used"))) * 2**20 - own_bytes
    return None
