"""Factories and tasks, by way of the examples and of the functions in this module."""

import json
import sys
from collections import UserDict

import pytest
import torch
from torch import nn
from torch.utils.data import TensorDataset, random_split

from boss_client.manifests import read_manifests
from boss_core.programs.recipe import Recipe
from boss_trainer.exported import load
from boss_trainer.feeds.datasets import DatasetFeed
from boss_trial.errors import MisconfiguredError
from tests.testbed import ROOT
from tests.trainer.jobs.test_resuming import unbroken_and_resumed

POINTS = {"factory": "mine:points", "test": 0.2}
LAYERS = {"factory": "mine:layers"}


def points(shape=(2,), labelled=True):
    inputs = torch.randn(200, *shape)
    dataset = TensorDataset(inputs, (inputs.flatten(1)[:, 0] > 1).long())
    if labelled:
        dataset.targets = dataset.tensors[1]
    return dataset


def layers(parameters, num_classes, input_shape):
    width = parameters.get("width", 4)
    return nn.Sequential(nn.Linear(*input_shape, width), nn.Linear(width, num_classes))


def lazy(num_classes):
    return nn.Sequential(nn.LazyLinear(num_classes))


def subsets(test_label=None):
    splits = dict(zip(["train", "validation"], random_split(points(), [150, 50]), strict=True))
    if test_label is not None:
        splits["test"] = TensorDataset(torch.randn(4, 2), labels := torch.full((4,), test_label))
        splits["test"].targets = labels
    return splits


def other_classes():
    splits = {"train": points(), "validation": points()}
    splits["train"].classes, splits["validation"].classes = "ab", "bc"
    return splits


def misnamed_splits():
    return {"train": points(), "val": points()}


def unpaired():
    return [torch.zeros(2)] * 10


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", sys.modules[__name__])
    for example in ("own-code", "own-task"):
        monkeypatch.syspath_prepend(ROOT / "examples" / example)


def recipe_of(example, epochs):
    [manifest] = read_manifests([ROOT / "examples" / example / "study.yaml"])
    spec = manifest.resource.spec
    recipe = {field: getattr(spec, field) for field in Recipe.model_fields}
    return recipe | {"training": spec.training.replace(epochs=epochs)}


@pytest.mark.parametrize("change", [{"noise": 0.2}, {"dropout": 0.2}, {"gamma": 2}])
def test_the_data_set_the_model_and_the_loss_each_get_the_trials_parameters(attempt, change):
    usual, recipe = {"noise": 0, "dropout": 0, "gamma": 1}, recipe_of("own-code", epochs=1)
    first, again, changed = (attempt(p, **recipe).result for p in (usual, usual, usual | change))
    assert first.weights == again.weights != changed.weights
    assert first.score > 0.5


def test_a_task_of_ones_own_distils_resumes_and_exports(attempt, tmp_path):
    recipe = recipe_of("own-task", epochs=3) | {"parameters": {"learningRate": 0.01, "alpha": 0.5}}
    student, teacher = (attempt(seed=seed, **recipe).checkpoint for seed in (1, 2))
    child, resume = unbroken_and_resumed(attempt, 1, student=student, teacher=teacher, **recipe)
    assert resume().result.weights == child.result.weights
    assert attempt(student=student, **recipe).result.weights != child.result.weights
    assert child.result.score > student.score > 10.5

    export = attempt(winner=child.checkpoint, **recipe)
    assert export.result.score == pytest.approx(child.result.score, abs=0.5)
    folder = export.store.path_of(export.key)
    with pytest.raises(ValueError, match="Import denoising:network"):
        load(folder)
    model = load(folder, factory=sys.modules["denoising"].network)
    noisy, clean = sys.modules["denoising"].pairs().tensors
    psnr = -10 * (model(noisy) - clean).square().mean().log10()
    assert psnr == pytest.approx(export.result.score, abs=0.5)


