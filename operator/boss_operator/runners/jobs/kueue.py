"""Reads why Kueue keeps a Job suspended. It writes that only on the Job's Workload."""

from boss_operator.kube_api import Api, Object
from boss_operator.ledger.records import Fault
from boss_operator.runners.jobs.observation import NOT_ADMITTED

_JOB_LABEL = "kueue.x-k8s.io/job-uid"
_NEVER_ADMITTED = {"ExceedsMaxQuota", "Inadmissible", "Misconfigured", "NoMatchingFlavor"}
_ADVICE = "Kueue cannot admit its Job. Fix the queue, or edit spec.resources or spec.jobMetadata."


def why_suspended(api: Api, job: Object) -> Fault:
    workloads = api.list_workloads(f"{_JOB_LABEL}={job['metadata']['uid']}")
    return next(filter(None, map(fault_of, workloads)), NOT_ADMITTED)


def fault_of(workload: Object) -> Fault | None:
    """Return what Kueue reports, as a configuration fault if waiting will not help."""
    status = workload.get("status", {})
    for condition in status.get("conditions", []):
        if (condition["type"], condition["status"]) == ("QuotaReserved", "False"):
            message = condition["message"]
            if condition["reason"] in _NEVER_ADMITTED or _can_never_fit(message):
                return Fault.configuration(NOT_ADMITTED.reason, f"{_ADVICE} Kueue says: {message}")
            return _waiting(message)
    for check in status.get("admissionChecks", []):
        if check["state"] != "Ready":
            return _waiting(f"the check {check['name']} is {check['state']}. {check['message']}")
    return None


def _can_never_fit(message: str) -> bool:
    """Whether no flavor is large enough. Before 0.19, Kueue gives that the reason Pending."""
    is_too_large = "> maximum capacity" in message and "unused quota" not in message
    return is_too_large or "unavailable in ClusterQueue" in message


def _waiting(why: str) -> Fault:
    return Fault.infrastructure(NOT_ADMITTED.reason, f"A Job waits for Kueue: {why}".strip())
