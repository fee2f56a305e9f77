"""Two CPU processes stand in for two GPUs."""

import json
import os
import signal
import subprocess
import sys
from functools import partial
from unittest import mock

import psutil
import safetensors.torch
import torch

from boss_core.contract import EXIT_INTERRUPTED, EXIT_MISCONFIGURED, EXIT_PEER_LOST
from boss_core.store import FolderStore
from boss_trainer.runtime import torchrun
from boss_trial.group import LOOPBACK, Group, local_variables
from tests.testbed.processes import wait_until

# No batch norm and no augmentation, so that the ranks must arrive where one process does.
MODULE = """
import os, pathlib, time
import psutil
from torch import nn
from boss_trainer.training.state import State

def copy_off_the_gpu(*args, to_bytes=State.to_bytes):
    # Under NCCL, that never ends once another rank has left.
    time.sleep(0.5)
    follower = psutil.Process(int(pathlib.Path(__file__).with_name("rank-1").read_text()))
    assert follower.status() != psutil.STATUS_ZOMBIE
    return to_bytes(*args)

def network():
    if rank := os.getenv("RANK"):
        pathlib.Path(__file__).with_name(f"rank-{rank}").write_text(str(os.getpid()))
        State.to_bytes = copy_off_the_gpu
    return nn.Sequential(nn.Flatten(), nn.Linear(64, 16), nn.Linear(16, 10))

def loss():
    def slow(*args):
        time.sleep(float(os.getenv("PAUSE", 0)))
        return nn.functional.cross_entropy(*args)
    return slow
"""
LEADER_WAITS = """
import os, signal
if os.environ["RANK"] == "0":
    signal.pause()
"""
# As gloo's threads do now and then, it aborts a Python that is being finalized.
ABORTS_AT_THE_END = """
import atexit, os, sys
class Aborts:
    def __del__(self, abort=os.abort):
        abort()
sys.aborts = Aborts()
atexit.register(print, "cleaned up", end=".")
"""
FIELDS = {
    "model": {"factory": "plain:network"},
    "training": {
        "epochs": 6,
        "microBatchSize": 20,
        "precision": "Float32",
        "loss": {"factory": "plain:loss"},
    },
    "parameters": {"batchSize": 63},
    "backbone": {"freezeBackbone": 0.5},
}


def environment(store, key, folder, **more):
    own = {"BOSS_STORE": store.uri, "BOSS_ATTEMPT": key, "BOSS_RANKS": "2"}
    return dict(os.environ) | own | {"PYTHONPATH": str(folder), "CUDA_VISIBLE_DEVICES": ""} | more


def family(process):
    return [process, *process.children()]


def launch_here(env):
    """Launch two ranks from this process, which has imported torch already."""
    signals = signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT
    handlers = {number: signal.getsignal(number) for number in signals}
    try:
        with mock.patch.dict(os.environ, env):
            return torchrun.launch(2, Group(), "")
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def test_two_nodes_that_are_interrupted_and_resume_on_one_end_where_one_process_does(
    attempt, prepared_digits, tmp_path, monkeypatch, capfd
):
    (tmp_path / "plain.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    alone = attempt(**FIELDS, **prepared_digits)
    store = alone.store
    for key in ("first", "second"):
        store.write(f"{key}/assignment.json", alone.read("assignment.json"))

    # With no patience, torchrun would kill the leader in the middle of its snapshot.
    env = environment(store, "first", tmp_path, PAUSE="0.02", TORCH_ELASTIC_SHUTDOWN_TIMEOUT="0")
    command = [sys.executable, "-m", "boss_trainer"]
    env |= local_variables(2) | {"BOSS_RANKS": "1"}
    node = partial(subprocess.Popen, command, stderr=subprocess.PIPE, text=True)
    with (
        node(env=env | {"PET_NODE_RANK": "0"}) as first,
        node(env=env | {"PET_NODE_RANK": "1"}) as other,
    ):
        next(line for line in first.stderr if line.startswith("Epoch 1:"))
        tree = [p for top in (first, other) for p in family(psutil.Process(top.pid))]
        sockets = [each for process in tree for each in process.net_connections("tcp")]
        listening = {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
        other.send_signal(signal.SIGTERM)
        assert (first.wait(), other.wait()) == (EXIT_PEER_LOST, EXIT_INTERRUPTED)
    assert listening == {LOOPBACK}
    ranks = [int(file.read_text()) for file in tmp_path.glob("rank-*")]
    assert len(ranks) == 2
    wait_until(lambda: not any(map(psutil.pid_exists, ranks)), "the ranks to end")

    env = environment(store, "second", tmp_path, BOSS_SNAPSHOT="first/snapshot.safetensors")
    assert launch_here(env) == (0, "")
    assert capfd.readouterr().err.count("Resuming after epoch") == 1
    result = json.loads(store.read("second/result.json", limit=2**20))
    assert result["device"] == "2 x cpu"
    assert "scaling" not in result  # a loss of the user's own may depend on the whole batch
    weights = safetensors.torch.load_file(store.path_of("second/model.safetensors"))
    torch.testing.assert_close(weights, alone.weights, atol=1e-4, rtol=1e-4)
    losses = [epoch["loss"] for epoch in result["epochs"]]
    torch.testing.assert_close(losses, [e.loss for e in alone.result.epochs], atol=1e-4, rtol=1e-4)


def test_a_node_has_a_rank_for_each_gpu_that_it_was_given_and_not_for_all_it_finds(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 8)
    monkeypatch.setenv("BOSS_GPUS", "2")
    assert torchrun.ranks_wanted() == 2


def test_a_rank_cleans_up_and_keeps_its_exit_code_whatever_its_threads_do(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(ABORTS_AT_THE_END)
    store = FolderStore(tmp_path / "store")
    store.write("first/assignment.json", b"{}")
    as_a_rank = {"TORCHELASTIC_RUN_ID": "run", "RANK": "1", "PYTHONUNBUFFERED": ""}
    rank = subprocess.run(
        [sys.executable, "-m", "boss_trainer"],
        env=environment(store, "first", tmp_path, **as_a_rank),
        stdout=subprocess.PIPE,
        text=True,
    )
    assert (rank.returncode, rank.stdout) == (EXIT_MISCONFIGURED, "cleaned up.")


def test_the_rank_that_fails_decides_the_exit_code_and_the_message(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LEADER_WAITS)
    store = FolderStore(tmp_path / "store")
    store.write("first/assignment.json", b"{}")
    code, message = launch_here(environment(store, "first", tmp_path))
    assert code == EXIT_MISCONFIGURED
    assert "dataset: is required" in message
