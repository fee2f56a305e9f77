"""The faults of a chaos run. Each returns once it is over, and raises if it could not be done."""

import contextlib
import json
import re
import time

from boss_operator.runners.jobs.job_builder import (
    ATTEMPT_ANNOTATION,
    STUDY_LABEL,
    WORKER_ANNOTATION,
)
from tests.e2e.inspection import (
    children,
    operator_container,
    operator_is_watching,
    pods_of,
)
from tests.testbed.installation import RELEASE
from tests.testbed.processes import wait_until

PATIENCE = 300


def poll(condition, what, timeout=PATIENCE):
    """Slower than `wait_until`, as each kubectl takes processor time from the trainers."""
    return wait_until(lambda: condition() or time.sleep(0.6), what, timeout)


def running_trainers(system, studies):
    return [
        pod
        for pod in children(system, "pods", *studies)
        if "deletionTimestamp" not in pod["metadata"]
        if any("running" in c["state"] for c in pod["status"].get("containerStatuses", []))
    ]


def attempt_of(thing):
    """The study, and the attempt's key or the worker's name, of a Job or a pod."""
    labels, annotations = thing["metadata"]["labels"], thing["metadata"]["annotations"]
    return labels[STUDY_LABEL], annotations.get(WORKER_ANNOTATION) or annotations[
        ATTEMPT_ANNOTATION
    ]


def outputs_in(pod, log):
    """Each attempt that the pod has started, with its part of the log."""
    if WORKER_ANNOTATION not in pod["metadata"]["annotations"]:
        return [(attempt_of(pod)[1], log)]
    _, *parts = re.split(r"Starting (\S+/\S+)\n", log)
    return list(zip(parts[::2], parts[1::2], strict=True))


# A trainer may finish before one of these three reaches it. Only the ledger can tell.


def evict(system, pod):
    name = pod["metadata"]["name"]
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    path = f"/api/v1/namespaces/{system.namespace}/pods/{name}/eviction"
    return _unless_gone(
        system, "create", f"--raw={path}", "--filename=-", input=json.dumps(eviction)
    )


def delete_job(system, pod):
    [job] = pod["metadata"]["ownerReferences"]
    _unless_gone(system, "delete", f"job/{job['name']}", "--wait=false")


def delete_pod(system, pod):
    return _unless_gone(system, "delete", f"pod/{pod['metadata']['name']}", "--wait=false")


def kill_worker(system, pod):
    """Kill a worker with SIGKILL, at any point between its writes."""
    system.kill_container(pod["status"]["containerStatuses"][0]["containerID"])


def kill_trainer(system, pod):
    return system.kill_trainer(pod["metadata"]["name"])


def shut_down(system, pod):
    """Evict a pod with no time to save anything, as a node does that is switched off."""
    was_there = evict(system, pod)
    kill_trainer(system, pod)
    return was_there


def _unless_gone(system, *command, **options):
    """Run the command, and return whether its object was still there."""
    result = system.kubectl(*command, check=False, **options)
    if result.returncode and "(NotFound)" not in result.stderr:
        raise RuntimeError(result.stderr)
    return not result.returncode


def kill_operator(system):
    def running():
        container = operator_container(system)
        return "running" in container["state"] and container

    def killed():
        container = running()
        ending = container and container["lastState"].get("terminated", {})
        return ending and (ending["containerID"], ending["exitCode"]) == (victim, 137)

    victim = poll(running, "the operator")["containerID"]
    system.kill_container(victim)
    poll(killed, "the operator to come back from SIGKILL")


@contextlib.contextmanager
def server_down(system, component):
    """The pod of `postgres` or `store` is gone meanwhile."""

    def ready():
        states = (pod["status"].get("containerStatuses", []) for pod in pods_of(system, component))
        return any(container["ready"] for containers in states for container in containers)

    scale = ["scale", f"statefulset/{RELEASE}-{component}"]
    system.kubectl(*scale, "--replicas=0")
    try:
        poll(lambda: not pods_of(system, component), f"{component} to stop")
        yield
    finally:
        system.kubectl(*scale, "--replicas=1")
        poll(ready, f"{component} to start")


def await_operator(system):
    """Wait for the operator to recover by itself, before the next kill restarts it."""

    def well():
        return operator_container(system)["ready"] and operator_is_watching(system)

    poll(well, "the operator to be ready and watching")
