"""One trial on two nodes, as processes that talk through NCCL. It is evicted, and resumes."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

from benchmarks import speed
from benchmarks.gpu_check.local_run import CheckError
from boss_core import contract
from boss_core.contract.nodes import RANK_VARIABLES, group_variables
from boss_core.store import FolderStore
from boss_trial.group import LOOPBACK, free_port

MOST_ACCURACY_LOST = 0.1  # against one process, in a trial of a few epochs


def nodes(device: str) -> Iterator[dict[str, Any]]:
    images, epochs = (128 * 40, 6) if device == "cuda" else (256, 3)
    with speed.prepared(speed.CASES["resnet20"], images, epochs) as (assignment, store):
        _, [alone] = speed.timed(speed.ours, assignment, store, device, at_once=1)
        yield {"nodes": 1, "accuracy": alone}
        for key in ("evicted", "resumed"):
            store.write(f"{key}/assignment.json", assignment.to_bytes())

        first, second = _start(store, "evicted", device)
        while not store.has(snapshot := f"evicted/{contract.SNAPSHOT_FILE}"):
            if first.poll() is not None:
                raise CheckError(f"The first node exited with {first.poll()} before any snapshot.")
            time.sleep(0.02)
        second.terminate()
        codes = [first.wait(), second.wait()]
        if codes != [contract.EXIT_PEER_LOST, contract.EXIT_INTERRUPTED]:
            raise CheckError(f"After an eviction, the nodes exited with {codes}.")

        resumed = _start(store, "resumed", device, {contract.SNAPSHOT_VARIABLE: snapshot})
        if any(codes := [node.wait() for node in resumed]):
            raise CheckError(f"The resumed nodes exited with {codes}.")
        result = contract.Result.model_validate_json(
            store.read(f"resumed/{contract.RESULT_FILE}", limit=contract.MAX_DOCUMENT_BYTES)
        )
    yield {"nodes": 2, "accuracy": result.score, "device": result.device}
    if result.score is None or (device == "cuda" and result.score < alone - MOST_ACCURACY_LOST):
        raise CheckError(f"Two nodes reached {result.score}, and one {alone}. {result.message}")


def _start(
    store: FolderStore, key: str, device: str, more: dict[str, str] | None = None
) -> list[subprocess.Popen[bytes]]:
    shared = os.environ | group_variables(2, LOOPBACK, free_port()) | (more or {})
    shared |= {"BOSS_STORE": store.uri, "BOSS_ATTEMPT": key, "BOSS_SNAPSHOT_SECONDS": "0.1"}
    if device == "cuda":
        shared |= {contract.GPUS_VARIABLE: "1", "NCCL_SOCKET_IFNAME": "lo", "NCCL_NET": "Socket"}
    return [
        subprocess.Popen(
            [sys.executable, "-m", "boss_trainer"],
            # NCCL refuses two ranks on one card, unless it takes them to be on different hosts.
            env=shared | dict.fromkeys([*RANK_VARIABLES, "NCCL_HOSTID"], str(rank)),
        )
        for rank in range(2)
    ]
