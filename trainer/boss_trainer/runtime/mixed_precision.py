"""Mixed precision: networks run in bf16 where the device has it, and losses in fp32."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.utils import _pytree as pytree

_CPU_FEATURES = "avx512_bf16", "amx_bf16"


def uses_bf16(precision: str | None, device: torch.device) -> bool:
    if precision:
        return precision == "BFloat16"
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(map(torch.cpu.get_capabilities().get, _CPU_FEATURES))


def forward(model: nn.Module, inputs: Any, bf16: bool) -> Any:
    if not bf16:
        return model(inputs)
    device = next(model.parameters()).device
    # A CUDA graph must not keep a cast of weights that have since moved.
    with torch.autocast(device.type, torch.bfloat16, cache_enabled=False):
        return pytree.tree_map_only(Tensor, _as_float32, model(inputs))


def _as_float32(output: Tensor) -> Tensor:
    return output.float() if output.dtype == torch.bfloat16 else output
