"""Finds the state_dict in a checkpoint file, without running any code from the file."""

import argparse
import io
import pathlib
import re
from collections.abc import Iterator, Mapping
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from torch import Tensor

from boss_trainer.models import weights
from boss_trainer.models.weights import Weights
from boss_trial.errors import MisconfiguredError

# Where training scripts put the network, beside its moving average and the like.
_USUAL_KEYS = ("state_dict", "model_state_dict", "model_state", "model", "net", "module")
# A script's arguments, and scores that NumPy computed.
_OF_NUMPY = {"scalar": np.float64().__reduce__()[0], "_reconstruct": np.empty(0).__reduce__()[0]}
_SAFE_GLOBALS: list[Any] = [
    argparse.Namespace,
    pathlib.PosixPath,
    np.dtype,
    np.ndarray,
    *_OF_NUMPY.values(),
    *((maker, f"numpy.core.multiarray.{name}") for name, maker in _OF_NUMPY.items()),  # NumPy 1
    *(type(np.dtype(name)) for name in ("float32", "float64", "int64", "uint32")),
]
_UNREADABLE = (SafetensorError, UnpicklingError, RuntimeError, EOFError, LookupError, ValueError)
_OTHER_FORMATS = {b"version https://git-lfs": "a Git LFS pointer", b"<!DOCTYPE": "a web page"}


def tensors_in(stored: bytes, origin: str) -> Weights:
    saved = _parsed(stored, origin)
    found = dict(_state_dicts(saved))
    usual = [path for path in found if all(key in _USUAL_KEYS for key in path)]
    if len(paths := usual or [*found]) == 1:
        return found[paths[0]]
    if paths:
        raise MisconfiguredError(
            f"{origin} holds several networks: {', '.join('.'.join(path) for path in paths)}. "
            "Save the state_dict of the one that you want."
        )
    holds = f"a {type(saved).__name__}"
    if isinstance(saved, Mapping):
        holds = f"the keys {', '.join(map(str, [*saved][:8]))}" if saved else "nothing"
    raise MisconfiguredError(f"{origin} holds {holds}, and no state_dict of a network.")


def _parsed(stored: bytes, origin: str) -> object:
    try:
        if origin.lower().endswith(".safetensors"):
            return weights.from_bytes(stored)
        with torch.serialization.safe_globals(_SAFE_GLOBALS):
            return torch.load(io.BytesIO(stored), map_location="cpu", weights_only=True)
    except _UNREADABLE as error:
        raise MisconfiguredError(f"{origin} {_why_unreadable(stored, error)}") from error


def _why_unreadable(stored: bytes, error: Exception) -> str:
    for start, what in _OTHER_FORMATS.items():
        if stored.startswith(start):
            return f"is {what}. Download the weights themselves."
    advice = "Save it with torch.save(network.state_dict(), path)."
    if "TorchScript" in str(error):
        return f"is a TorchScript program. {advice}"
    if unsafe := re.search(r"GLOBAL (\S+)", str(error)):
        return f"holds pickled objects, which could run code: {unsafe[1]}. {advice}"
    if stored.startswith(b"PK") and "Unsupported operand" in str(error):
        return f"has a pickle protocol that torch cannot read safely. {advice}"
    return "is truncated, or is neither a file named .safetensors nor one from torch.save."


def _state_dicts(
    saved: object, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Weights]]:
    """Yield each state_dict with the keys that lead to it. An optimiser's has numeric keys."""
    if not isinstance(saved, Mapping) or len(path) > 2:
        return
    named = {key: value for key, value in saved.items() if isinstance(key, str)}
    inner = [found for key in named for found in _state_dicts(named[key], (*path, key))]
    tensors = {key: value for key, value in named.items() if isinstance(value, Tensor)}
    if inner:
        yield from inner
    elif 2 * len(tensors) > len(named):
        yield path, tensors