def test_loader_workers_leave_a_trial_able_to_resume_exactly(attempt, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    parameters = {"noise": 0.2, "dropout": 0.2, "gamma": 1}
    unbroken, resume = unbroken_and_resumed(
        attempt, 1, parameters=parameters, **recipe_of("own-code", 2)
    )
    assert resume().result.weights == unbroken.result.weights


def test_parents_of_another_width_teach_and_pass_on_what_fits(attempt):
    narrow = attempt({"width": 3}, dataset=POINTS, model=LAYERS).checkpoint
    parent = narrow.replace(parameters={"width": 3})
    child = attempt(
        {"width": 5, "alpha": 0.5}, dataset=POINTS, model=LAYERS, student=parent, teacher=parent
    )
    assert child.weights["0.weight"].shape == (5, 2)
    assert child.result.message.startswith("3 tensors are newly initialised")


def test_a_built_in_model_takes_a_data_set_of_ones_own_and_a_librarys_loss(attempt):
    dataset = POINTS | {"args": {"shape": [1, 6, 6]}}
    loss = {"factory": "torch.nn:CrossEntropyLoss", "args": {"label_smoothing": 1}}
    trial = attempt(dataset=dataset, training={"epochs": 2, "loss": loss, "balanceClasses": True})
    assert trial.result.epochs[-1].loss >= torch.tensor(2).log()  # the least that it can be
    card = json.loads(attempt(dataset=dataset, winner=trial.checkpoint).read("model.json"))
    assert (card["classes"], card["inputShape"]) == (["0", "1"], [1, 6, 6])
    assert "preprocessing" not in card


def test_subsets_lazy_layers_and_a_test_split_of_one_class_still_lead_to_a_model(attempt):
    fields = {
        "dataset": {"factory": "mine:subsets", "args": {"test_label": 1}},
        "model": {"factory": "mine:lazy"},
        "metric": {"name": "auc"},
    }
    child = attempt(student=attempt(**fields).checkpoint, **fields)
    export = attempt(winner=child.checkpoint, **fields).result
    assert (child.result.message, export.weights, export.score) == ("", child.result.weights, None)
    assert export.message.startswith("There is no test score: auc needs two classes")


def test_tensors_in_any_mapping_reach_the_device():
    items = [(UserDict(tokens=torch.zeros(3)), 0)] * 2
    feed = DatasetFeed(items, torch.arange(2), torch.device("meta"))
    [(inputs, _)] = feed.batches([torch.arange(2)])
    assert inputs["tokens"].is_meta


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"model": {"factory": "nowhere:build"}}, "model.factory: cannot import nowhere:build"),
        ({"model": {"factory": "mine:layer"}}, "has no attribute 'layer'"),
        ({"model": {"factory": "mine:POINTS"}}, "is not a function"),
        ({"model": LAYERS | {"args": {"depth": 2}}}, "unexpected keyword argument 'depth'"),
        ({"model": {"factory": "mine:points"}}, "must return a torch.nn.Module"),
        ({"model": {"name": "convnet"}}, "give model.factory"),
        ({"dataset": {"factory": "mine:misnamed_splits"}}, "may return validation"),
        ({"dataset": {"factory": "mine:unpaired"}}, "a pair of input and target"),
        ({"dataset": {"factory": "mine:points", "selectOn": "Test"}}, "Set dataset.test"),
        ({"dataset": POINTS | {"uri": "/data"}}, "takes no `uri`"),
        ({"dataset": POINTS | {"args": {"labelled": False}}}, "needs `classes` or `targets`"),
        (
            {"dataset": {"factory": "mine:other_classes"}},
            "validation must have the same 2 classes",
        ),
        ({"dataset": {"factory": "mine:subsets", "args": {"test_label": 2}}}, "test must have"),
        ({"model": LAYERS | {"args": {"num_classes": 9}}}, "9 outputs, and the data 2 classes"),
        ({"training": {"loss": {"factory": "mine:lazy"}}}, "has trainable weights"),
        ({"task": "mine:points"}, "is no boss_trainer.tasks.Task"),
        ({"training": {"loss": {"factory": "mine:points"}}}, "must return a function"),
    ],
)
def test_a_mistake_in_a_factory_is_named(attempt, fields, message):
    with pytest.raises(MisconfiguredError, match=message):
        attempt(**{"dataset": POINTS, "model": LAYERS} | fields)
