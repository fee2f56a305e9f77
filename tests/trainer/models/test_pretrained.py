"""The networks of torchvision and timm, and weights to start them from."""

import argparse
import io
import json
import re
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import timm
import torch
import torchvision
from torch import nn

from boss_core.documents import digest_of
from boss_core.programs.recipe import Model
from boss_core.store import FolderStore
from boss_trainer.models import CLASSIFIERS, heads, libraries, networks, pretrained
from boss_trial.errors import MisconfiguredError
from tests.testbed.proxy import refusing_proxy

STILL = {"learningRate": 1e-12, "weightDecay": 0}
FEW = {
    "dataset": {"name": "digits", "trainSamples": 20, "validation": 10},
    "training": {"epochs": 1},
}
TINY = "timm/test_resnet"


def build(name, shape=(3, 32, 32), **fields):
    model = Model(name=name, **fields)
    return networks.build(model, input_shape=shape, classes="abc", parameters={})


def weights_at(path):
    return {"uri": str(path), "digest": digest_of(path.read_bytes())}


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    "name", ["torchvision/squeezenet1_1.DEFAULT", TINY, "timm/test_vit.r160_in1k"]
)
def test_a_librarys_network_fits_the_images_and_the_classes(name, channels):
    assert build(name, (channels, 32, 48))(torch.rand(2, channels, 32, 48)).shape == (2, 3)


@pytest.mark.parametrize(
    ("name", "nearest"),
    [
        ("timm/resnet-18", "resnet18"),
        ("timm/resnet18.a1_in1000", "resnet18.a1_in1k"),
        ("torchvision/ResNet18", "resnet18"),
        ("torchvision/squeezenet1_1.IMAGENET", "IMAGENET1K_V1"),
    ],
)
def test_an_unknown_name_is_answered_with_the_nearest(name, nearest):
    with pytest.raises(MisconfiguredError, match=f"nearest are .*{nearest}"):
        build(name)


def test_args_reach_the_library_and_a_wrong_one_is_named():
    assert build(TINY, args={"drop_rate": 0.25}).drop_rate == 0.25
    assert build("torchvision/squeezenet1_1", args={"dropout": 0.25}).classifier[0].p == 0.25
    for name in ("drop_rat", "checkpoint_path"):
        with pytest.raises(MisconfiguredError, match=f"model.args.*{name}"):
            build(TINY, args={name: "a"})
    with pytest.raises(ValueError, match="the study sets this itself: pretrained"):
        Model.admit({"name": TINY, "args": {"pretrained": True}})


def test_a_fresh_head_with_an_activation_behind_it_still_learns():
    torch.manual_seed(0)
    network = build("torchvision/squeezenet1_1")
    heads.scale_down(network, ["classifier.1.weight", "classifier.1.bias"])
    network(torch.randn(8, 3, 64, 64)).sum().backward()
    assert network.classifier[1].weight.grad.any()


@pytest.fixture
def load(tmp_path):
    """Saves something, and starts a network from that file. Returns the network's tensors."""

    def load(saved, network, **fields):
        path = tmp_path / "a.pth"
        path.write_bytes(saved) if isinstance(saved, bytes) else torch.save(saved, path)
        model = Model(**fields, weights=weights_at(path))
        pretrained.load(network, model, (32, 32, 3), CLASSIFIERS, FolderStore(tmp_path))
        return network.state_dict()

    return load


def small(channels=3, depth=1, classes=2):
    stages = [nn.Conv2d(channels, 4, 1), *(nn.BatchNorm2d(4) for _ in range(depth))]
    return nn.ModuleDict({"features": nn.Sequential(*stages), "fc": nn.Linear(4, classes)})


def prefixed(prefix, tensors):
    return {prefix + name: tensor for name, tensor in tensors.items()}


def zeroed(tensors):
    return {name: torch.zeros_like(tensor) for name, tensor in tensors.items()}


