"""Reads a workload's data. The seed decides which rows are for validation."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

POINTS_PER_NAT = 25


class Split(NamedTuple):
    x: np.ndarray
    y: np.ndarray


@functools.lru_cache(1)
def read(file: Path, seed: int) -> dict[str, Split]:
    data = dict(np.load(file))
    order, held_out = np.random.default_rng(seed).permutation(len(data["y"])), data["validation"]
    rows = {"validation": order[:held_out], "train": order[held_out:]}
    splits = {name: Split(data["x"][own], data["y"][own]) for name, own in rows.items()}
    return splits | {"test": Split(data["test_x"], data["test_y"])}
