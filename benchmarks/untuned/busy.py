"""How much of the time that a budget holds eight GPUs they train, on a node with simulated GPUs.

As root, from the repository's root: python -m benchmarks.untuned.busy
"""

import argparse

from benchmarks.workloads import TUNING
from tests.builders import manifest
from tests.e2e import images
from tests.e2e.inspection import status_of
from tests.e2e.node import pretend_gpus
from tests.e2e.system import running_system

PARALLEL = 8
# It sleeps in place of training. Its score grows with every epoch, so no trial is stopped.
SCRIPT = """
size=0
[ -z "$4" ] || size=$(cat "$4")
for epoch in $(seq "$2"); do
  sleep "$1"
  size=$((size + 1))
  echo "size=$size"
  echo "$size" > "$3/model"
done
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", default="5", help="of an epoch")
    seconds, workload = parser.parse_args().seconds, TUNING["Fashion network"]
    command = ["env", *(f"{name}={{{name}}}" for name in workload.parameters)]
    command += ["sh", "-c", SCRIPT, "sh", seconds, "{epochs}", "{dir}", "{student}"]
    study = manifest(
        script={"image": images.SCRIPT, "command": command, "checkpoint": "model"},
        metric={"name": "size", "goal": "Maximize"},
        parameters=workload.parameters,
        budget={"epochs": workload.budget},
        trials={"parallel": PARALLEL},
        resources={
            "limits": {"nvidia.com/gpu": "1"},
            "requests": {"cpu": "10m", "memory": "64Mi"},
        },
    )
    with running_system(local=True) as system:
        pretend_gpus(system, PARALLEL)
        system.apply(study)
        system.kubectl("wait", "--for=condition=Finished", "bossstudy/study", "--timeout=40m")
        status = status_of(system, "bossstudy/study")
    held, training = (status["gpuTime"][name] for name in ("heldSeconds", "trainingSeconds"))
    print(status["phase"], status["trials"])
    print(f"{training} s of {held} s held were training: {training / held:.1%}")


if __name__ == "__main__":
    main()
