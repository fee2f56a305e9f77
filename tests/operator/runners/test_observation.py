from datetime import timedelta

import pytest

from boss_operator.runners.jobs.observation import (
    BLOCKED_DEADLINE,
    START_DEADLINE,
    lease_of,
    observe,
)
from tests.builders import NOON

JOB = {"metadata": {}}
RUNNING = {"running": {}}
CREATING = {"waiting": {"reason": "ContainerCreating"}}
FETCHED_DATA = {"terminated": {"exitCode": 0, "finishedAt": (NOON + START_DEADLINE).isoformat()}}
MOUNT_FAILED = [{"reason": "FailedMount", "message": 'secret "data" not found'}]


def exited(code, reason="Error"):
    return {"terminated": {"exitCode": code, "reason": reason}}


def pod(trainer=None, deleted=False, sidecar=None, init=None, condition=None, **status):
    states = {"sidecar": sidecar, "trainer": trainer}
    status["containerStatuses"] = [{"name": n, "state": s} for n, s in states.items() if s]
    status["initContainerStatuses"] = [{"name": "init", "state": init}] if init else []
    if condition:
        status["conditions"] = [dict(zip(("type", "status", "reason"), condition, strict=False))]
    return {
        "metadata": {"deletionTimestamp": NOON.isoformat()} if deleted else {},
        "spec": {"containers": [{"name": "trainer", "resources": {}}]},
        "status": status,
    }


def observed(job, pod, warnings=(), now=NOON):
    seen = observe(job, pod, lambda _: list(warnings), now)
    return " ".join([seen.state, *([seen.fault.cause, seen.fault.reason] if seen.fault else [])])


@pytest.mark.parametrize(
    ("pod", "expected"),
    [
        (pod(), "Waiting"),
        (pod(RUNNING), "Running"),
        (pod(exited(0), sidecar=RUNNING), "Ended"),
        (pod(RUNNING, sidecar=exited(1)), "Running"),
        (pod(exited(1)), "Ended Unexplained TrainerCrashed"),
        (pod(exited(75)), "Ended Infrastructure Interrupted"),
        (pod(exited(78)), "Ended Configuration Misconfigured"),
        (pod(exited(137, "OOMKilled")), "Ended Configuration OOMKilled"),
        (pod(exited(0, "OOMKilled")), "Ended Configuration OOMKilled"),
        (pod(exited(137, "ContainerStatusUnknown")), "Ended Infrastructure NodeLost"),
        (pod(exited(255, "Unknown")), "Ended Infrastructure NodeLost"),
        (pod(exited(137), deleted=True), "Ended Infrastructure PodDeleted"),
        (pod(RUNNING, deleted=True), "Stopping"),
        (pod(CREATING, deleted=True), "Ended Infrastructure PodDeleted"),
        (
            pod(exited(137), condition=("DisruptionTarget", "True", "PreemptionByScheduler")),
            "Ended Infrastructure PreemptionByScheduler",
        ),
        (pod(phase="Failed", reason="Evicted"), "Ended Infrastructure Evicted"),
        (pod(CREATING, init=exited(1), phase="Failed"), "Ended Unexplained TrainerCrashed"),
        (pod(condition=("PodScheduled", "False")), "Waiting Infrastructure Unschedulable"),
        (
            pod({"waiting": {"reason": "ImagePullBackOff"}}),
            "Waiting Configuration ImageUnavailable",
        ),
    ],
)
def test_the_state_of_a_pod(pod, expected):
    assert observed(JOB, pod) == expected


def test_a_job_without_a_pod_is_lost_only_if_it_had_one():
    assert observed(JOB, None) == "Waiting"
    assert observed(JOB, None, [{"reason": "FailedCreate"}]) == "Waiting Configuration PodRefused"
    assert observed(JOB | {"status": {"failed": 1}}, None) == "Ended Infrastructure PodDeleted"


def test_a_failed_mount_counts_until_the_pod_gets_past_it():
    assert observed(JOB, pod(CREATING), MOUNT_FAILED) == "Waiting Configuration PodCannotStart"
    pulling = pod(CREATING, condition=("PodReadyToStartContainers", "True"))
    assert observed(JOB, pulling, MOUNT_FAILED) == "Waiting"


def test_a_deleted_pod_on_a_lost_node_is_given_up_after_its_grace_period():
    later = NOON + timedelta(minutes=1)
    assert (
        observed(JOB, pod(RUNNING, deleted=True), now=later) == "Ended Infrastructure PodDeleted"
    )


def test_a_job_that_a_queue_suspends_is_waiting_or_preempted():
    suspended = JOB | {"spec": {"suspend": True}}
    assert observed(suspended, None) == "Waiting Infrastructure NotAdmitted"
    assert observed(suspended, pod(exited(75), deleted=True)) == "Ended Infrastructure Preempted"


@pytest.mark.parametrize(
    ("fields", "waited", "expected"),
    [
        ({"trainer": {"waiting": {"reason": "ErrImagePull"}}}, BLOCKED_DEADLINE, "Ended Config"),
        ({"trainer": CREATING}, BLOCKED_DEADLINE, "Waiting"),
        ({"trainer": CREATING}, START_DEADLINE, "Ended Infrastructure StartTimedOut"),
        ({"trainer": CREATING, "init": RUNNING}, START_DEADLINE, "Waiting"),
        ({"trainer": CREATING, "init": FETCHED_DATA}, START_DEADLINE, "Waiting"),
        ({"condition": ("PodScheduled", "False")}, START_DEADLINE, "Waiting"),
    ],
)
def test_a_pod_that_holds_a_gpu_and_does_not_start_is_given_up(fields, waited, expected):
    placed = pod(**fields, startTime=NOON.isoformat())
    assert observed(JOB, placed, now=NOON + waited * 1.1).startswith(expected)


