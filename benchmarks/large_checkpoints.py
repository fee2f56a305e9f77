"""The peak memory of each step that a script's checkpoint takes, when it is small and when large.

It runs against a folder and against SeaweedFS, and needs five times the large size of temporary
disk. From the repository's root: python -m benchmarks.large_checkpoints [--gib 5]
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from boss_core import contract
from boss_core.api.metric import Metric
from boss_core.programs.script.assignments import ExportScript, ScriptResult, TrainScript
from boss_core.store import open_store
from tests.testbed.s3 import running_s3

STORES = ["Folder", "S3"]
SMALL_MIB = 256  # enough to fill the buffers of an upload
# It saves a folder and has its launcher stopped. The next attempt finds that folder, and ends.
SCRIPT = """
if [ -d "$1/model" ]; then echo accuracy=0.5; sleep 0.1; touch "$1"/model/*; exit; fi
mkdir "$1/model"; echo {} > "$1/model/config.json"
head -c "$2" /dev/urandom > "$1/model/weights.bin"
kill $PPID; sleep 60
"""
# Not ru_maxrss, which starts at the memory of the parent.
PEAK = "import atexit, sys; atexit.register(lambda: print(open('/proc/self/status').read()))\n"
LAUNCH = "from boss_trial.launcher.__main__ import main; main()"
VERIFY = """
from boss_core.store import open_store
from boss_operator.reconcile.artifacts import transfers
assert transfers.digest(open_store(sys.argv[1]), sys.argv[2]) == sys.argv[3]
"""
PULL = """
from pathlib import Path
from boss_client.pull import pull_result
from boss_client.storage.published import OpenStudy
from boss_core.store import open_store
pull_result(OpenStudy("it", open_store(sys.argv[1])), Path("pulled"), force=False, notify=print)
assert Path("pulled/model/weights.bin").stat().st_size == int(sys.argv[2])
"""

Measured = tuple[float, float]  # MiB and seconds


def steps(uri: str, size: int, folder: Path) -> Iterator[tuple[str, Measured]]:
    store = open_store(uri)
    (cwd := folder / "cwd").mkdir()

    def run(code: str, *arguments: str, **variables: str) -> Measured:
        env, started = os.environ | {"TMPDIR": str(folder)} | variables, time.monotonic()
        command = [sys.executable, "-c", PEAK + code, *arguments]
        done = subprocess.run(command, env=env, cwd=cwd, stdout=subprocess.PIPE, check=True)
        [peak] = re.findall(rb"VmHWM:\s+(\d+)", done.stdout)
        return int(peak) / 1024, time.monotonic() - started

    def launch(key: str, assignment: contract.Assignment, **variables: str) -> Measured:
        store.write(f"{key}/{contract.ASSIGNMENT_FILE}", assignment.to_bytes())
        return run(LAUNCH, BOSS_STORE=uri, BOSS_ATTEMPT=key, **variables)

    script = {"command": ["sh", "-c", SCRIPT, "sh", "{dir}", str(size)], "checkpoint": "model"}
    fields = {"script": script, "metric": Metric(), "training": {"epochs": 1}}
    trial = TrainScript.model_validate({"trial": 0, "seed": 0, "parameters": {}, **fields})
    snapshot = f"trial-0/1/{contract.SNAPSHOT_FILE}"
    yield "Save a snapshot", launch("trial-0/1", trial)
    yield "Resume, and store the checkpoint", launch("trial-0/2", trial, BOSS_SNAPSHOT=snapshot)
    store.delete(snapshot)
    result = ScriptResult.model_validate_json(store.read("trial-0/2/result.json", limit=2**20))
    assert result.weights, result.message
    key = f"trial-0/2/{result.checkpoint}"
    yield "Verify it in the operator", run(VERIFY, uri, key, result.weights)
    winner = contract.Checkpoint(trial=0, score=0.5, key=key, digest=result.weights)
    yield "Fetch and export it", launch("export/1", ExportScript.of(trial, winner, None))
    yield "Pull it", run(PULL, f"{uri}/export/1", str(size))


def measure(kind: str, mib: int) -> dict[str, Measured]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (store := folder / "store").mkdir()
        uri = str(store)
        if kind == "S3":
            server = stack.enter_context(running_s3(store))
            os.environ.update(server.env)
            uri = server.create_bucket()
        return dict(steps(uri, mib * 2**20, folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gib", type=float, default=5)
    parser.add_argument("--store", choices=STORES, help="only this one")
    options = parser.parse_args()
    gib = options.gib
    print(f"| Store | Step | MiB at {SMALL_MIB} MiB | MiB at {gib:g} GiB | Ratio | Seconds |")
    print("|---|---|---|---|---|---|")
    for kind in [options.store] if options.store else STORES:
        small = measure(kind, SMALL_MIB)
        for step, (peak, seconds) in measure(kind, int(gib * 1024)).items():
            peaks = f"{small[step][0]:.0f} | {peak:.0f} | {peak / small[step][0]:.2f}"
            print(f"| {kind} | {step} | {peaks} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
