"""Runs steps against the clock, and keeps what they find in one file.

It needs only the standard library, so a missing package or a stuck driver is a result too.
"""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

FINDINGS_FILE = "findings.jsonl"
_LOG_TAIL_BYTES = 2**16


class Step(NamedTuple):
    name: str
    command: Sequence[str]
    """Gets a scratch folder as its last argument, and may add lines to FINDINGS_FILE there."""
    seconds: float


def run_check(steps: Sequence[Step], out: Path, *, is_rehearsal: bool) -> int:
    """Returns the exit code. A step may also use the time that those before it left."""
    started_at, results = datetime.now(UTC).isoformat(timespec="seconds"), []

    def write(verdict: str) -> None:
        whole = {"version": 1, "verdict": verdict, "startedAt": started_at, "steps": results}
        out.write_text(json.dumps(whole, indent=2) + "\n")

    write("Unfinished")
    deadline = time.monotonic()
    for step in steps:
        deadline += step.seconds
        results.append(result := _run(step, deadline))
        write("Unfinished")
        print(f"{step.name:12}{result['outcome']:10}{result['seconds']:6.1f} s", flush=True)
        if result["outcome"] != "Passed" and result["log"]:
            print(f"  {result['log'][-1]}", flush=True)

    passed = all(result["outcome"] == "Passed" for result in results)
    verdict = ("Rehearsed" if is_rehearsal else "Accepted") if passed else "Failed"
    write(verdict)
    print(f"{verdict}. The results are in {out}")
    return 0 if passed else 1


def _run(step: Step, deadline: float) -> dict[str, Any]:
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="gpu-check-", ignore_cleanup_errors=True) as scratch:
        log, findings = Path(scratch, "log"), Path(scratch, FINDINGS_FILE)
        findings.touch()
        with log.open("wb") as output:
            process = subprocess.Popen(
                [*step.command, scratch],
                env=os.environ | {"TMPDIR": scratch},  # a step that is killed cannot clean up
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        outcome = _outcome_of(process, deadline)
        return {
            "name": step.name,
            "outcome": outcome,
            "seconds": round(time.monotonic() - started, 1),
            # A kill may have cut the last line short.
            "findings": [json.loads(line) for line in findings.read_text().split("\n")[:-1]],
            "log": log.read_bytes()[-_LOG_TAIL_BYTES:].decode(errors="replace").splitlines(),
        }


def _outcome_of(process: subprocess.Popen[bytes], deadline: float) -> str:
    try:
        return "Failed" if process.wait(deadline - time.monotonic()) else "Passed"
    except subprocess.TimeoutExpired:
        return "TimedOut"
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        with contextlib.suppress(subprocess.TimeoutExpired):  # a driver can hold it for ever
            process.wait(1)
