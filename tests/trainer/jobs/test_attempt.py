import dataclasses
import json
import time

import numpy as np
import pytest
import torch

from boss_core.documents import digest_of
from boss_core.programs.recipe.dataset import Dataset
from boss_core.programs.registry import read_assignment
from boss_core.store import FolderStore, StoreError, StoreRefusedError
from boss_trainer.data import open_data
from boss_trainer.data.prepare.labeled import prepare
from boss_trainer.feeds import images as image_feeds
from boss_trainer.jobs.components import Components
from boss_trainer.models import build_model
from boss_trainer.tasks.classification.task import Classification
from boss_trainer.training import calibration, loop
from boss_trainer.training.loop import Loop
from boss_trial.errors import MisconfiguredError
from boss_trial.heartbeat import Heartbeat
from boss_trial.workspace import Workspace
from tests.testbed.processes import wait_until


def test_the_result_echoes_the_assignment_and_comes_after_the_weights(attempt, monkeypatch):
    written, write = [], FolderStore.write
    monkeypatch.setattr(FolderStore, "write", lambda *a: (written.append(a[1]), write(*a)))
    finished = attempt()
    assert finished.result.assignment == digest_of(finished.read("assignment.json"))
    assert finished.result.weights == digest_of(finished.read("model.safetensors"))
    assert written[-2:] == ["attempt-0/model.safetensors", "attempt-0/result.json"]


@pytest.mark.parametrize(
    ("metric", "training", "chosen"),
    [
        ("accuracy", {"selectEpoch": "Best"}, 1),
        ("accuracy", {"fineTuning": True}, 3),
        ("loss", {"selectEpoch": "Best"}, 2),
        ("accuracy", {"selectEpoch": "Last"}, 4),
    ],
)
def test_the_score_and_the_weights_are_those_of_one_epoch(
    attempt, monkeypatch, metric, training, chosen
):
    scores, heads = [0.5, 0.9, 0.2, 0.9, 0.6], []

    def score(_, model, batches):
        heads.append(model.head.weight.detach().clone())
        return scores[len(heads) - 1]

    monkeypatch.setattr(Components, "score", score)
    finished = attempt(metric={"name": metric}, training={"epochs": 5} | training)
    assert finished.result.score == scores[chosen]
    assert torch.equal(finished.weights["head.weight"], heads[chosen])


def test_a_trial_that_diverges_stops_and_leaves_no_weights(attempt):
    finished = attempt({"learningRate": 1e30}, training={"epochs": 1000})
    assert (finished.result.outcome, finished.result.score) == ("Diverged", None)
    assert not any(key.endswith(".safetensors") for key in finished.store.keys())  # noqa: SIM118


