"""Disables TF32, to which torch rounds the inputs of fp32 convolutions from Ampere on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch


@contextmanager
def disabled() -> Iterator[None]:
    """Disable TF32 by both the old and the new flags, as torch raises if they disagree."""
    cudnn: Any = torch.backends.cudnn
    matmul: Any = torch.backends.cuda.matmul
    operations = cudnn.conv, cudnn.rnn, matmul

    def switch(precisions: list[str]) -> None:
        cudnn.allow_tf32, _, matmul.allow_tf32 = (one == "tf32" for one in precisions)
        for operation, precision in zip(operations, precisions, strict=True):
            operation.fp32_precision = precision

    before = [operation.fp32_precision for operation in operations]
    switch(["ieee"] * len(operations))
    try:
        yield
    finally:
        switch(before)
