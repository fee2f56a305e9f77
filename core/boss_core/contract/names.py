"""The variables, files, exit codes and limits of the contract."""

import os

STORE_VARIABLE = "BOSS_STORE"  # the URI of the study's folder; every key is relative to it
ATTEMPT_VARIABLE = "BOSS_ATTEMPT"  # the key of the attempt's own folder, which holds:
ASSIGNMENT_FILE = "assignment.json"
PROGRESS_FILE = "progress.json"
WEIGHTS_FILE = "model.safetensors"
CHECKPOINT_FOLDER = "checkpoint"  # in place of the weights, a script's file or zipped folder
LOG_FILE = "trainer.log"  # the end of its output, which the runner writes
MODEL_CARD_FILE = "model.json"
ONNX_FILE = "model.onnx"
DATA_FILE = "data.json"
SHARD_SUFFIX = ".bin"  # of the decoded images beside data.json
SNAPSHOT_FILE = "snapshot.safetensors"
RESULT_FILE = "result.json"
PARTIAL_RESULT_FILE = "partial.json"  # of an attempt that was stopped: its best epoch so far
SNAPSHOT_VARIABLE = "BOSS_SNAPSHOT"  # the key of an earlier attempt's snapshot, if there is one
GPUS_VARIABLE = "BOSS_GPUS"  # how many GPUs the attempt was given; not set if none

INHERITED_FOLDER = "inherited"  # in the study's folder: what continueFrom took over
PRETRAINED_FOLDER = "pretrained"  # likewise: the built-in trainer's copy of the first weights
FEATURES_FOLDER = "features"  # likewise: the outputs of its frozen backbones

EXIT_INTERRUPTED = os.EX_TEMPFAIL
EXIT_MISCONFIGURED = os.EX_CONFIG
EXIT_PEER_LOST = os.EX_UNAVAILABLE  # another node of the attempt has ended, and its code says why
EXIT_STALLED = 124  # as timeout(1) has it

MAX_CARD_BYTES = 2**26  # a card lists every class, or every file
MAX_DOCUMENT_BYTES = 2**20
MAX_LOG_BYTES = 2**20
MAX_WEIGHTS_BYTES = 2**32  # a trainer holds them in memory
MAX_CHECKPOINT_BYTES = 200 * 2**30  # a script's, which is only ever streamed
MAX_SNAPSHOT_BYTES = 3 * MAX_CHECKPOINT_BYTES  # a script's, which may hold several
ZIP_HEADER_BYTES = 2**30  # room for the names of the files, on top of either


def size_limit(key: str) -> int:
    """Return the most bytes that the weights or the checkpoint under this key may have."""
    is_a_scripts = f"/{CHECKPOINT_FOLDER}/" in f"/{key}"
    return MAX_CHECKPOINT_BYTES + ZIP_HEADER_BYTES if is_a_scripts else MAX_WEIGHTS_BYTES
