"""The trial of probes, and what later trials and the export make of it."""

from functools import partial

import numpy as np
import pytest
import timm
import torch
from torch import nn

from boss_core.contract import Artifact
from boss_core.contract.earlier_study import EARLIER_STUDY_KEY, EarlierStudy
from boss_core.programs.recipe import Model
from boss_core.programs.recipe.dataset import Dataset
from boss_core.programs.recipe.model_card import Preprocessing
from boss_core.programs.recipe.probing import ProbeResult
from boss_core.store import FolderStore
from boss_trainer import exported
from boss_trainer.data import SplitInMemory
from boss_trainer.data.prepare.labeled import prepare
from boss_trainer.data.prepared.copy import PreparedCopy
from boss_trainer.feeds.images import ImageFeed
from boss_trainer.jobs import probe
from boss_trainer.models import libraries
from boss_trainer.probes.features import Features

VIT, RESNET = "timm/test_vit.r160_in1k", "timm/test_resnet.r160_in1k"
SMALL = {"name": "digits", "trainSamples": 40, "validation": 20, "test": 20}
COMMON = {"dataset": SMALL, "training": {"epochs": 1, "fineTuning": True, "precision": "Float32"}}
KINDS = "images", "labels"
STILL = {"learningRate": 1e-12, "weightDecay": 0}


@pytest.fixture(autouse=True)
def _random_weights_for_pretrained_ones(monkeypatch):
    def download(name):
        torch.manual_seed(0)
        return timm.create_model(name.removeprefix("timm/")).state_dict()

    monkeypatch.setattr(libraries, "download", download)


@pytest.fixture
def images_run(monkeypatch):
    """The sizes of the batches that frozen backbones have run on."""
    sizes, compute = [], Features._compute
    monkeypatch.setattr(
        Features, "_compute", lambda *given: sizes.append(len(given[1])) or compute(*given)
    )
    return sizes


def probes_of(finished):
    return ProbeResult.model_validate_json(finished.read("result.json")).probes


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_two_networks_are_joined_trained_from_their_head_and_exported(
    attempt, images_run, tmp_path, monkeypatch, device
):
    monkeypatch.setattr(probe._Job, "_beats", lambda _, rival, __: bool(rival.model.beside))
    attempt, budget = partial(attempt, device=device), {"epochs": 2}
    probed = attempt(model={"candidates": [VIT, RESNET]}, probe=budget, **COMMON)
    found = probes_of(probed)
    assert {*found.chosen.names} == {VIT, RESNET}
    assert {one.model for one in found.tried} == {VIT, RESNET, found.chosen.title}
    assert sum(images_run) == 60 * len(found.tried[:-1])  # joining runs neither again

    tuned = attempt(model=found.chosen, backbone={"layerDecay": 0.8}, parameters=STILL, **COMMON)
    assert min(tuned.result.score, probed.result.score) > 0.3  # a fresh head would score 0.1

    export = attempt(model=found.chosen, probe=budget, winner=probed.checkpoint, **COMMON)
    winner = exported.load(tmp_path / "store" / export.key)
    assert winner(torch.rand(2, 1, 8, 8)).shape == (2, 10)
    assert export.result.score > 0.3


def test_a_network_that_loses_leaves_no_weights_in_the_store(attempt, monkeypatch):
    monkeypatch.setattr(probe._Job, "_beats", lambda *_: False)
    probed = attempt(model={"candidates": [VIT, RESNET]}, probe={"epochs": 1}, **COMMON)
    assert len({one.model for one in probes_of(probed).tried}) == 3
    assert len([*probed.store.path_of("pretrained").glob("*.safetensors")]) == 1


def test_a_later_attempt_reuses_the_features_and_is_charged_for_them(attempt, images_run):
    fields = {"model": {"candidates": [VIT, RESNET]}, "probe": {"epochs": 1}} | COMMON
    fields["dataset"] = SMALL | {"imageSize": {"height": 32, "width": 32}}
    first, again = (probes_of(attempt(**fields)) for _ in range(2))
    assert [one.model for one in again.tried] == [one.model for one in first.tried]
    assert again.epoch_seconds > 1e-5  # not that of features which cost nothing
    assert sum(images_run) <= 60 * 2 + 3 * 8  # a blank batch shows the pace


