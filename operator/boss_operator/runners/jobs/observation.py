"""Reads the state of an attempt off its Job and pod.

The trainer's container decides. The Job's conditions come seconds later, and never if a sidecar
lives on.
"""

import json
import re
import signal
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from boss_core.api import reasons
from boss_operator.kube_api import Object
from boss_operator.ledger.records import Fault, Lease
from boss_operator.runners import PAST_DEADLINE, PREEMPTED, Observation, fault_of_exit
from boss_operator.runners.jobs.group import is_group
from boss_operator.runners.jobs.job_builder import DEVICES_ANNOTATION
from boss_operator.runners.jobs.pod.resources import (
    advice_on_disk,
    advice_on_memory,
    gpus_of_pod,
    is_sidecar,
)
from boss_operator.runners.jobs.pod.template import CONTAINER, trainer_of
from boss_trial.errors import ARCHITECTURE_ADVICE

Warnings = Callable[[Object], list[Object]]  # the warning Events of an object

BLOCKED_DEADLINE = timedelta(minutes=10)
START_DEADLINE = timedelta(minutes=45)
NOT_ADMITTED = Fault.infrastructure(
    reasons.NOT_ADMITTED, "A Job is suspended, and waits to be admitted."
)
POD_GONE = Fault.infrastructure("PodDeleted", "Its pod is gone.")
_REPORTING_DELAY = timedelta(seconds=10)
_SIDECARS_TO_STOP = timedelta(seconds=30)
_KILLED = 128 + signal.SIGKILL
# The kubelet's words for a pod's own limits. A node that is short of disk has others.
_OVER_ITS_DISK = re.compile(r"ephemeral (local )?storage (limit|usage exceeds)|EmptyDir volume")
# The runtime's one line, and not the end of what a program that did start has printed.
_CANNOT_EXECUTE = re.compile(r".*\bexec\b.*exec format error.*", re.IGNORECASE)

_IMAGE_ADVICE = "Check the image that the study or the chart names, and the pull secrets."
_SECRET_ADVICE = "Create what is missing in the study's namespace, or fix spec.podTemplate."
_ADVICE = {
    "ErrImagePull": ("ImageUnavailable", _IMAGE_ADVICE),
    "ErrImageNeverPull": ("ImageUnavailable", _IMAGE_ADVICE),
    "ImagePullBackOff": ("ImageUnavailable", _IMAGE_ADVICE),
    "InvalidImageName": ("ImageUnavailable", _IMAGE_ADVICE),
    "CreateContainerConfigError": ("PodCannotStart", _SECRET_ADVICE),
    "CreateContainerError": ("PodCannotStart", "Check the image and spec.podTemplate."),
    "FailedMount": ("PodCannotStart", _SECRET_ADVICE),
    "FailedPrepareDynamicResources": ("PodCannotStart", "Check the claim and its driver."),
    "FailedCreate": (
        reasons.POD_REFUSED,
        "Raise the quota, or edit spec.resources or spec.podTemplate.",
    ),
}