ADAM = {"state": {0: {"exp_avg": torch.ones(1)}}, "param_groups": [{"lr": 0.1}]}
ARGS = argparse.Namespace(out=Path("runs"), class_weights=np.ones(2))
FORMS = {
    "DataParallel": lambda t: prefixed("module.", t),
    "compiled": lambda t: prefixed("_orig_mod.module.", t),
    "a wrapper within": lambda t: {n.replace("res.", "res.module."): v for n, v in t.items()},
    "a tutorial's": lambda t: {"epoch": 3, "model_state_dict": t, "optimizer_state_dict": ADAM},
    "another key": lambda t: {"backbone": t, "loss": torch.ones(()), "best": np.float64(0.9)},
    "timm's": lambda t: {"state_dict_ema": zeroed(t), "state_dict": t, "args": ARGS},
    "with another head": lambda t: t | {"classifier.0.weight": torch.ones(2)},
    "Lightning's": lambda t: {"state_dict": prefixed("net.", t) | {"loss.weight": torch.ones(2)}},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_checkpoint_loads_as_people_save_it(load, form):
    published = small().state_dict()
    torch.testing.assert_close(load(FORMS[form](published), small()), published)


def as_saved(anything, **how):
    torch.save(anything, file := io.BytesIO(), **how)
    return file.getvalue()


TENSORS = small().state_dict()
REFUSALS = {
    "has no match for 4 tensors, such as features.2.weight": small(depth=2).state_dict(),
    "lacks 4 tensors, such as features.1.weight": small(depth=0).state_dict(),
    r"features.0.weight, which is \[4, 1, 1, 1\] and not \[4, 3": small(channels=1).state_dict(),
    "pickled objects, which could run code: torch.nn": small(),
    "several networks: student, teacher": {"student": TENSORS, "teacher": TENSORS},
    "prefixes a. and b.": prefixed("a.", TENSORS) | prefixed("b.", TENSORS),
    "the keys epoch, optimizer, and no state_dict": {"epoch": 3, "optimizer": ADAM},
    "a Git LFS pointer": b"version https://git-lfs.github.com/spec/v1",
    "truncated": as_saved(torch.ones(20_000))[:40_000],
    "pickle protocol": as_saved(TENSORS, pickle_protocol=4),
    "could run code": as_saved(small(), _use_new_zipfile_serialization=False),
    "neither": b"hello",
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(load, cause):
    with pytest.raises(MisconfiguredError, match=cause):
        load(REFUSALS[cause], small())


def test_the_old_names_in_torchvisions_densenet_files_are_understood(load):
    published, model = (torchvision.models.DenseNet(4, (1,), 4) for _ in range(2))
    old = {
        re.sub(r"(denselayer1\.[a-z]+)", r"\1.", n): t for n, t in published.state_dict().items()
    }
    assert "features.denseblock1.denselayer1.norm.1.weight" in old
    torch.testing.assert_close(load(old, model), published.state_dict())


@pytest.mark.parametrize("classes", [0, 1000])
def test_timm_adapts_a_file_to_another_image_size_and_two_heads(load, classes):
    name, slim = "deit_tiny_distilled_patch16_224", {"depth": 1, "embed_dim": 12}
    model = {"name": f"timm/{name}", "args": slim}
    published = timm.create_model(name, num_classes=classes, **slim).state_dict()
    loaded = load(published, build(**model), **model)
    assert torch.equal(loaded["blocks.0.attn.qkv.weight"], published["blocks.0.attn.qkv.weight"])
    resampled = timm.layers.resample_abs_pos_embed(
        published["pos_embed"], [2, 2], num_prefix_tokens=2
    )
    assert torch.equal(loaded["pos_embed"], resampled)
    deeper = timm.create_model(name, **slim | {"depth": 2}).state_dict()
    with pytest.raises(MisconfiguredError, match=r"no match for .* blocks\.1\."):
        load(deeper, build(**model), **model)


def test_another_networks_file_is_refused_where_timm_itself_would_take_it(load):
    with torch.device("meta"):
        network = build("timm/dla46x_c.in1k")
    with pytest.raises(MisconfiguredError, match="not of this architecture"):
        load(TENSORS, network, name="timm/dla46x_c.in1k")


def test_a_network_that_checks_the_version_of_its_tensors_loads(load):
    published, network = (torchvision.models.MNASNet(0.1) for _ in range(2))
    tensors = dict(published.state_dict())
    torch.testing.assert_close(dict(load(tensors, network)), tensors)


def test_torchvisions_vit_is_built_for_the_images_and_its_weights_are_adapted(load):
    with torch.device("meta"):
        assert build("torchvision/vit_b_16", (3, 48, 48)).image_size == 48
    with pytest.raises(MisconfiguredError, match=r"images of 40x40.*patch size"):
        build("torchvision/vit_b_16", (3, 40, 40))
    published, network = (
        torchvision.models.VisionTransformer(side, 16, 1, 1, 4, 4) for side in (64, 32)
    )
    nn.init.constant_(published.encoder.pos_embedding, 7)
    as_published = {
        name.replace("mlp.0", "mlp.linear_1").replace("mlp.3", "mlp.linear_2"): tensor
        for name, tensor in published.state_dict().items()
    }
    loaded = load(as_published, network, name="torchvision/vit_b_16")
    torch.testing.assert_close(loaded["encoder.pos_embedding"], torch.full((1, 5, 4), 7.0))


def test_a_tag_takes_torchvisions_weights_once_and_then_the_stores(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    published = torchvision.models.squeezenet1_1().state_dict()
    name = torchvision.models.SqueezeNet1_1_Weights.DEFAULT.url.rpartition("/")[2]
    (cached := tmp_path / "hub/checkpoints" / name).parent.mkdir(parents=True)
    model, store = Model(name="torchvision/squeezenet1_1.DEFAULT"), FolderStore(tmp_path / "s")
    for in_the_hub in (published, zeroed(published)):
        torch.save(in_the_hub, cached)
        torch.testing.assert_close(pretrained.fetch(model, store), dict(published))
    [kept] = (tmp_path / "s/pretrained").glob("*.safetensors")
    kept.write_bytes(b"corrupt")
    torch.testing.assert_close(pretrained.fetch(model, store), zeroed(published))


@pytest.mark.parametrize(("fault", "message"), [(None, "does not exist"), (b"a", "the digest")])
def test_a_file_that_is_not_the_one_meant_is_refused(tmp_path, fault, message):
    torch.save(TENSORS, path := tmp_path / "a.pth")
    model = Model(name=TINY, weights=weights_at(path))
    path.write_bytes(fault) if fault else path.unlink()
    with pytest.raises(MisconfiguredError, match=message):
        pretrained.fetch(model, FolderStore(tmp_path))


@pytest.fixture
def from_a_file(tmp_path):
    """The tensors of a timm network, and the model that starts from them."""
    published = timm.create_model("test_resnet").state_dict()
    safetensors.torch.save_file(published, path := tmp_path / "a.safetensors")
    return published, {"name": f"{TINY}.r160_in1k", "weights": weights_at(path)}


def test_trials_start_from_what_the_preparation_fetched_with_a_new_head(
    attempt, from_a_file, prepared_digits, tmp_path
):
    published, model = from_a_file
    attempt(prepare=True, model=model, dataset=prepared_digits["dataset"])
    (tmp_path / "a.safetensors").unlink()
    trained = attempt(STILL, model=model, **FEW).weights
    torch.testing.assert_close(trained["conv1.0.weight"], published["conv1.0.weight"])
    assert len(trained["fc.bias"]) == 10


@pytest.mark.parametrize(("fine_tuning", "side"), [(True, 96), (None, 8)])
def test_only_fine_tuning_takes_the_size_and_the_normalisation_of_the_weights(
    attempt, from_a_file, fine_tuning, side
):
    fields = FEW | {"model": from_a_file[1], "training": {"epochs": 1, "fineTuning": fine_tuning}}
    trained = attempt(STILL, **fields)
    exported = attempt(winner=trained.checkpoint, **fields)
    form = json.loads(exported.read("model.json"))["preprocessing"]
    assert (form["height"], form["std"] == [0.5]) == (side, bool(fine_tuning))
    assert (trained.weights["fc.weight"].abs().max() < 0.01) == bool(fine_tuning)


@pytest.mark.parametrize("name", [f"{TINY}.r160_in1k", "torchvision/squeezenet1_1"])
def test_a_proxy_that_refuses_the_download_is_named(name, tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    with refusing_proxy(monkeypatch) as proxy:
        huggingface_hub.close_session()  # a session reads the variables once
        with pytest.raises(MisconfiguredError, match=rf"403.*the proxy is {proxy.address}\)$"):
            libraries.download(name)
    huggingface_hub.close_session()
