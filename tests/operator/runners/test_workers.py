"""Studies, mostly of shell scripts, run by real workers. Only Kubernetes is left out."""

import itertools
import json
from datetime import UTC, datetime
from functools import partial

import numpy as np
import psutil
import pytest

from boss_core.api.status import TrialCounts
from boss_core.contract.workers import ORDERS_KEY, REPORTS_FOLDER
from boss_core.store import StoreError
from boss_operator.ledger.records import Fault
from boss_operator.runners import Observation, fault_of_exit
from boss_operator.runners.workers.mailbox import SILENCE_SECONDS, Mailbox
from boss_operator.runners.workers.pool import WorkerPool
from boss_operator.runners.workers.worker import WorkerJob
from tests.operator.rig import Rig
from tests.operator.runners.worker_processes import Pod
from tests.stand_in_trainer import COMMAND
from tests.testbed.processes import wait_until

SCORE = "echo $2 > $1/model; echo accuracy=0.5"
NO_GPU = Observation("Waiting", Fault.infrastructure("Unschedulable", "No GPU is free."))


class Cluster:
    revision = "processes"
    is_contended = False

    def __init__(self, rig, folder, gpus, envs, command):
        self.pods, self.all_pods = {}, []
        self._store, self._folder, self._gpus = rig.store, folder, gpus
        self._monotonic = lambda: rig.seconds
        self._envs, self._command = itertools.chain(envs, itertools.repeat({})), command
        self.restart_the_operator()

    def restart_the_operator(self):
        self.pool = WorkerPool(
            Mailbox(self._store, self._monotonic), self._create, self._delete, self
        )
        self.start, self.stop, self.scale = self.pool.start, self.pool.stop, self.pool.scale

    def observe(self):
        for pod in self.pods.values():
            if not pod.process and sum(p.is_running for p in self.all_pods) < self._gpus:
                pod.start(self._store.uri, self._folder, next(self._envs), self._command)
        self.pods = {n: pod for n, pod in self.pods.items() if pod.revision or pod.is_running}
        jobs = {n: WorkerJob(self._seen(p), p.revision, True, 1) for n, p in self.pods.items()}
        return self.pool.observe(jobs)

    def should_release(self, _gpus, _held_for):
        return self.is_contended

    def leases(self):
        return {}

    @property
    def started(self):
        return [pod for pod in self.all_pods if pod.process]

    def _seen(self, pod):
        if not pod.process:
            return NO_GPU
        if pod.is_running:
            return Observation("Running" if pod.revision else "Stopping", node="node")
        pod.kill()
        code = pod.process.returncode
        return Observation("Ended", fault_of_exit(code if code >= 0 else 128 - code, ""))

    def _create(self, work, _spec):
        pod = Pod(f"worker-{len(self.all_pods)}", work.attempt.revision)
        self.pods[pod.name] = pod
        self.all_pods.append(pod)

    def _delete(self, name):
        self.pods[name].revision = None
        if self.pods[name].is_running:
            self.pods[name].process.terminate()


class Study(Rig):
    most_running = 0

    @property
    def now(self):
        return datetime.now(UTC)

    def until(self, condition, what="it"):
        def holds():
            self.most_running = max(self.most_running, self.reconcile().trials.running)
            self.seconds -= 0.95  # the passes are much closer than the rig's second
            return condition()

        return wait_until(holds, what, timeout=60)

    def to_the_end(self):
        self.until(lambda: self.status.finished, "the end")
        return self

    @property
    def faults(self):
        works = self.reconciler.ledger.trials
        return [[a.fault.reason for a in work.attempts if a.fault] for work in works]


@pytest.fixture
def study(storage, tmp_path):
    made = []

    def make(code=SCORE, total=3, parallel=1, gpus=1, envs=(), command=(), **spec):
        if not (command or "dataset" in spec):
            words = ["sh", "-c", f"cd {tmp_path}; {code}", "sh", "{dir}", "{trial}", "{rate}"]
            spec["script"] = {"command": words, "checkpoint": "model"}
            spec["parameters"] = {"rate": {"min": 0, "max": 1}}
        spec = {"workers": {}, "training": {"epochs": 1}, "sampler": {"name": "random"}} | spec
        trials = {"total": total, "parallel": parallel} | spec.pop("trials", {})
        rig = Study(storage, tmp_path, trials=trials, **spec)
        rig.runner = Cluster(rig, tmp_path, gpus, envs, command)
        made.append(rig)
        return rig

    yield make
    for pod in (pod for rig in made for pod in rig.runner.all_pods):
        pod.kill()


def succeeded(count):
    return TrialCounts(succeeded=count, failed=0, pruned=0, running=0, queued=0)


