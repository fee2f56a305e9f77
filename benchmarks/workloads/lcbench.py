"""LCBench's learning curves, from YAHPO Gym's surrogate. They have no warm start or test split."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from benchmarks.workloads import Values

_COLUMNS = ("batch", "lr", "momentum", "decay", "layers", "units", "dropout")
_EPOCHS = np.arange(2, 52)  # its first epoch is the untrained network


@functools.cache
def _surrogate(folder: Path) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(folder / "model.onnx", options)


class Curves:
    def __init__(self, task: Path, values: Values, seed: int, weights: float | None) -> None:
        settings = np.tile([values[name] for name in _COLUMNS], (len(_EPOCHS), 1))
        inputs = {
            "x_cat": np.full((len(_EPOCHS), 1), int(task.name), np.int32),
            "x_cont": np.column_stack([_EPOCHS, settings]).astype("f"),
        }
        self.accuracies = _surrogate(task.parent).run(None, inputs)[0][:, 1]
        self.accuracy = weights or 0

    def train_an_epoch(self, epoch: int, epochs: int) -> None:
        self.accuracy = float(self.accuracies[epoch])

    def score(self, split: str) -> float:
        return self.accuracy

    def weights(self) -> float:
        return self.accuracy
