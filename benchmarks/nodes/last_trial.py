"""A budget on two simulated GPUs, whose last trial should take both.

That trial is then trained again on one pod, and the study's bill is checked against a separate
watch of its pods. Exits with 1 if the trial did not spread, or if its score or the bill is off.
As root, from the repository's root: python -m benchmarks.nodes.last_trial --data images.npz
"""

import math
import sys

from benchmarks.gpu_idle import MOST_ERROR, seconds_by_the_pods
from benchmarks.nodes.pods import parser_for, study, system_with, wall_seconds
from boss_operator.runners.jobs.group import is_group
from boss_operator.runners.jobs.pod.resources import gpus_of_job
from tests.e2e.audit import nothing_is_left
from tests.e2e.inspection import ledger_rows, status_of
from tests.e2e.recorder import recording
from tests.e2e.replay import replay

NAME = "budget"


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--epochs", type=int, default=40, help="the budget")
    options = parser.parse_args()
    with system_with(options.data) as system, recording(system) as recorder:
        system.apply(
            study(NAME, options, budget={"epochs": options.epochs}, trials={"parallel": 2})
        )
        system.kubectl("wait", "--for=condition=Finished", f"bossstudy/{NAME}", "--timeout=3h")
        left = nothing_is_left(system, NAME)
        status = status_of(system, f"bossstudy/{NAME}")
        works = [row["work"] for row in ledger_rows(system, status)]
        last = max(works, key=lambda work: work["assignment"]["training"]["epochs"])
        watched = seconds_by_the_pods(recorder, NAME)
        single = next(j for j in recorder.versions("jobs") if gpus_of_job(j) and not is_group(j))
        [alone] = replay(system, status["uri"], [last["attempts"][-1]["key"]], single)

    nodes, spread = [attempt.get("nodes", 1) for attempt in last["attempts"]], last["outcome"]
    seconds, billed = sum(map(wall_seconds, last["attempts"])), status["gpuTime"]["heldSeconds"]
    noise = 2 * math.hypot(spread["scoreError"], alone["scoreError"])
    print(f"{len(works)} trials, the last of {last['assignment']['training']['epochs']} epochs.")
    checks = {
        f"Its attempts had {nodes} nodes": nodes == [2],
        f"It took {seconds:.0f} s, and {alone['seconds']:.0f} s on a pod that was ready": (
            seconds < alone["seconds"]
        ),
        f"It scored {spread['score']:.3f}, and {alone['score']:.3f} there (noise: {noise:.3f})": (
            abs(spread["score"] - alone["score"]) <= noise
        ),
        f"The bill is {billed:.0f} GPU seconds, and the watch gives {watched:.0f}": (
            abs(billed / watched - 1) <= MOST_ERROR
        ),
        f"Afterwards {left.claim}": left.holds,
    }
    for claim, is_met in checks.items():
        print(f"{'met' if is_met else 'MISSED':<8}{claim}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