def test_one_worker_runs_every_trial_and_has_the_next_before_the_last_has_ended(study):
    rig = study(f"sleep 0.4; {SCORE}", total=4, distillation={"enabled": False}).to_the_end()
    assert (rig.status.trials, rig.most_running) == (succeeded(4), 1)
    assert (len(rig.runner.all_pods), rig.faults) == (1, [[]] * 4)
    *_, before, last = (work.attempt for work in rig.reconciler.ledger.trials)
    assert last.started_at < before.ended_at
    assert b"accuracy=0.5" in rig.store.read(f"{last.key}/trainer.log", limit=10_000)
    rig.until(lambda: not rig.runner.pods, "the worker to go")
    assert not rig.store.within(REPORTS_FOLDER).keys()


def test_the_worker_that_has_the_only_gpu_gets_the_trials_of_those_that_wait(study):
    rig = study(total=4, parallel=4, gpus=1, trials={"warmup": 4}).to_the_end()
    assert (rig.status.trials, rig.faults) == (succeeded(4), [[]] * 4)
    assert len(rig.runner.all_pods) == 4
    assert {w.attempt.node for w in rig.reconciler.ledger.trials} == {"node"}


def test_a_trainer_of_ones_own_runs_in_a_worker_for_a_search(study):
    rig = study(command=COMMAND, kind="AugSearch", runs=1, sampler={"name": "tpe"})
    rig.spec["trials"] = {"perRun": 2, "parallel": 1}
    assert rig.to_the_end().status.trials == succeeded(2)
    assert len(rig.runner.all_pods) == 1


def test_the_built_in_trainer_fetches_the_data_once_for_all_the_trials_of_a_worker(
    study, tmp_path
):
    images = np.random.default_rng(0).integers(256, size=(80, 8, 8, 3), dtype=np.uint8)
    np.savez(tmp_path / "set.npz", train_images=images, train_labels=np.arange(80) % 2)
    rig = study(
        dataset={"uri": str(tmp_path / "set.npz"), "validation": 0.2},
        parameters={"learningRate": {"min": 0.001, "max": 0.002}, "batchSize": {"value": 16}},
        envs=[{"WORKER_MODULE": "boss_trainer.worker"}],
    )
    rig.until(lambda: rig.status.trials.succeeded)
    shards = [key for key in rig.store.keys() if key.endswith(".bin")]  # noqa: SIM118
    assert shards
    for key in shards:
        rig.store.delete(key)
    assert (rig.to_the_end().status.trials, rig.faults) == (succeeded(3), [[]] * 3)
    assert rig.rows[-1].teacher is not None
    assert rig.store.digest(rig.reconciler.ledger.export.weights_key, limit=2**20)


def test_a_trial_that_runs_out_of_memory_beside_others_runs_again_with_fewer(study):
    code = f"""
        touch on-$2; trap "rm on-$2" EXIT; sleep 0.6
        if [ $2 = 0 ] && [ $(ls on-* | wc -l) -gt 1 -o ! -e once ]; then
            touch once; echo CUDA out of memory; exit 1
        fi; {SCORE}"""
    rig = study(code, total=2, parallel=2, workers={"trialsPerGpu": 2}, trials={"warmup": 2})
    rig.to_the_end()
    assert (rig.status.trials, rig.faults) == (succeeded(2), [["Crowded"], []])
    first, second = rig.reconciler.ledger.trials[0].attempts
    assert (first.neighbours, second.neighbours) == (1, None)
    assert first.share < 0.75
    assert rig.most_running == 2


def test_what_a_trial_leaves_behind_is_gone_before_the_next(study, tmp_path):
    code = f"""
        test ! -e "$(cat litter)" || exit 9; mktemp > litter
        if [ ! -e pid ]; then setsid sleep 600 & echo $! > pid; kill -KILL $PPID; sleep 600; fi
        {SCORE}"""
    rig = study(code, total=2).to_the_end()
    assert (rig.status.trials, rig.faults) == (succeeded(2), [["TrainerCrashed"], []])
    assert len(rig.runner.all_pods) == 1
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"


def test_a_trial_that_hangs_is_stopped_and_the_worker_goes_on(study):
    code = f"test $2 != 0 || sleep 600; {SCORE}"
    rig = study(code, total=2, trials={"timeoutSeconds": 3000})
    rig.until(lambda: rig.status.trials.running)
    rig.spec["trials"]["timeoutSeconds"] = 1
    rig.until(lambda: rig.status.trials.pruned)
    rig.spec["trials"]["timeoutSeconds"] = 3000
    assert [row.state for row in rig.to_the_end().rows] == ["Pruned", "Succeeded"]
    assert len(rig.runner.all_pods) == 1


def test_no_trial_is_lost_doubled_or_charged_wherever_a_worker_is_killed(study, tmp_path):
    lives = [{"KILLED_AFTER": str(writes)} for writes in range(1, 11)]
    rig = study(f"echo $2 >> runs; {SCORE}", total=8, envs=lives, distillation={"enabled": False})
    rig.to_the_end()
    assert rig.status.trials == succeeded(8)
    assert [pod.process.returncode for pod in rig.runner.started[:10]] == [-9] * 10
    assert {reason for trial in rig.faults for reason in trial} == {"WorkerEnded"}
    runs = (tmp_path / "runs").read_text().split()
    for work in rig.reconciler.ledger.trials:
        assert 1 <= runs.count(str(work.trial)) <= len(work.attempts)
        assert rig.store.read(work.weights_key, limit=9) == b"%d\n" % work.trial


