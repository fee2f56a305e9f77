"""Attempts on several nodes: what their pods' states amount to, and their objects in a cluster."""

import re
from datetime import timedelta

import pytest

from boss_core.store import FolderStore
from boss_operator.kube.gpus.quota import GpuQuotas
from boss_operator.kube.queue import Entry
from boss_operator.runners import Observation, StartRefusedError
from boss_operator.runners.jobs.group import GROUP_LABEL, network_of
from boss_operator.runners.jobs.group_observation import observe_group
from boss_operator.runners.jobs.group_throttle import PAUSE, GroupThrottle
from boss_operator.runners.jobs.job_builder import Owner, build_jobs
from boss_operator.runners.jobs.pod.template import trainer_of
from boss_operator.runners.jobs.runner import JobRunner
from boss_operator.settings import GpuLimits
from tests.builders import NOON, frozen_spec, started, suggest
from tests.operator.runners.test_clusters import SETTINGS, namespace, resource  # noqa: F401
from tests.testbed.network_policies import admits
from tests.testbed.processes import wait_until

AT_NOON = NOON.isoformat()
SOON, LATER = NOON + timedelta(seconds=5), NOON + timedelta(minutes=3)
GLOO = "Connection closed by peer [10.244.0.7]:4711"


def pod(state, *conditions, deleted=False):
    placed = {"type": "PodScheduled", "status": "True", "lastTransitionTime": AT_NOON}
    others = [dict(zip(("type", "status", "reason"), c, strict=False)) for c in conditions]
    return {
        "metadata": {
            "labels": {GROUP_LABEL: "a"},
            "deletionTimestamp": deleted and LATER.isoformat(),
        },
        "spec": {"nodeName": "node", "containers": [{"name": "trainer", "resources": {}}]},
        "status": {
            "conditions": [placed, *others],
            "containerStatuses": [{"name": "trainer", "state": state}],
        },
    }


def running(*conditions, **fields):
    return pod({"running": {"startedAt": AT_NOON}}, *conditions, **fields)


def exited(code, message="", *conditions, reason="Error"):
    ending = {"exitCode": code, "reason": reason, "message": message}
    return pod({"terminated": ending | {"startedAt": AT_NOON, "finishedAt": AT_NOON}}, *conditions)


EVICTED = exited(75, "", ("DisruptionTarget", "True", "Evicted"))
PULLING = pod({"waiting": {"reason": "ContainerCreating"}})
SILENT = running(("Ready", "False"), ("ContainersReady", "True"))
UNPLACED = {
    "metadata": {},
    "spec": {},
    "status": {"conditions": [{"type": "PodScheduled", "status": "False"}]},
}


def observed(pods, now=SOON, name="job", **status):
    job = {"metadata": {"name": name}, "spec": {"completions": 2}, "status": status}
    return observe_group(job, {r: p for r, p in enumerate(pods) if p}, lambda _: [], now)


def verdict(seen):
    return f"{seen.state} {seen.fault.reason}" if seen.fault else seen.state


@pytest.mark.parametrize(
    ("pods", "soon", "later"),
    [
        ([running(), running()], "Running", None),
        ([running(), PULLING], "Waiting", None),
        ([running(), exited(0)], "Running", None),
        ([exited(0), running()], "Ended", None),
        ([running(), UNPLACED], "Waiting Unschedulable", "Stopping GroupIncomplete"),
        ([None, running()], "Waiting", "Ended GroupIncomplete"),
        ([UNPLACED, UNPLACED], "Waiting Unschedulable", None),
        ([running(), EVICTED], "Stopping Evicted", None),
        ([exited(1), EVICTED], "Ended Evicted", None),
        ([running(deleted=True), exited(1)], "Stopping", None),
        ([exited(1), exited(137, reason="OOMKilled")], "Ended OOMKilled", None),
        ([exited(69), exited(1)], "Ended TrainerCrashed", None),
        ([exited(69), running()], "Stopping", "Ended PeerLost"),
        ([exited(1), exited(75)], "Ended Interrupted", None),
        ([exited(1), running()], "Stopping", "Ended TrainerCrashed"),
        ([exited(1), SILENT], "Stopping", "Ended NodeLost"),
        ([exited(1), PULLING], "Stopping", "Ended GroupIncomplete"),
    ],
)
def test_the_first_cause_decides_how_a_group_ends(pods, soon, later):
    assert [verdict(observed(pods, now)) for now in (SOON, LATER)] == [soon, later or soon]


def test_the_message_is_that_of_the_pod_that_failed_first():
    fault = observed([exited(1, GLOO), exited(1, "KeyError: 7")]).fault
    assert fault.message == "Pod 1: Exit code 1. KeyError: 7"


def test_a_pod_that_is_gone_ends_the_group_unless_it_had_finished():
    assert verdict(observed([exited(1), None], failedIndexes="0-1")) == "Ended PodDeleted"
    assert verdict(observed([running(), None], completedIndexes="1")) == "Running"


def test_of_two_groups_that_hold_each_others_nodes_one_gives_up_first():
    def gives_up_after(name):
        times = (NOON + timedelta(seconds=seconds) for seconds in range(0, 181, 10))
        return next(t for t in times if observed([UNPLACED, running()], t, name).state == "Ended")

    assert gives_up_after("first") != gives_up_after("second")


