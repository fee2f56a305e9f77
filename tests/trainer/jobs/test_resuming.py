"""An interrupted trial goes on from its last epoch, and ends as if nothing had happened."""

import json
import os
import signal
import subprocess
import sys
from itertools import takewhile

import pytest

from boss_core.contract import EXIT_INTERRUPTED
from boss_core.store import StoreError
from boss_trainer.training import loop
from boss_trainer.training.loop import Loop
from boss_trial.snapshots import Snapshots
from tests.testbed.processes import wait_until

AUGMENTATION = {"cropPadding": 1, "flip": True, "cutout": 2, "policy": {"name": "autoaugment"}}
TRAINING = {"epochs": 4, "schedule": {"interval": "Step"}, "augmentation": AUGMENTATION}


class SavingOnce(Snapshots):
    """Saves the state after one epoch, but only when training has long moved on."""

    def __init__(self, epoch):
        super().__init__(period=3600)
        self._offers_left = epoch

    def offer(self, save):
        self._offers_left -= 1
        if self._offers_left == 0:
            super().offer(save)


def unbroken_and_resumed(attempt, after, **fields):
    snapshots = SavingOnce(after)
    unbroken = attempt(snapshots=snapshots, **fields)
    snapshots.flush()
    return unbroken, lambda **changes: attempt(
        resumes=f"{unbroken.key}/snapshot.safetensors", **fields | changes
    )


@pytest.fixture
def epochs_trained(monkeypatch):
    calls, train_epoch = [], Loop.train_epoch
    monkeypatch.setattr(Loop, "train_epoch", lambda *args: calls.append(1) or train_epoch(*args))
    return calls


FEW_DIGITS = {"name": "digits", "trainSamples": 70, "validation": 20}
SEMI_SUPERVISED_WITH_A_REGRESSOR = {
    "task": "SemiSupervised",
    "dataset": FEW_DIGITS | {"labeledSamples": 30},
    "distillation_loss": {"name": "fitnets"},
}


@pytest.mark.parametrize(
    ("model", "select", "optimizer", "after", "more"),
    [
        ("convnet", "Best", "adamw", 1, {}),
        ("shake-26-2x1d", "Last", "sgd", 2, {}),
        ("convnet", "Last", "sgd", 4, {}),
        ("convnet", "Last", "sgd", 2, SEMI_SUPERVISED_WITH_A_REGRESSOR),
    ],
)
def test_a_resumed_trial_ends_with_the_same_weights(
    attempt, epochs_trained, model, select, optimizer, after, more
):
    training = TRAINING | {"selectEpoch": select, "optimizer": {"name": optimizer}}
    network = {"model": {"name": model}, "dataset": FEW_DIGITS}
    fields = network | {"training": training} | more
    parent = attempt(training={"epochs": 1}, **network).checkpoint
    unbroken, resume = unbroken_and_resumed(
        attempt, after, parameters={"alpha": 0.5}, student=parent, teacher=parent, **fields
    )
    epochs_trained.clear()
    resumed = resume()
    assert len(epochs_trained) == 4 - after
    untimed = {"seconds": 0, "timings": None}
    assert resumed.result.replace(**untimed) == unbroken.result.replace(**untimed)


def test_a_best_epoch_from_before_the_interruption_is_kept(attempt, monkeypatch):
    rates = [0.05, 2.0, 2.0]
    monkeypatch.setattr(loop, "learning_rates", lambda _, __, epoch, steps: [rates[epoch]] * steps)
    unbroken, resume = unbroken_and_resumed(
        attempt, 2, metric={"name": "loss"}, training={"epochs": 3}
    )
    assert unbroken.result.score == unbroken.result.epochs[0].score
    assert resume().result.weights == unbroken.result.weights


@pytest.mark.gpu
@pytest.mark.parametrize("resumed_on", ["cuda", "cpu"])
def test_a_snapshot_from_a_gpu_resumes_anywhere(attempt, resumed_on):
    unbroken, resume = unbroken_and_resumed(attempt, 2, device="cuda", training=TRAINING)
    resumed = resume(device=resumed_on).result
    assert resumed.epochs[:2] == unbroken.result.epochs[:2]
    assert resumed.epochs[-1].loss == pytest.approx(unbroken.result.epochs[-1].loss, rel=0.2)


@pytest.mark.parametrize("damage", ["missing", "cut short", "flipped bit", "of another trial"])
def test_a_snapshot_that_is_of_no_use_costs_only_time(attempt, epochs_trained, damage):
    unbroken, resume = unbroken_and_resumed(attempt, 1, dataset=FEW_DIGITS)
    key, whole = f"{unbroken.key}/snapshot.safetensors", unbroken.read("snapshot.safetensors")
    if damage == "missing":
        unbroken.store.delete(key)
    elif damage == "cut short":
        unbroken.store.write(key, whole[:-1])
    elif damage == "flipped bit":
        middle = len(whole) // 2
        unbroken.store.write(
            key, whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
        )
    epochs_trained.clear()
    resumed = resume(trial=1) if damage == "of another trial" else resume()
    assert (len(epochs_trained), resumed.result.weights) == (2, unbroken.result.weights)


def test_snapshots_are_saved_in_turn_each_once_and_an_outage_stops_nothing():
    saves = []

    def save():
        saves.append(1)
        if len(saves) == 1:
            raise StoreError("down")

    with Snapshots(period=0.01) as snapshots:
        snapshots.offer(save)
        wait_until(lambda: len(saves) == 2, "a second try")
        snapshots.flush()
    assert len(saves) == 2


def test_sigterm_saves_a_snapshot_from_which_another_attempt_ends_the_same(
    attempt, prepared_digits, epochs_trained
):
    fields = prepared_digits | {"training": {"epochs": 20, "augmentation": {"cropPadding": 1}}}
    unbroken = attempt(**fields)
    store = unbroken.store
    store.write("first/assignment.json", unbroken.read("assignment.json"))
    env = os.environ | {"BOSS_STORE": store.uri, "BOSS_ATTEMPT": "first"}
    env |= {"PYTHONPROFILEIMPORTTIME": "1", "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-m", "boss_trainer"]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as first:
        log = [*takewhile(lambda line: not line.startswith("Epoch 2:"), first.stderr)]
        first.send_signal(signal.SIGTERM)
        log += first.stderr
        assert first.wait() == EXIT_INTERRUPTED
    imported = {line.strip().rpartition(" ")[2] for line in log}
    slow = {"torch", "torch._dynamo", "torchvision", "monai", "PIL", "scipy", "sklearn"}
    assert imported & slow == {"torch"}
    kept = json.loads(store.read("first/partial.json", limit=2**20))
    assert kept["score"] == max(e.score for e in unbroken.result.epochs[: len(kept["epochs"])])
    assert kept["weights"] == store.digest("first/model.safetensors", limit=2**30)

    epochs_trained.clear()
    resumed = attempt(resumes="first/snapshot.safetensors", **fields)
    assert len(epochs_trained) <= 18
    assert resumed.result.weights == unbroken.result.weights