def test_a_new_operator_finds_the_orders_of_the_last(study):
    rig = study(total=3, parallel=2)

    def restart():
        rig.restart()
        rig.runner.restart_the_operator()
        return rig.status.finished

    rig.until(restart)
    rig.reconcile()
    assert (rig.status.trials, rig.faults) == (succeeded(3), [[]] * 3)


def test_with_no_operator_a_worker_uploads_its_trial_and_releases_its_gpu(study):
    rig = study(f"sleep 0.5; {SCORE}", total=2, envs=[{"BOSS_IDLE_SECONDS": "1"}])
    rig.until(lambda: rig.status.trials.running)
    assert rig.runner.started[0].process.wait(30) == 0
    assert (rig.to_the_end().status.trials, rig.faults) == (succeeded(2), [[], []])


def test_a_second_pod_of_a_workers_job_runs_nothing(study, tmp_path):
    rig = study("echo ran >> runs; sleep 600")
    rig.until((tmp_path / "runs").exists)
    (tmp_path / "again").mkdir()
    (second := Pod("worker-0", None)).start(rig.store.uri, tmp_path / "again", {}, [])
    assert second.process.wait(30) == 0
    assert (tmp_path / "runs").read_text() == "ran\n"


def test_suspending_releases_the_gpu_and_the_trial_goes_on_from_its_snapshot(study, tmp_path):
    code = f"if [ ! -e $1/state ]; then touch $1/state ready; sleep 600; fi; {SCORE}"
    rig = study(code, total=1)
    rig.until(lambda: (tmp_path / "ready").exists() and rig.status.trials.running)
    rig.spec["suspend"] = True
    rig.until(lambda: rig.status.phase == "Suspended" and not rig.runner.pods)
    rig.spec["suspend"] = False
    assert (rig.to_the_end().status.trials, rig.faults) == (succeeded(1), [["Suspended"]])


def test_a_blocked_study_releases_its_gpu(study):
    rig = study(command=["no-such-trainer"], trainer={"command": ["no-such-trainer"]})
    rig.until(lambda: rig.status.phase == "Blocked" and not rig.runner.pods)
    assert "Cannot run no-such-trainer" in rig.status.condition("Blocked").message


def test_a_worker_that_cannot_start_blocks_the_study_and_uses_up_no_trial(study):
    rig = study(envs=[{"BOSS_IDLE_SECONDS": "soon"}])
    rig.until(lambda: rig.status.phase == "Blocked")
    assert (rig.phase_reason[1], rig.status.trials.failed) == ("WorkerCannotStart", 0)


def test_a_silent_worker_is_replaced_but_not_for_an_outage_of_the_store(study, monkeypatch):
    rig = study("sleep 600")
    rig.until(lambda: rig.status.trials.running)
    worker = rig.runner.pods["worker-0"]

    def down(_prefix):
        raise StoreError("down")

    with monkeypatch.context() as patch:
        patch.setattr(rig.store, "within", down)
        assert rig.wait(2 * SILENCE_SECONDS).condition("Blocked").reason == "StoreUnavailable"
    rig.wait(SILENCE_SECONDS - 10)
    assert worker.revision
    rig.wait(20)
    assert not worker.revision


def test_files_that_a_trial_has_damaged_lose_nothing(study):
    rig = study(total=2)
    rig.store.write(ORDERS_KEY, b"\xff")
    rig.store.write(f"{REPORTS_FOLDER}/nobody.json", json.dumps({"runs": 1}).encode())
    assert rig.to_the_end().status.trials == succeeded(2)


def test_a_worker_that_is_drained_ends_its_trial_first(study, tmp_path):
    rig = study(f"until [ -e go ]; do sleep 0.05; done; {SCORE}", total=2)
    rig.until(lambda: rig.status.trials.running)
    rig.runner.is_contended = True
    (tmp_path / "go").touch()
    rig.until(lambda: "worker-0" not in rig.runner.pods)
    assert rig.status.trials.succeeded == 1
    rig.runner.is_contended = False
    assert (rig.to_the_end().status.trials, rig.faults) == (succeeded(2), [[], []])


def test_with_no_operator_a_worker_ends_a_trial_that_hangs_at_its_deadline(study):
    rig = study("sleep 600", envs=[{"BOSS_IDLE_SECONDS": "1"}])
    rig.runner.start = partial(rig.runner.pool.start, deadline_seconds=1)
    rig.until(lambda: rig.status.trials.running)
    assert rig.runner.started[0].process.wait(30) == 0
    rig.reconcile()
    assert rig.faults == [["DeadlineExceeded"]]