AFTER_A_MINUTE = {"terminated": {"finishedAt": (NOON + timedelta(minutes=1)).isoformat()}}


@pytest.mark.parametrize(
    ("pod", "seconds"),
    [
        (pod(CREATING), 3600),
        (pod(AFTER_A_MINUTE), 60),
        (pod(AFTER_A_MINUTE, sidecar=RUNNING), 3600),
        (pod(phase="Failed"), 0),
        (pod(RUNNING, deleted=True), 0),
    ],
    ids=["pulling", "exited", "sidecar", "refused", "node lost"],
)
def test_a_pod_holds_its_gpus_from_when_it_has_a_node_until_its_last_container_exits(pod, seconds):
    now = NOON + timedelta(hours=1)
    assert lease_of(pod, now) is None
    pod["status"]["startTime"] = NOON.isoformat()
    pod["spec"]["containers"][0]["resources"] = {"limits": {"nvidia.com/gpu": "2"}}
    assert lease_of(pod, now).gpu_seconds(now) == 2 * seconds


def with_proxy(pod, state):
    """The pod with a native sidecar, which Istio puts before all other init containers."""
    pod["spec"]["initContainers"] = [{"name": "istio-proxy", "restartPolicy": "Always"}]
    pod["status"]["initContainerStatuses"].insert(0, {"name": "istio-proxy", "state": state})
    return pod


@pytest.mark.parametrize("proxy", [RUNNING, FETCHED_DATA], ids=["not ready", "restarting"])
def test_a_sidecar_does_not_put_off_the_start_deadline(proxy):
    placed = with_proxy(pod(CREATING, startTime=NOON.isoformat()), proxy)
    fault = observe(JOB, placed, lambda _: [], NOON + START_DEADLINE * 1.1).fault
    assert (fault.reason, "istio-proxy is not ready" in fault.message) == ("StartTimedOut", True)


def test_a_sidecars_exit_does_not_hide_why_an_init_container_failed():
    failed = with_proxy(pod(CREATING, init=exited(78), phase="Failed"), exited(143))
    assert observed(JOB, failed) == "Ended Configuration Misconfigured"


KILLED = {"terminated": {"exitCode": 137, "reason": "Error", "finishedAt": NOON.isoformat()}}
SHUTDOWN = ("DisruptionTarget", "True", "TerminationByKubelet")


@pytest.mark.parametrize(
    ("pod", "seconds", "expected"),
    [
        (pod(KILLED, phase="Running"), 300, "Stopping"),
        (pod(KILLED, phase="Running", sidecar=RUNNING), 5, "Stopping"),
        (pod(KILLED, phase="Running", sidecar=RUNNING), 60, "Ended Unexplained"),
        (pod(KILLED, phase="Running", deleted=True), 300, "Ended Infrastructure"),
        (pod(KILLED, phase="Failed", condition=SHUTDOWN), 0, "Ended Infrastructure"),
        (pod(KILLED, phase="Failed"), 0, "Ended Unexplained"),
    ],
)
def test_a_killed_trainer_has_not_crashed_until_its_node_has_had_its_say(pod, seconds, expected):
    assert observed(JOB, pod, now=NOON + timedelta(seconds=seconds)).startswith(expected)


@pytest.mark.parametrize(
    ("message", "blocks"),
    [
        ("Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ", True),
        ('Container trainer exceeded its local ephemeral storage limit "1Gi". ', True),
        ('Usage of EmptyDir volume "tmp" exceeds the limit "1Gi". ', True),
        ("The node was low on resource: ephemeral-storage. ", False),
    ],
)
def test_a_pod_that_passes_its_own_disk_limit_blocks_the_study(message, blocks):
    evicted = pod(exited(137), phase="Failed", reason="Evicted", message=message)
    expected = "Configuration DiskLimitExceeded" if blocks else "Infrastructure Evicted"
    assert observed(JOB, evicted) == f"Ended {expected}"


def terminated_with(message):
    return {"terminated": {"exitCode": 255, "reason": "Error", "message": message}}


NO_PLATFORM = {"reason": "ErrImagePull", "message": "no match for platform in manifest: not found"}


@pytest.mark.parametrize(
    ("pod", "is_wrong"),
    [
        (pod(terminated_with("exec /usr/local/bin/python: exec format error\n")), True),
        (
            pod(
                CREATING,
                init=terminated_with("exec /bin/python: exec format error\n"),
                phase="Failed",
            ),
            True,
        ),
        (pod({"waiting": NO_PLATFORM}), True),
        (pod(terminated_with("Epoch 3\nexec ./plot: exec format error\n")), False),
    ],
)
def test_an_image_for_another_architecture_blocks_the_study(pod, is_wrong):
    assert observed(JOB, pod).endswith("Configuration WrongArchitecture") == is_wrong


@pytest.mark.parametrize(("seconds", "reason"), [(59, "Interrupted"), (60, "DeadlineExceeded")])
def test_an_exit_after_the_deadline_is_told_before_the_kubelet_gives_its_reason(seconds, reason):
    ending = {"exitCode": 75, "finishedAt": (NOON + timedelta(seconds=seconds)).isoformat()}
    stopped = pod({"terminated": ending}, startTime=NOON.isoformat())
    stopped["spec"]["activeDeadlineSeconds"] = 60
    assert observed(JOB, stopped) == f"Ended Infrastructure {reason}"
