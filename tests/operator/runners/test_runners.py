"""One suite for both runners."""

from contextlib import suppress
from datetime import timedelta
from functools import partial

import psutil
import pytest
from kubernetes.config import kube_config

from boss_core.store import FolderStore
from boss_operator.kube_api import Api, connect
from boss_operator.reconcile.attempts import results
from boss_operator.runners import Observation
from boss_operator.runners.gpu_quota import NoQuota
from boss_operator.runners.jobs import runner as job_runners
from boss_operator.runners.jobs.job_builder import Owner
from boss_operator.runners.jobs.runner import JobRunner
from boss_operator.runners.local.processes import Command, ForkServers
from boss_operator.runners.local.runner import LocalRunner
from boss_operator.settings import Settings
from tests.builders import frozen_spec, manifest, started, suggest
from tests.testbed.kubelet import running_kubelet
from tests.testbed.processes import wait_until

SPEC = frozen_spec()
WORK = started(suggest(SPEC, []))
KEY = WORK.attempt.key


@pytest.fixture
def local_runner(tmp_path):
    runners, servers = [], ForkServers()

    def make(command, slots=None):
        worker = Command(["boss_trial.worker", *command])
        runners.append(LocalRunner(worker, tmp_path, slots or [{}], servers))
        return runners[-1]

    yield make
    for runner in runners:
        runner.stop_all()
    servers.close()


