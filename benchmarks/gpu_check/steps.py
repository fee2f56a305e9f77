"""The steps of the check. Each runs in a process of its own, yields findings and may raise."""

import json
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import time
import traceback
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from benchmarks.gpu_check.local_run import CheckError, LocalRun
from benchmarks.gpu_check.runner import FINDINGS_FILE

Findings = Iterator[dict[str, Any]]

LEAST_DIGITS_ACCURACY = 0.9
MOST_ACCURACY_LOST = 0.1  # against the stock loop, in trials of a few epochs
TRIALS_AT_ONCE = 4


def machine(device: str, _: Path) -> Findings:
    yield {
        "host": platform.node(),
        "system": platform.platform(),
        "cores": len(os.sched_getaffinity(0)),
        "python": platform.python_version(),
    }
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
        answer = subprocess.run(query, stdout=subprocess.PIPE, text=True, check=False).stdout
        yield {"driver": answer.partition("\n")[0]}  # or what is wrong with it
    import torch

    yield {"torch": torch.__version__, "cuda": torch.version.cuda}
    if device == "cuda":
        from boss_core.contract import GPUS_VARIABLE
        from boss_trainer.runtime.devices import choose_device

        os.environ[GPUS_VARIABLE] = "1"  # so that it raises, with the cause, if there is none
        card = torch.cuda.get_device_properties(choose_device())
        yield {
            "gpu": card.name,
            "gpuMiB": card.total_memory >> 20,
            "cudnn": torch.backends.cudnn.version(),
        }


def tests(device: str, scratch: Path) -> Findings:
    report = scratch / "tests.xml"
    chosen = ["-m", "gpu"] if device == "cuda" else ["--pretend-gpu"]
    options = ["-v", "--tb=short", "-p", "no:cacheprovider", f"--junitxml={report}"]
    code = subprocess.call(
        [sys.executable, "-u", "-m", "pytest", *chosen, *options],
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
    )
    if report.exists():
        suite = ElementTree.parse(report).getroot()[0].attrib
        counts = {name: int(suite[name]) for name in ("tests", "failures", "errors", "skipped")}
        yield counts
        if counts["skipped"] == counts["tests"]:
            raise CheckError("No GPU test ran.")
    if code:
        raise CheckError(f"pytest exited with {code}.")


def study(device: str, scratch: Path) -> Findings:
    run = LocalRun("study", scratch)
    accuracy = run.finish()["best"]["testScore"]
    yield {"testAccuracy": accuracy}
    yield from run.trials_on(device)
    if accuracy < LEAST_DIGITS_ACCURACY:
        raise CheckError(f"The winner's test accuracy is only {accuracy:.3f}.")
    if device == "cuda" and (fallback := re.search("Running without a CUDA graph.*", run.logs())):
        raise CheckError(fallback[0])


def search(device: str, scratch: Path) -> Findings:
    run = LocalRun("search", scratch)
    run.finish()
    yield from run.trials_on(device)


def resume(device: str, scratch: Path) -> Findings:
    os.environ["BOSS_SNAPSHOT_SECONDS"] = "0.1"
    run = LocalRun("resume", scratch)
    with subprocess.Popen(run.command) as first:
        while not run.files("trial-0/*/snapshot.safetensors"):
            if first.poll() is not None:
                raise CheckError(f"boss run exited with {first.returncode} before any snapshot.")
            time.sleep(0.02)
        first.kill()
    accuracy = run.finish()["best"]["testScore"]
    yield from run.trials_on(device)
    if not (resumed := re.search(r"Resuming after epoch (\d+)", run.logs())):
        raise CheckError("The trial did not go on from its snapshot.")
    yield {"resumedAfterEpoch": int(resumed[1]), "testAccuracy": accuracy}
    if accuracy < LEAST_DIGITS_ACCURACY:
        raise CheckError(f"The resumed trial's test accuracy is only {accuracy:.3f}.")


def speed_of(case: str, device: str, _: Path) -> Findings:
    from benchmarks import speed

    arms = {"stock": speed.stock, "eager": speed.ours, "graphed": speed.graphed}
    images, epochs, together = speed.GPU_IMAGES, 3, TRIALS_AT_ONCE
    if device == "cpu":
        del arms["graphed"]
        images, epochs, together = 128, 1, 2
    problems = []
    with speed.prepared(speed.CASES[case], images, epochs) as (assignment, store):
        for at_once in (1, together):
            stock = None
            for name, arm in arms.items():
                try:
                    seconds, accuracies = speed.timed(arm, assignment, store, device, at_once)
                except Exception:  # the other arms still have something to say
                    traceback.print_exc()
                    problems.append(f"{name} failed, {at_once} at once")
                    continue
                accuracy = statistics.median(accuracies)
                stock = (seconds, accuracy) if name == "stock" else stock
                yield {
                    "arm": name,
                    "atOnce": at_once,
                    "images": images,
                    "epochs": epochs,
                    "seconds": round(seconds, 2),
                    "speedOverStock": stock and round(stock[0] / seconds, 2),
                    "accuracies": accuracies,
                }
                # A rehearsal takes one step, and learns nothing.
                if device == "cuda" and stock and accuracy < stock[1] - MOST_ACCURACY_LOST:
                    problems.append(f"{name} reached {accuracy:.3f}, and stock {stock[1]:.3f}")
    if problems:
        raise CheckError("; ".join(problems))


def packing(device: str, scratch: Path) -> Findings:
    from benchmarks.gpu_check import packing

    return packing.packing(device, scratch)


def nodes(device: str, _: Path) -> Findings:
    from benchmarks.gpu_check import nodes

    return nodes.nodes(device)


STEPS = {
    "machine": machine,
    "tests": tests,
    "study": study,
    "search": search,
    "resume": resume,
    "nodes": nodes,
    "packing": packing,
    "vgg_speed": partial(speed_of, "vgg16"),
    "wrn_speed": partial(speed_of, "wrn-40-2-policy"),
}


def main(name: str, device: str, scratch: str) -> None:
    with Path(scratch, FINDINGS_FILE).open("a") as findings:
        try:
            for finding in STEPS[name](device, Path(scratch)):
                print(json.dumps(finding), file=findings, flush=True)
        except CheckError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
