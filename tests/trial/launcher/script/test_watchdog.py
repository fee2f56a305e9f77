"""Which scripts count as stalled, and after how long."""

import subprocess
import sys

import psutil
import pytest

from boss_trial.launcher.script.usage import Usage, UsageMeter, gpu_state
from boss_trial.launcher.script.watchdog import Liveness, Printed
from tests.testbed.processes import wait_until

SECONDS_A_CHECK = 10
A_DAY = 24 * 360


def minutes_until_stalled(usage=Usage(), line="", every=1, scores=False):  # noqa: B008
    """The script uses and prints so much at every so many checks."""
    liveness = Liveness(600)
    for check in range(1, A_DAY):
        n = check // every
        text = line.format(n=n, clock=f"{n // 60}:{n % 60:02}")
        printed = Printed(n * len(line), n * scores, text)
        if liveness.check(printed, (Usage if check % every else lambda: usage)):
            return round(check * SECONDS_A_CHECK / 60)
    return None


@pytest.mark.parametrize(
    ("script", "minutes"),
    [
        pytest.param({}, 10, id="sleeps"),
        pytest.param({"usage": Usage(0.1, 10_000)}, 10, id="only sends metrics"),
        pytest.param({"line": "{clock} still alive ({n})"}, 60, id="a thread prints"),
        pytest.param({"line": "45%| 9/20 [{clock}<1:00, {n}s/it]"}, 60, id="a bar is redrawn"),
        pytest.param({"usage": Usage(10, gpu="Spinning")}, 60, id="NCCL waits"),
        pytest.param({"usage": Usage(gpu="Unknown")}, 60, id="its GPU cannot be asked"),
        pytest.param({"usage": Usage(0.5)}, None, id="uses a little CPU"),
        pytest.param({"usage": Usage(20), "every": 50}, None, id="works in bursts"),
        pytest.param({"usage": Usage(gpu="Working")}, None, id="only the GPU works"),
        pytest.param({"usage": Usage(10, gpu="Unknown")}, None, id="works on MIG"),
        pytest.param({"usage": Usage(0, 50_000)}, None, id="downloads 5 kB a second"),
        pytest.param({"usage": Usage(10, 10**6, "Spinning")}, None, id="one rank reads data"),
        pytest.param({"line": "step {n}", "every": 50}, None, id="reports remote work"),
        pytest.param({"line": "acc=1", "every": 50, "scores": True}, None, id="a plateau"),
    ],
)
def test_a_script_is_judged_by_its_signs_of_life(script, minutes):
    assert minutes_until_stalled(**script) == minutes


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        ("echo 0, 0; echo 2, 1", "Idle"),
        ("echo 100, 0; echo 0, 0", "Spinning"),
        ("echo 100, 0; echo 100, 31", "Working"),
        ("echo 40, 0", "Working"),
        ("echo '[N/A], [N/A]'", "Unknown"),
        ("echo Failed to initialize NVML; exit 255", "Unknown"),
    ],
)
def test_the_state_of_the_gpus(answer, state, tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{answer}")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert gpu_state() == state


@pytest.mark.parametrize(
    ("work", "counts_io"),
    [
        ("f.write(bytes(2**23))", True),
        ("f.write(bytes(2**23))", False),
        ("x = b'x' * 2**23", True),
    ],
    ids=["to disk", "to disk on macOS", "to memory"],
)
def test_a_download_is_measured(work, counts_io, tmp_path, monkeypatch):
    if not counts_io:
        monkeypatch.delattr(psutil.Process, "io_counters")
    code = f"f = open('data', 'wb', 0); input(); {work}; open('done', 'w'); input()"
    command = [sys.executable, "-S", "-c", code]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, cwd=tmp_path) as script:
        meter, processes = UsageMeter(), [psutil.Process(script.pid)]
        wait_until((tmp_path / "data").exists, "its start")
        meter.read(processes)
        script.stdin.write(b"\n")
        wait_until((tmp_path / "done").exists, "its work")
        assert meter.read(processes).moved_bytes > 2**22 > meter.read(processes).moved_bytes
        script.kill()
