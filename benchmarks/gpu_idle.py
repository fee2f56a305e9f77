"""How long a GPU idles around its trials, with a worker and with one Job for each trial.

Both run the built-in trainer in real containers, with the S3 server and Postgres of the chart.
The loss function notes the time of each step. Exits with 1 if the worker misses a target.
As root, from the repository's root: python -m benchmarks.gpu_idle
"""

import argparse
import itertools
import statistics
import sys
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from boss_operator.runners.jobs.job_builder import STUDY_LABEL
from boss_operator.runners.jobs.pod.resources import gpus_of_pod
from tests.e2e.inspection import children, status_of
from tests.e2e.local import LocalCluster
from tests.e2e.manifests import plain_study
from tests.e2e.node import pretend_gpus
from tests.e2e.recorder import Recorder, recording
from tests.e2e.system import running_system
from tests.testbed.processes import wait_until

MOST_GAP, LEAST_TRAINING, MOST_ERROR = 1 / 16, 0.9, 0.05
PILOT_EPOCHS = 20
LOSS = """
import os, time, torch

def loss(parameters):
    trial = os.environ["BOSS_ATTEMPT"].partition("/")[0]
    file = os.open(f"/stamps/{os.environ['SERIES']}-{trial}", os.O_WRONLY | os.O_CREAT)
    first = None

    def cross_entropy(logits, labels):
        nonlocal first
        first = first or time.time()
        os.pwrite(file, b"%.3f %.3f" % (first, time.time()), 0)
        return torch.nn.functional.cross_entropy(logits, labels)

    return cross_entropy
"""


@dataclass(frozen=True)
class Measured:
    steps: list[tuple[float, float]]  # the first and the last of each trial
    training: float
    reported: float
    by_the_pods: float

    @property
    def gaps(self) -> list[float]:
        return [after[0] - before[1] for before, after in itertools.pairwise(self.steps)]

    @property
    def trial_seconds(self) -> float:
        return statistics.median(last - first for first, last in self.steps)

    @property
    def error(self) -> float:
        return self.reported / self.by_the_pods - 1


def study(name: str, stamps: Path, trials: int, epochs: int, **spec: object) -> dict:
    trainer = {
        "env": [{"name": "SERIES", "value": name}],
        "volumeMounts": [
            {"name": "stamps", "mountPath": "/stamps"},
            {"name": "loss", "mountPath": "/app/stamping.py", "subPath": "stamping.py"},
        ],
    }
    volumes = [
        {"name": "stamps", "hostPath": {"path": str(stamps)}},
        {"name": "loss", "configMap": {"name": "stamping"}},
    ]
    settings = {
        "training": {"epochs": epochs, "loss": {"factory": "stamping:loss"}},
        "parameters": {
            "learningRate": {"min": 0.002, "max": 0.005},
            "momentum": {"value": 0.8},
            "batchSize": {"value": 64},
        },
        # So each trial but the first two needs a student and a teacher.
        "trials": {"total": trials, "warmup": 2, "parallel": 1},
        "distillation": {"topK": 2},
    }
    return plain_study(name, trainer, {"volumes": volumes}, **settings, **spec)


def seconds_by_the_pods(recorder: Recorder, name: str) -> float:
    """Measure the time of the pods with a GPU, from scheduling to exit, by a separate watch."""
    spans = {}
    for pod in recorder.versions("pods"):
        metadata, status = pod["metadata"], pod["status"]
        for container in status.get("containerStatuses", []):
            end = container["state"].get("terminated", {}).get("finishedAt")
            if end and metadata.get("labels", {}).get(STUDY_LABEL) == name and gpus_of_pod(pod):
                [placed] = (c for c in status["conditions"] if c["type"] == "PodScheduled")
                start = datetime.fromisoformat(placed["lastTransitionTime"])
                spans[metadata["uid"]] = (datetime.fromisoformat(end) - start).total_seconds()
    return sum(spans.values())


