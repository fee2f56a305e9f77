"""Groups of pods that do not fit, on a node with two simulated GPUs and no gpuLimits.

First two studies each get one of the two GPUs that they need, and both should finish all the same.
Then a study needs three, and should be blocked. Exits with 1 otherwise. This mostly waits.
As root, from the repository's root: python -m benchmarks.nodes.deadlock
"""

import json
import sys
import time

from boss_operator.runners.jobs.group import rank_of
from tests.e2e import group_chaos
from tests.e2e.audit import Finding, nothing_is_left
from tests.e2e.faults import poll
from tests.e2e.inspection import children, ledger_rows, status_of
from tests.e2e.local import LocalCluster
from tests.e2e.system import running_system

RIVALS = "left", "right"
PATIENCE = 1800
_UNGATED = json.dumps({"spec": {"schedulingGates": None}})


def study(name: str, nodes: int, **spec: object) -> dict:
    manifest = group_chaos.study(name, "shell", total=1, nodes=nodes)
    manifest["spec"] |= {"resources": {"limits": {"nvidia.com/gpu": 1}}, **spec}
    return manifest


def phase_of(system: LocalCluster, name: str) -> str | None:
    return status_of(system, f"bossstudy/{name}").get("phase")


def faults_of(system: LocalCluster, name: str) -> list[str]:
    [row] = ledger_rows(system, status_of(system, f"bossstudy/{name}"))
    return [each["fault"]["reason"] for each in row["work"]["attempts"] if "fault" in each]


def block_each_other(system: LocalCluster) -> list[Finding]:
    """Hold the rivals' pods at scheduling gates, so that the first of each can go first."""

    def open_gates() -> None:
        for pod in sorted(children(system, "pods", *RIVALS), key=rank_of):
            if pod["spec"].get("schedulingGates"):
                name = f"pod/{pod['metadata']['name']}"
                system.kubectl("patch", name, "--type=merge", f"--patch={_UNGATED}")

    def have_finished() -> bool:
        time.sleep(5)
        open_gates()
        return all(phase_of(system, name) == "Succeeded" for name in RIVALS)

    gated = {"spec": {"schedulingGates": [{"name": "example.com/benchmark"}]}}
    system.apply(*(study(name, 2, podTemplate=gated) for name in RIVALS))
    poll(lambda: len(children(system, "pods", *RIVALS)) == 4, "the pods")
    since = time.monotonic()
    poll(have_finished, "both studies to finish", PATIENCE)
    faults = {name: faults_of(system, name) for name in RIVALS}
    return [
        Finding(
            "of two groups that blocked each other, one gave way, and both finished",
            sorted(faults.values()) == [[], ["GroupIncomplete"]],
            f"after {time.monotonic() - since:.0f} s: {faults}",
        ),
        nothing_is_left(system, *RIVALS),
    ]


def never_fit(system: LocalCluster) -> list[Finding]:
    name, since = "too-wide", time.monotonic()
    system.apply(study(name, 3))
    poll(lambda: time.sleep(5) or phase_of(system, name) == "Blocked", "the block", PATIENCE)
    seconds, status = time.monotonic() - since, status_of(system, f"bossstudy/{name}")
    [blocked] = (each for each in status["conditions"] if each["type"] == "Blocked")
    return [
        Finding(
            "a group that can never fit blocked its study",
            blocked["reason"] == "GroupIncomplete",
            f"after {seconds:.0f} s and {status['gpuTime']['heldSeconds']:.0f} GPU seconds: "
            + blocked["message"],
        ),
        nothing_is_left(system, name),
    ]


def main() -> int:
    with running_system(local=True) as system:
        findings = block_each_other(system) + never_fit(system)
    for claim, holds, evidence in findings:
        print(f"{'ok' if holds else 'FAILED':<8}{claim} {evidence}")
    return 0 if all(finding.holds for finding in findings) else 1


if __name__ == "__main__":
    sys.exit(main())