def observe(job: Object, pod: Object | None, warnings: Warnings, now: datetime) -> Observation:
    if pod is None:
        return _observe_job(job, warnings)

    status = pod.get("status", {})
    inits, mains = status.get("initContainerStatuses", []), status.get("containerStatuses", [])
    trainer: Object = next((c["state"] for c in mains if c["name"] == CONTAINER), {})
    run: Object = trainer.get("running") or trainer.get("terminated") or {}
    seen = partial(
        Observation,
        started_at=_time(run.get("startedAt")),
        ended_at=_time(run.get("finishedAt")),
        node=pod.get("spec", {}).get("nodeName"),
        held_since=_scheduled_at(pod),
    )
    sidecars = {c["name"] for c in pod["spec"].get("initContainers", []) if is_sidecar(c)}
    # A sidecar runs all the time and exits with any code, so it says nothing of the start.
    steps = [c for c in inits if c["name"] not in sidecars]
    if _is_past_its_deadline(pod, _time(run.get("finishedAt"))):
        return seen("Ended", PAST_DEADLINE, ended_at=_time(run.get("finishedAt")) or now)
    if disruption := _disruption(pod):
        saving = "running" in trainer and lingers(pod, now)
        if job.get("spec", {}).get("suspend"):
            disruption = PREEMPTED
        return seen("Stopping") if saving else seen("Ended", disruption)
    if "terminated" in trainer:
        if _awaits_its_cause(trainer["terminated"], status, now):
            return seen("Stopping")
        return seen("Ended", _fault_of(trainer["terminated"], pod))
    if status.get("phase") == "Failed":
        endings = (c["state"]["terminated"] for c in steps if "terminated" in c["state"])
        fault = next(filter(None, (_fault_of(ending, pod) for ending in endings)), None)
        return seen("Ended", fault or Fault.unexplained("TrainerCrashed", "The pod failed."))
    if "running" in trainer:
        return seen("Running")
    if unscheduled := _condition(pod, "PodScheduled", "False"):
        return seen(
            "Waiting", Fault.infrastructure("Unschedulable", unscheduled.get("message", ""))
        )

    waits = [c["state"]["waiting"] for c in inits + mains if "waiting" in c["state"]]
    # Events outlive their cause, so a failed mount counts only until the sandbox exists.
    mounted = _condition(pod, "PodReadyToStartContainers", "True")
    blocker = _blocker(waits if mounted else warnings(pod) + waits)
    # It holds a GPU meanwhile. An init container that runs may be fetching data, however slowly.
    placed = _condition(pod, "PodScheduled", "True") or {}
    times = [status.get("startTime"), placed.get("lastTransitionTime")]
    times += [c["state"].get("terminated", {}).get("finishedAt") for c in steps]
    waited = now - max(filter(None, map(_time, times)), default=now)
    if blocker and waited > BLOCKED_DEADLINE:
        return seen("Ended", blocker)
    if waited > START_DEADLINE and not any("running" in c["state"] for c in steps):
        late = [c["name"] for c in inits if c["name"] in sidecars and not c.get("started")]
        message = "Its pod did not start" + (f", as {late[0]} is not ready." if late else ".")
        return seen("Ended", Fault.infrastructure("StartTimedOut", message))
    return seen("Waiting", blocker)


def lingers(pod: Object, now: datetime) -> bool:
    """Whether the pod may still hold its GPU. A lost node never reports its end, so time it."""
    killed_by = _time(pod["metadata"].get("deletionTimestamp"))  # the end of its grace period
    over = pod.get("status", {}).get("phase") in ("Succeeded", "Failed")
    return not over and (killed_by is None or now < killed_by + _REPORTING_DELAY)


def has_lost_its_node(pod: Object) -> bool:
    """Whether the node's controller, and not its kubelet, has last called the pod unready."""
    return bool(_condition(pod, "Ready", "False") and _condition(pod, "ContainersReady", "True"))


def lease_of(pod: Object, now: datetime) -> Lease | None:
    """Return the GPUs that a pod holds, from when it is scheduled until it ends."""
    since, status = _scheduled_at(pod), pod.get("status", {})
    if not since or DEVICES_ANNOTATION in pod["metadata"].get("annotations", {}):
        return None
    containers = status.get("initContainerStatuses", []) + status.get("containerStatuses", [])
    ends = [_time(c["state"].get("terminated", {}).get("finishedAt")) for c in containers]
    until = None
    if (ends and all(ends)) or status.get("phase") in ("Succeeded", "Failed"):
        until = max(filter(None, ends), default=since)
    elif not lingers(pod, now):
        until = _time(pod["metadata"]["deletionTimestamp"])
    return Lease(gpus=gpus_of_pod(pod) or 1, since=since, until=until)


def _scheduled_at(pod: Object) -> datetime | None:
    placed = _condition(pod, "PodScheduled", "True") or {}
    return _time(placed.get("lastTransitionTime") or pod.get("status", {}).get("startTime"))