def measure(system: LocalCluster, recorder: Recorder, manifest: dict, stamps: Path) -> Measured:
    name, trials = manifest["metadata"]["name"], manifest["spec"]["trials"]["total"]
    system.apply(manifest)
    system.kubectl("wait", "--for=condition=Finished", f"bossstudy/{name}", "--timeout=60m")
    wait_until(lambda: not children(system, "pods", name) or time.sleep(1), "its pods to go")
    status = status_of(system, f"bossstudy/{name}")
    if status["trials"]["succeeded"] != trials:
        raise RuntimeError(f"{name} did not run as planned: {status}")
    texts = [(stamps / f"{name}-trial-{n}").read_text().split() for n in range(trials)]
    return Measured(
        steps=sorted((float(first), float(last)) for first, last in texts),
        training=status["gpuTime"]["trainingSeconds"],
        reported=status["gpuTime"]["heldSeconds"],
        by_the_pods=seconds_by_the_pods(recorder, name),
    )


def report(jobs: Measured, worker: Measured) -> bool:
    print(f"{'':<8}{'trials':>7}{'of':>8}{'median gap':>12}{'range':>15}{'training':>10}", end="")
    print(f"{'held':>8}{'by the pods':>13}")
    for way, it in {"Jobs": jobs, "worker": worker}.items():
        print(
            f"{way:<8}{len(it.steps):>7}{it.trial_seconds:>6.1f} s"
            f"{statistics.median(it.gaps):>10.2f} s"
            f"{min(it.gaps):>7.2f}-{max(it.gaps):<5.2f} s{it.training / it.by_the_pods:>10.1%}"
            f"{it.reported:>6.0f} s{it.by_the_pods:>11.0f} s"
        )
    gap = statistics.median(worker.gaps) / statistics.median(jobs.gaps)
    share, error = worker.training / worker.by_the_pods, max(abs(jobs.error), abs(worker.error))
    checks = {
        f"The gap is 1/{1 / gap:.1f} of that with Jobs (at most 1/16)": gap <= MOST_GAP,
        f"{share:.1%} of the time held is training (at least 90%)": share >= LEAST_TRAINING,
        f"The reported time is off by {error:.1%} (at most 5%)": error <= MOST_ERROR,
    }
    for claim, is_met in checks.items():
        print(f"{'met' if is_met else 'MISSED':<8}{claim}")
    return all(checks.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=16, help="with the worker")
    parser.add_argument("--job-trials", type=int, default=6)
    parser.add_argument("--seconds", type=float, default=20, help="of a trial")
    arguments = parser.parse_args()
    if min(arguments.trials, arguments.job_trials) < 4:
        parser.error("a median needs four trials or more")
    with running_system(local=True) as system, recording(system) as recorder:
        pretend_gpus(system, 1)
        (stamps := system.folder / "stamps").mkdir()
        stamps.chmod(0o777)
        code = {"metadata": {"name": "stamping"}, "data": {"stamping.py": LOSS}}
        system.apply({"apiVersion": "v1", "kind": "ConfigMap"} | code)

        def run(name: str, trials: int, epochs: int, **spec: object) -> Measured:
            found = measure(system, recorder, study(name, stamps, trials, epochs, **spec), stamps)
            print(f"{name}:", *(f"{gap:.2f}" for gap in found.gaps), file=sys.stderr, flush=True)
            return found

        # This one warms the node's caches, and tells how many epochs make a trial.
        pilot = run("pilot", 5, PILOT_EPOCHS, workers={})
        epochs = max(1, round(PILOT_EPOCHS * arguments.seconds / pilot.trial_seconds))
        jobs = run("jobs", arguments.job_trials, epochs)
        worker = run("worker", arguments.trials, epochs, workers={})
    return 0 if report(jobs, worker) else 1


if __name__ == "__main__":
    sys.exit(main())