def test_stored_features_are_charged_only_to_the_study_that_computed_them(tmp_path):
    network = nn.Sequential(nn.Flatten(), nn.Linear(4, 2))
    split = SplitInMemory(np.arange(12, dtype=np.uint8).reshape(3, 2, 2, 1), np.zeros(3, int))
    form = Preprocessing(channels=1, bits=8, white=255, mean=[0], std=[1], height=2, width=2)
    feed = ImageFeed(split, form, torch.device("cpu"))
    ours, theirs = FolderStore(tmp_path / "ours"), FolderStore(tmp_path / "theirs")
    counts = []
    for stores, images in ([theirs], 1), ([ours, theirs], 2), ([ours], 3):
        features = Features(network, "", stores, int)
        features.of(feed, torch.arange(images))
        features.save()
        counts.append((features.read, features.paid))
    assert counts == [(0, 1), (1, 1), (2, 3)]


def test_only_the_exported_head_has_learnt_the_validation_images(attempt, tmp_path):
    """Their labels are swapped, so a head that has not seen them gets them all wrong."""
    labels = np.arange(40) % 2
    noise = np.random.default_rng(0).integers(0, 90, (40, 8, 8))
    images = (noise + 150 * labels[:, None, None]).astype(np.uint8)
    splits = {"train": (images[:30], labels[:30]), "val": (images[30:], 1 - labels[30:])}
    arrays = {f"{n}_{k}": a for n, own in splits.items() for k, a in zip(KINDS, own, strict=True)}
    np.savez(path := tmp_path / "swapped.npz", **arrays)
    dataset = Dataset(uri=str(path))
    digest = prepare(dataset, FolderStore(tmp_path / "store/data").write, lambda: None)
    data = Artifact(key="data/data.json", digest=digest)
    fields = COMMON | {"dataset": dataset, "data": data, "probe": {"epochs": 1}}

    probed = attempt(model={"name": RESNET}, **fields)
    export = attempt(model=probes_of(probed).chosen, winner=probed.checkpoint, **fields)
    assert probed.result.score <= 0.2
    changed = {n for n, tensor in probed.weights.items() if not tensor.equal(export.weights[n])}
    assert changed == {"fc.weight", "fc.bias"}


def test_copies_share_a_fold(tmp_path):
    images = np.random.default_rng(0).integers(0, 255, (40, 8, 8), np.uint8)
    images[2] = images[0]
    np.savez(path := tmp_path / "a.npz", train_images=images, train_labels=np.arange(40) % 2)
    store = FolderStore(tmp_path / "store")
    digest = prepare(Dataset(uri=str(path)), store.write, lambda: None)
    copy = PreparedCopy(Artifact(key="data.json", digest=digest), store)
    groups = copy.read_array(copy.contents.groups)
    assert (len(groups), len({*groups})) == (40, 39)


def test_a_frozen_backbone_runs_once_across_epochs_trials_and_studies(attempt, images_run):
    fields = COMMON | {"model": Model(name=RESNET)}
    probed = attempt(probe={"epochs": 1}, **fields)
    earlier = probed.store.path_of("").with_name("earlier")
    probed.store.path_of("").rename(earlier)
    probed.store.write(EARLIER_STUDY_KEY, EarlierStudy(name="old", uri=str(earlier)).to_bytes())

    fields["training"] = COMMON["training"] | {"epochs": 3}
    frozen = {"freezeBackbone": 1, "freezeBatchNorm": 1}
    tuned = attempt(backbone=frozen, regularizers={"labelSmoothing": 0.1}, **fields)
    assert sum(images_run) == 60
    assert tuned.result.epochs[-1].loss < tuned.result.epochs[0].loss
    assert tuned.store.path_of("features").exists()
