"""Runs a study to its end, and interrupts its last trial once, in the middle."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.real_scripts.cases import TRIALS, Case, toy_manifest
from tests.e2e.faults import evict, running_trainers
from tests.e2e.inspection import kubectl_boss
from tests.e2e.system import running_system
from tests.testbed.processes import Daemon, run

BOSS = Path(sys.executable).with_name("boss")
VICTIM = TRIALS - 1
START_OF_AN_ATTEMPT = f"Trial {VICTIM}: "
_EPOCHS_BEFORE_THE_KILL = 3
_PATIENCE_SECONDS = 1200

Boss = Callable[..., str]


def epochs_in(case: Case, output: str) -> int:
    return len(set(re.findall(case.epoch_mark, output)))


@contextmanager
def on_this_machine(case: Case, work: Path) -> Iterator[Boss]:
    """Yield the `boss` command, once the study has ended."""
    (work / "study.yaml").write_text(json.dumps(toy_manifest(case), indent=2))
    folder = work.parent
    with Daemon([BOSS, "run", work / "study.yaml"], folder / "run.log", cwd=folder) as study:
        logs = f"boss-runs/local/{case.name}/trial-{VICTIM}/*/trainer.log"
        if _wait_for_the_middle(case, lambda: folder.glob(logs), study.process.poll):
            [worker] = psutil.Process(study.process.pid).children()
            [launcher] = worker.children()
            launcher.terminate()  # as the kubelet does
        if study.process.wait(_PATIENCE_SECONDS):
            sys.exit(study.log.read_text())
    yield lambda *args: run(BOSS, *args, cwd=folder).stdout


@contextmanager
def in_a_cluster(case: Case, work: Path) -> Iterator[Boss]:
    """Yield `kubectl boss`, once the study has ended. The trainer's image has to suffice."""
    manifest = toy_manifest(case)
    container = {"name": "trainer", "workingDir": "/work"}
    manifest["spec"]["podTemplate"] = {"spec": {"containers": [container]}}
    with running_system({"/work": work}, local=True) as cluster:
        cluster.apply(manifest)
        _wait_for_the_middle(case, lambda: cluster.pod_logs.glob("*/trainer/*.log"), lambda: None)
        [pod] = running_trainers(cluster, [case.name])
        evict(cluster, pod)
        study, timeout = f"bossstudy/{case.name}", f"--timeout={_PATIENCE_SECONDS}s"
        cluster.kubectl("wait", "--for=condition=Finished", study, timeout)
        yield kubectl_boss(cluster, work.parent)


def _wait_for_the_middle(
    case: Case, logs: Callable[[], Iterable[Path]], exit_code: Callable[[], int | None]
) -> bool:
    """Return whether the victim got there before the study ended."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while exit_code() is None:
        if time.monotonic() > deadline:
            raise TimeoutError(f"trial {VICTIM} of {case.name} never got to its middle")
        for log in logs():
            try:
                output = log.read_text(errors="replace").partition(START_OF_AN_ATTEMPT)[2]
            except FileNotFoundError:  # an earlier trial's pod has just gone
                continue
            if epochs_in(case, output) >= _EPOCHS_BEFORE_THE_KILL:
                return True
        time.sleep(0.02)
    return False