@pytest.fixture
def job_runner(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(kube_config, "KUBE_CONFIG_DEFAULT_LOCATION", str(cluster.kubeconfig))
    namespace = cluster.create_namespace()
    cluster.within(namespace).apply(manifest())
    uid = cluster.within(namespace).get("bossstudy/study")["metadata"]["uid"]

    def make(command):
        template = {"spec": {"containers": [{"name": "trainer", "command": command}]}}
        trainer = {"image": "trainer:1", "podTemplates": [template]}
        settings = Settings(namespaces=[], health_port=0, store={"uri": ""}, trainer=trainer)
        owner = Owner("BossStudy", "study", uid, str(tmp_path))
        return JobRunner(Api(connect(), namespace), owner, settings, FolderStore(tmp_path))

    with running_kubelet(cluster, namespace, {"trainer:1"}, tmp_path):
        yield make


@pytest.fixture(params=["local_runner", pytest.param("job_runner", marks=pytest.mark.server)])
def start(request):
    def start(script):
        runner = request.getfixturevalue(request.param)(["sh", "-c", script])
        runner.start(WORK, SPEC)
        return runner

    return start


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == "zombie"
    return True


def ending(runner):
    wait_until(lambda: runner.observe()[KEY].state == "Ended", "the attempt to end")
    return runner.observe()[KEY]


def test_an_attempt_runs_once_is_told_its_key_and_stays_listed_until_stopped(start, tmp_path):
    runner = start('echo "$BOSS_ATTEMPT" >> "$BOSS_STORE/runs"')
    runner.start(WORK, SPEC)
    assert ending(runner) == Observation("Ended")
    assert (tmp_path / "runs").read_text() == f"{KEY}\n"
    runner.stop(KEY)
    runner.stop(KEY)
    assert runner.observe() == {}


@pytest.mark.parametrize(
    ("code", "cause", "message"),
    [(3, "Unexplained", "Exit code 3. one\ntwo"), (78, "Configuration", "two")],
)
def test_a_failure_comes_with_its_cause_and_the_end_of_the_output(start, code, cause, message):
    fault = ending(start(f"echo one; echo two >&2; exit {code}")).fault
    assert (fault.cause, fault.message) == (cause, message)


def test_a_job_whose_key_leads_out_of_the_studys_folder_is_no_attempt(job_runner):
    runner = job_runner(["true"])
    runner.start(WORK.with_attempt(key="../../other-team/study/trial-0/1"), SPEC)
    runner.start(WORK, SPEC)
    assert [*runner.observe()] == [KEY]


def test_a_job_that_finds_no_node_makes_way_for_another_study(job_runner, monkeypatch):
    runner = job_runner(["true"])
    refused = {"spec": {"serviceAccountName": "missing"}}
    runner.start(
        WORK, frozen_spec(podTemplate=refused, resources={"limits": {"nvidia.com/gpu": 1}})
    )
    monkeypatch.setattr(NoQuota, "should_release", lambda *_: True)
    assert runner.observe()[KEY].state == "Waiting"
    monkeypatch.setattr(job_runners, "_TIME_TO_BE_SCHEDULED", timedelta())
    assert runner.observe()[KEY].fault.reason == "Preempted"


def test_stopping_an_attempt_ends_its_children_too(start, tmp_path):
    pid_file = tmp_path / "pid"
    runner = start(f"sleep 600 & echo $! > {pid_file}; wait")
    wait_until(lambda: runner.observe()[KEY].state == "Running", "the attempt to run")
    child = int(wait_until(lambda: pid_file.exists() and pid_file.read_text(), "its id"))
    runner.stop(KEY)
    wait_until(partial(has_ended, child), "the child to end")
    wait_until(lambda: not runner.observe(), "the attempt to be forgotten")


def test_an_attempt_that_is_stopped_gets_time_to_save_and_is_listed_until_then(start, tmp_path):
    saved, ready = tmp_path / "saved", tmp_path / "ready"
    runner = start(f"trap 'sleep 1; touch {saved}; exit 75' TERM; touch {ready}; sleep 600 & wait")
    wait_until(lambda: runner.observe()[KEY].state == "Running" and ready.exists(), "it to run")
    runner.stop(KEY)
    wait_until(lambda: not runner.observe(), "the attempt to be forgotten")
    assert saved.exists()


def test_local_attempts_share_a_slot_and_its_cores_unless_one_found_it_crowded(
    local_runner, tmp_path
):
    slots = [{"OMP_NUM_THREADS": "6"}]
    runner = local_runner(["sh", "-c", "echo $OMP_NUM_THREADS; sleep 600"], slots)
    crowded = WORK.with_attempt(neighbours=1, fault=results.crowded("Out of memory."))
    works = [WORK, started(started(WORK)), started(crowded)]
    try:
        for work in works:
            runner.start(work, frozen_spec(workers={"trialsPerGpu": 3}))
        seen = runner.observe().values()
        assert [(own.state, own.neighbours) for own in seen] == [("Running", 1)] * 2 + [
            ("Waiting", 0)
        ]
        assert wait_until((tmp_path / KEY / "trainer.log").read_text, "its output") == "2\n"
        assert len(runner.leases()) == 1
        for work in works[:2]:
            runner.stop(work.attempt.key)
        [last] = runner.observe().values()
        assert (last.state, last.neighbours) == ("Running", 0)
    finally:
        runner.stop_all()
    assert (len(slots), runner.leases()) == (1, {})


def test_local_attempts_beyond_the_free_slots_wait_for_one(local_runner):
    runner = local_runner(["sleep", "600"])
    second = started(WORK)
    runner.start(WORK, SPEC)
    runner.start(second, SPEC)
    assert [seen.state for seen in runner.observe().values()] == ["Running", "Waiting"]
    runner.stop(KEY)
    assert runner.observe() == {second.attempt.key: Observation("Running")}


@pytest.mark.parametrize("ending", ["exit", "kill -KILL $PPID; wait"])
def test_a_local_attempts_children_go_when_it_or_its_fork_server_ends(
    local_runner, tmp_path, ending
):
    leaves_the_group = "setsid" if ending == "exit" else ""
    code = f"{leaves_the_group} sleep 600 & echo $! > {tmp_path}/pid; sleep 0.1; {ending}"
    runner = local_runner(["sh", "-c", code])
    runner.start(WORK, SPEC)
    wait_until(lambda: runner.observe()[KEY].state == "Ended", "the attempt to end")
    wait_until(partial(has_ended, int((tmp_path / "pid").read_text())), "its child to end")


def test_the_log_and_the_fault_hold_no_secret_of_the_spec(local_runner, tmp_path):
    runner = local_runner(["sh", "-c", "printf 'open '; sleep 0.1; printf sesame; exit 3"])
    runner.start(WORK, frozen_spec(trainer={"command": ["train", "--password=open sesame"]}))
    assert ending(runner).fault.message == "Exit code 3. [redacted]"
    assert (tmp_path / KEY / "trainer.log").read_text() == "[redacted]"