def test_running_out_of_gpu_memory_is_a_result_and_not_a_crash(attempt, monkeypatch):
    def exhaust(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(Loop, "train_epoch", exhaust)
    result = attempt().result
    assert (result.outcome, result.gpu_bytes_of_others) == ("OutOfMemory", None)


def test_a_gpu_that_others_have_filled_is_reported_as_that(attempt, monkeypatch):
    def exhaust(*_):
        raise RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED")

    monkeypatch.setattr(Loop, "train_epoch", exhaust)
    monkeypatch.setattr("boss_trial.gpu_memory._by_the_device", lambda _: 2**33)
    result = attempt().result
    assert (result.outcome, result.gpu_bytes_of_others) == ("OutOfMemory", 2**33)


def test_a_parent_that_was_tampered_with_is_not_trained_from(attempt):
    parent = attempt()
    parent.store.write(parent.checkpoint.key, attempt(seed=1).read("model.safetensors"))
    with pytest.raises(MisconfiguredError, match="has changed"):
        attempt(student=parent.checkpoint)


def test_finished_work_outlasts_a_short_outage_of_the_store(attempt, monkeypatch):
    outages, write = ["down"] * 3, FolderStore.write

    def unreliable(store, key, data):
        if key.endswith(".safetensors") and outages:
            raise StoreError(outages.pop())
        write(store, key, data)

    monkeypatch.setattr(FolderStore, "write", unreliable)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    assert (attempt().result.outcome, outages) == ("Succeeded", [])


def test_keys_that_may_not_write_are_found_out_before_training(attempt, monkeypatch):
    def refuse(*_):
        raise StoreRefusedError

    write = FolderStore.write
    monkeypatch.setattr(
        FolderStore, "write", lambda *a: (write if "assign" in a[1] else refuse)(*a)
    )
    monkeypatch.setattr(Loop, "train_epoch", lambda *_: pytest.fail("it trained"))
    with pytest.raises(StoreRefusedError):
        attempt()


def test_an_assignment_from_a_newer_operator_is_refused_rather_than_half_obeyed(attempt):
    finished = attempt()
    assignment = json.loads(finished.read("assignment.json"))
    assignment["dataset"]["labelNoise"] = 0.4
    finished.store.write("newer/assignment.json", json.dumps(assignment).encode())
    with pytest.raises(MisconfiguredError, match=r"too old.*dataset\.labelNoise"):
        Workspace(finished.store, "newer")


def test_the_heartbeat_reports_beats_and_epochs():
    reports = []
    with Heartbeat(reports.append) as heartbeat:
        heartbeat.beat()
        heartbeat.finish_epoch(0.5)
        wait_until(lambda: reports, "a report")
    assert (reports[0].beat, reports[0].epoch, reports[0].scores) == (1, 1, [0.5])


@pytest.mark.parametrize("metric", ["accuracy", "loss"])
def test_the_exported_files_are_enough_to_get_the_test_score_again(attempt, metric):
    winner = attempt(metric={"name": metric}).checkpoint
    export = attempt(winner=winner, metric={"name": metric})
    card = json.loads(export.read("model.json"))
    assert card["weights"] == winner.digest == export.result.weights

    preprocessing = card["preprocessing"]
    shape = [preprocessing[key] for key in ("height", "width", "channels")]
    model = build_model(card["model"]["name"], shape, len(card["classes"]))
    model.load_state_dict(export.weights)
    test = open_data(read_assignment(export.read("assignment.json")), None, int).test()
    images = (next(test.chunks()) / 255 - preprocessing["mean"]) / preprocessing["std"]
    logits = model.eval()(torch.tensor(images).float().permute(0, 3, 1, 2)).detach()
    logits /= card["temperature"]
    expected = {
        "accuracy": np.mean(logits.argmax(1).numpy() == test.labels),
        "loss": -logits.log_softmax(1).numpy()[range(len(logits)), test.labels].mean(),
    }
    assert export.result.score == card["testScore"] == pytest.approx(expected[metric], rel=1e-4)


def test_an_export_runs_the_network_once_on_each_held_out_image(attempt):
    winner, seen = attempt().checkpoint, []

    def count(module, inputs):
        if isinstance(module, torch.nn.Linear):
            seen.append(len(inputs[0]))

    with torch.nn.modules.module.register_module_forward_pre_hook(count):
        export = attempt(winner=winner)
    data = open_data(read_assignment(export.read("assignment.json")), None, int)
    assert sum(seen) == len(data.validation().labels) + len(data.test().labels)


def test_a_winner_that_was_selected_on_the_test_split_is_not_calibrated_on_it(attempt):
    dataset = {"name": "digits", "trainSamples": 130, "test": 0.2, "selectOn": "Test"}
    export = attempt(winner=attempt(dataset=dataset).checkpoint, dataset=dataset)
    assert "temperature" not in json.loads(export.read("model.json"))


def test_a_trial_does_not_look_at_the_test_split_unasked_and_the_export_does(attempt, monkeypatch):
    looks = []

    def watched(*args):
        data = open_data(*args)
        return dataclasses.replace(data, test=lambda: looks.append(1) or data.test())

    monkeypatch.setattr(image_feeds, "open_data", watched)
    trial = attempt()
    assert attempt(score_only=True, score_test=False).result.test_score is None
    assert (looks, trial.result.test_score) == ([], None)
    attempt(winner=trial.checkpoint)
    assert looks == [1]


def test_a_score_only_trial_scores_the_same_and_writes_no_weights(attempt):
    usual, finished = attempt().result, attempt(score_only=True)
    assert (finished.result.score, finished.result.epochs) == (usual.score, usual.epochs)
    assert finished.result.weights is None
    assert f"{finished.key}/model.safetensors" not in finished.store.keys()  # noqa: SIM118


@pytest.mark.parametrize(("select", "score_only"), [("Best", True), ("Last", None)])
def test_a_trials_test_score_is_the_one_that_its_export_gives(
    attempt, monkeypatch, select, score_only
):
    # A ruinous last epoch, so that the best epoch is another one.
    monkeypatch.setattr(
        loop, "learning_rates", lambda _, __, epoch, steps: [[0.05, 2.0][epoch]] * steps
    )
    monkeypatch.setattr(calibration, "temperature", lambda *_: None)  # which moves the loss
    fields = {"metric": {"name": "loss"}, "training": {"epochs": 2, "selectEpoch": select}}
    export = attempt(winner=attempt(**fields).checkpoint, **fields)
    result = attempt(score_test=True, score_only=score_only, **fields).result
    assert result.epochs[0].score < result.epochs[1].score
    assert result.test_score == export.result.score != result.score
    assert result.weights == (None if score_only else export.result.weights)


def test_without_a_test_split_there_is_no_test_score(attempt):
    result = attempt(dataset={"name": "digits", "trainSamples": 100}, score_test=True).result
    assert (result.outcome, result.test_score) == ("Succeeded", None)


@pytest.mark.parametrize("test_score", [float("nan"), float("inf")])
def test_a_test_score_that_is_not_finite_counts_as_diverged(attempt, monkeypatch, test_score):
    scores = iter([0.5, test_score])
    monkeypatch.setattr(Classification, "score", lambda *_: next(scores))
    finished = attempt(training={"epochs": 1}, score_test=True)
    assert (finished.result.outcome, finished.result.score) == ("Diverged", None)
    assert not any(key.endswith(".safetensors") for key in finished.store.keys())  # noqa: SIM118


def test_a_trial_trains_on_the_prepared_copy_and_reports_that_its_source_has_changed(
    attempt, tmp_path
):
    source = tmp_path / "images.npz"
    images, labels = (
        np.random.default_rng(0).integers(256, size=(40, 4, 4), dtype=np.uint8),
        np.arange(40) % 2,
    )
    np.savez(source, train_images=images, train_labels=labels)
    dataset, store = Dataset(uri=str(source)), FolderStore(tmp_path / "store")
    digest = prepare(dataset, store.within("data").write, int)
    fields = {"dataset": dataset, "data": {"key": "data/data.json", "digest": digest}}
    before = attempt(**fields).result
    np.savez(source, train_images=images[:20], train_labels=labels[:20])
    after = attempt(**fields).result
    assert (before.data_changed, after.weights) == (None, before.weights)
    assert "images.npz" in after.data_changed