def _observe_job(job: Object, warnings: Warnings) -> Observation:
    counts = job.get("status", {})
    if counts.get("failed") or counts.get("succeeded") or job["metadata"].get("deletionTimestamp"):
        return Observation("Ended", POD_GONE)
    if job.get("spec", {}).get("suspend"):
        return Observation("Waiting", NOT_ADMITTED)
    return Observation("Waiting", _blocker(warnings(job)))


def _time(text: str | None) -> datetime | None:
    """Parse a timestamp. A container that never started reports 1 January 1970."""
    return datetime.fromisoformat(text) if text and not text.startswith("1970") else None


def _is_past_its_deadline(pod: Object, exited_at: datetime | None) -> bool:
    """Whether the deadline ended the pod. The kubelet may report the exit before the reason."""
    status, seconds = pod.get("status", {}), pod.get("spec", {}).get("activeDeadlineSeconds")
    if seconds and exited_at and (since := _time(status.get("startTime"))):
        return exited_at >= since + timedelta(seconds=seconds)
    return bool(status.get("reason") == reasons.DEADLINE_EXCEEDED)


def _disruption(pod: Object) -> Fault | None:
    status = pod.get("status", {})
    if status.get("reason") == "Evicted" and _OVER_ITS_DISK.search(status.get("message", "")):
        return Fault.configuration("DiskLimitExceeded", advice_on_disk(status["message"]))
    if target := _condition(pod, "DisruptionTarget", "True"):
        return Fault.infrastructure(target.get("reason", "Disrupted"), target.get("message", ""))
    if status.get("phase") == "Failed" and status.get("reason"):  # evicted or refused by the node
        return Fault.infrastructure(status["reason"], status.get("message", ""))
    if pod["metadata"].get("deletionTimestamp"):
        return Fault.infrastructure("PodDeleted", "Its pod was deleted.")
    return None


def _awaits_its_cause(terminated: Object, status: Object, now: datetime) -> bool:
    """Whether the trainer was killed, and the kubelet has yet to say if that was its own doing.

    It reports a shutdown or an eviction only with the pod's last phase. That never comes if a
    sidecar lives on, or if the node is gone first, and then the pod is deleted in the end.
    """
    was_killed = terminated["exitCode"] == _KILLED and terminated.get("reason") == "Error"
    if not was_killed or status.get("phase") != "Running":
        return False
    is_alone = not any("running" in c["state"] for c in status["containerStatuses"])
    return is_alone or now < (_time(terminated.get("finishedAt")) or now) + _SIDECARS_TO_STOP


def _fault_of(terminated: Object, pod: Object) -> Fault | None:
    if terminated.get("reason") == "OOMKilled":
        resources = trainer_of(pod)["resources"]
        devices = json.loads(pod["metadata"].get("annotations", {}).get(DEVICES_ANNOTATION, "{}"))
        return Fault.configuration("OOMKilled", advice_on_memory(resources, devices))
    if terminated.get("reason") in ("ContainerStatusUnknown", "Unknown"):
        return Fault.infrastructure("NodeLost", terminated.get("message", ""))
    output = terminated.get("message", "").strip()
    if terminated["exitCode"] and _CANNOT_EXECUTE.fullmatch(output):
        return _wrong_architecture(output)
    return fault_of_exit(terminated["exitCode"], output, has_peers=is_group(pod))


def _wrong_architecture(output: str) -> Fault:
    return Fault.configuration("WrongArchitecture", f"{ARCHITECTURE_ADVICE} {output}")


def _blocker(reports: list[Object]) -> Fault | None:
    for report in reversed(reports):
        if "no match for platform" in report.get("message", ""):
            return _wrong_architecture(report["message"])
        if known := _ADVICE.get(report.get("reason", "")):
            reason, advice = known
            return Fault.configuration(reason, f"{advice} {report.get('message', '')}")
    return None


def _condition(pod: Object, kind: str, status: str) -> Object | None:
    conditions: list[Object] = pod.get("status", {}).get("conditions", [])
    return next((c for c in conditions if (c["type"], c["status"]) == (kind, status)), None)
