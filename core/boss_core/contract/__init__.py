"""The trial contract: an assignment goes in; progress, weights and a result come out.

docs/reference/trial-contract.md describes it for the authors of trainers.
"""

from boss_core.contract.assignments import (
    Artifact,
    Assignment,
    Checkpoint,
    ExportAssignment,
    Lineage,
    TrainingAssignment,
)
from boss_core.contract.names import (
    ASSIGNMENT_FILE,
    ATTEMPT_VARIABLE,
    CHECKPOINT_FOLDER,
    DATA_FILE,
    EXIT_INTERRUPTED,
    EXIT_MISCONFIGURED,
    EXIT_STALLED,
    GPUS_VARIABLE,
    INHERITED_FOLDER,
    LOG_FILE,
    MAX_CARD_BYTES,
    MAX_DOCUMENT_BYTES,
    MAX_LOG_BYTES,
    MAX_WEIGHTS_BYTES,
    MODEL_CARD_FILE,
    ONNX_FILE,
    PARTIAL_RESULT_FILE,
    PRETRAINED_FOLDER,
    PROGRESS_FILE,
    RESULT_FILE,
    SHARD_SUFFIX,
    SNAPSHOT_FILE,
    SNAPSHOT_VARIABLE,
    STORE_VARIABLE,
    WEIGHTS_FILE,
)
from boss_core.contract.results import DataSummary, Epoch, Progress, Result, Timings

__all__ = [
    "ASSIGNMENT_FILE",
    "ATTEMPT_VARIABLE",
    "CHECKPOINT_FOLDER",
    "DATA_FILE",
    "EXIT_INTERRUPTED",
    "EXIT_MISCONFIGURED",
    "EXIT_STALLED",
    "GPUS_VARIABLE",
    "INHERITED_FOLDER",
    "LOG_FILE",
    "MAX_CARD_BYTES",
    "MAX_DOCUMENT_BYTES",
    "MAX_LOG_BYTES",
    "MAX_WEIGHTS_BYTES",
    "MODEL_CARD_FILE",
    "ONNX_FILE",
    "PARTIAL_RESULT_FILE",
    "PRETRAINED_FOLDER",
    "PROGRESS_FILE",
    "RESULT_FILE",
    "SHARD_SUFFIX",
    "SNAPSHOT_FILE",
    "SNAPSHOT_VARIABLE",
    "STORE_VARIABLE",
    "WEIGHTS_FILE",
    "Artifact",
    "Assignment",
    "Checkpoint",
    "DataSummary",
    "Epoch",
    "ExportAssignment",
    "Lineage",
    "Progress",
    "Result",
    "Timings",
    "TrainingAssignment",
]


# TRANSITIONAL
def __getattr__(name):  # type: ignore[no-untyped-def]
    import importlib

    for module in (
        ["recipe.assignments", "script.assignments", "registry"]
        if name.strip("_")[0].isupper() or name == "read_assignment"
        else []
    ):
        if hasattr(found := importlib.import_module(f"boss_core.programs.{module}"), name):
            return getattr(found, name)
    raise AttributeError(name)