def test_a_pod_without_a_node_is_not_charged():
    assert observed([running(), UNPLACED], SOON).held_since == NOON + (SOON - NOON) / 2


def test_after_a_group_has_not_fitted_the_next_ones_wait_for_room_and_start_one_by_one():
    throttle, whole = GroupThrottle(), {"a": Observation("Running", node="node")}

    def admitted(groups, now):
        throttle.note(groups, now)
        return sum(throttle.acquire(now) is None for _ in range(3))

    gave_up = {"b": observed([running(), UNPLACED], LATER)}
    assert admitted({}, NOON) == 3
    assert admitted(whole | gave_up, NOON) == 0
    assert admitted(whole, NOON + PAUSE) == 1
    assert admitted(whole | gave_up, NOON + PAUSE) == 0
    assert admitted({}, NOON + PAUSE) == 1


def group_of(spec, nodes):
    return started(suggest(spec, [])).with_attempt(nodes=nodes)


def test_any_name_of_a_study_gives_valid_names_and_a_network_for_that_group_alone():
    spec = frozen_spec(trials={"nodes": 64})
    ours, theirs = (
        build_jobs(group_of(spec, 64), spec, Owner("BossStudy", "7." * 31, "u", uri), SETTINGS)[0]
        for uri in ("s3://a", "s3://b")
    )
    policy, service = network_of(
        ours | {"metadata": ours["metadata"] | {"uid": "u"}}, with_policy=True
    )
    assert re.fullmatch("[a-z0-9-]{1,63}", f"{ours['metadata']['name']}-63")
    assert re.fullmatch("[a-z][a-z0-9-]{1,62}", service["metadata"]["name"])
    member, stranger = (job["spec"]["template"] for job in (ours, theirs))
    for thing in (policy, member, stranger):
        thing["metadata"]["namespace"] = "team"
    assert [admits([policy], client, member, 4711) for client in (member, stranger)] == [
        True,
        False,
    ]
    port, other = (
        next(v["value"] for v in trainer_of(pod)["env"] if v["name"] == "MASTER_PORT")
        for pod in (member, stranger)
    )
    assert port == str(service["spec"]["ports"][0]["port"]) != other  # even with hostNetwork


def runner_in(space, folder, gpu_limit):
    limits = {"namespaces": [space.cluster.namespace], "gpu_limits": GpuLimits(total=gpu_limit)}
    quotas = GpuQuotas(SETTINGS.replace(**limits), lambda _: None)
    quota = quotas.of(Entry("BossStudy", space.cluster.namespace, "study"), space.api)
    return JobRunner(space.api, space.owner, SETTINGS, FolderStore(folder), quota)


def test_a_group_counts_as_a_whole_and_leaves_nothing(namespace, tmp_path):  # noqa: F811
    def names():
        found = namespace.cluster.get("jobs,pods,services,networkpolicies")["items"]
        return sorted(thing["kind"] for thing in found)

    spec = frozen_spec(trials={"nodes": 2})
    work = group_of(spec, 2)
    with pytest.raises(StartRefusedError, match="asks for 2 GPUs, and this namespace may use 1"):
        runner_in(namespace, tmp_path, 1).start(group_of(spec, None), spec)
    runner_in(namespace, tmp_path, 3).start(work, spec)

    runner = runner_in(namespace, tmp_path, 3)  # the first died before it made the Service
    with pytest.raises(StartRefusedError, match="at its limit of 3"):
        runner.start(work.with_attempt(key="trial-1/1"), spec)
    assert verdict(runner.observe()[work.attempt.key]) == "Waiting"
    wait_until(lambda: names() == ["Job", "NetworkPolicy", "Pod", "Pod", "Service"], "the pods")

    namespace.cluster.kubectl("delete", "pod", "-lbatch.kubernetes.io/job-completion-index=1")
    wait_until(
        lambda: verdict(runner.observe()[work.attempt.key]) == "Ended PodDeleted", "its end"
    )
    runner.stop(work.attempt.key)
    wait_until(lambda: not names(), "the garbage collector")


def test_idle_workers_make_way_for_a_group(namespace, tmp_path):  # noqa: F811
    def jobs_after_a_pass(work):
        runner.start(work, spec)
        runner.scale(spec, work.attempt.revision, [work], expects_more=True)
        runner.observe()
        return [job["spec"]["parallelism"] for job in namespace.api.list_jobs("")]

    spec, runner = frozen_spec(workers={}), runner_in(namespace, tmp_path, None)
    assert jobs_after_a_pass(group_of(spec, None)) == [1]
    runner.stop(group_of(spec, None).attempt.key)
    assert jobs_after_a_pass(group_of(spec, 4)) == [4]


def test_a_group_that_is_refused_its_service_blocks_the_study(namespace, tmp_path):  # noqa: F811
    namespace.cluster.apply(resource("v1", "ResourceQuota", "none", hard={"services": 0}))
    spec, runner = frozen_spec(trials={"nodes": 2}), runner_in(namespace, tmp_path, None)
    runner.start(group_of(spec, 2), spec)
    [seen] = runner.observe().values()
    assert (verdict(seen), seen.fault.cause) == ("Ended NetworkRefused", "Configuration")
