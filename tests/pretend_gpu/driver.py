"""Answers torch's questions to the CUDA driver. It needs a CUDA build of torch, on Linux."""

import contextlib
import ctypes
import functools
import time
from pathlib import Path

import torch

from tests.pretend_gpu import graphs
from tests.pretend_gpu.device import PretendGpu

NAME = "Pretend GPU"
_MEMORY_BYTES = 2**34


class _Stream:
    """All work is done by the time that its call returns."""

    def wait_stream(self, _):
        pass


class _Event:
    def __init__(self, enable_timing):
        assert enable_timing

    def record(self):
        self._seconds = time.perf_counter()

    def elapsed_time(self, later):
        return 1000 * (later._seconds - self._seconds)


def _set_sync_debug_mode(mode):
    PretendGpu.active.sync_debug_mode = mode


_TORCH_CUDA = {
    "_lazy_init": lambda: None,
    "init": lambda: None,
    "is_available": lambda: True,
    "device_count": lambda: 1,
    "current_device": lambda: 0,
    "get_device_name": lambda _=None: NAME,
    "get_device_capability": lambda _=None: (9, 0),
    "is_bf16_supported": lambda **_: True,
    "mem_get_info": lambda _=None: (_MEMORY_BYTES, _MEMORY_BYTES),
    "synchronize": lambda _=None: None,
    "set_sync_debug_mode": _set_sync_debug_mode,
    # Its random numbers come from the CPU's generator.
    "get_rng_state": lambda _=None: torch.empty(0, dtype=torch.uint8),
    "set_rng_state": lambda *_: None,
    "Event": _Event,
    "Stream": _Stream,
    "current_stream": _Stream,
    "stream": contextlib.nullcontext,
    "CUDAGraph": graphs.Graph,
    "graph": graphs.capture,
}


def plugged_in():
    """A new device to enter. torch stays changed until the process ends."""
    _change_torch()
    return PretendGpu()


@functools.cache
def _change_torch():
    vars(torch.cuda).update(_TORCH_CUDA)
    torch.backends.cudnn.enabled = False
    # Two switches that torch's fake tensors use: selecting a device does nothing, and
    # torch.tensor(device=...) copies through the dispatcher.
    torch._C._ensureCUDADeviceGuardSet()
    torch._C._set_only_lift_cpu_tensors(True)
    # So that Module.to changes a parameter's class, and keeps its identity and its ties.
    torch.__future__.set_swap_module_params_on_conversion(True)
    torch.autograd.set_multithreading_enabled(False)  # its thread for the GPU would need a driver
    _tell_autograd_that_there_is_a_context()


def _tell_autograd_that_there_is_a_context():
    """`backward` calls CUDAHooks::hasPrimaryContext in C++, out of Python's reach.

    So the hooks get a copy of their virtual table, in which that method says yes. Its place
    follows from ATen/detail/AcceleratorHooksInterface.h. Look there if a new torch crashes here.
    """
    header, methods, has_primary_context = 2, 96, 4
    word = ctypes.sizeof(ctypes.c_void_p)
    library = ctypes.CDLL(Path(torch.__file__).with_name("lib") / "libtorch_cpu.so")
    get_cuda_hooks = library["_ZN2at6detail12getCUDAHooksEv"]
    get_cuda_hooks.restype = ctypes.c_void_p
    table_pointer = ctypes.c_void_p.from_address(get_cuda_hooks())

    table = (ctypes.c_void_p * (header + methods))()
    ctypes.memmove(table, table_pointer.value - header * word, ctypes.sizeof(table))
    yes = ctypes.CFUNCTYPE(ctypes.c_bool)(lambda: True)
    table[header + has_primary_context] = ctypes.cast(yes, ctypes.c_void_p)
    table_pointer.value = ctypes.addressof(table) + header * word
    # Never freed: C++ looks up the hooks' destructor in it after Python has shut down.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object((table, yes)))
