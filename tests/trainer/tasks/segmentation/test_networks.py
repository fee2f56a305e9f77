"""The three networks. MONAI's take many seconds for one patch, so the tests give them no data."""

import pytest
import torch
import torchvision
from monai.networks.nets import hovernet as monais

from boss_core.programs.recipe import Model
from boss_trainer.models import build_model, default_taps
from boss_trainer.tasks.segmentation import extras
from boss_trainer.tasks.segmentation.models import HOVERNETS, hovernet
from boss_trainer.tasks.segmentation.models.heads import channels_by_head
from boss_trainer.tasks.segmentation.patches import patch_of
from boss_trainer.training import distill
from boss_trial.errors import MisconfiguredError

# Loading real tensors into a network on the meta device warns that nothing is copied.
pytestmark = pytest.mark.filterwarnings("ignore:.*meta parameter")


@pytest.mark.parametrize(
    ("model", "channels", "classes"),
    [
        ({"name": "hovernet"}, 3, 5),
        ({"name": "hovernet-fast"}, 1, 0),
        ({"name": "hovernet-small"}, 3, 5),
        ({"name": "hovernet-small", "patch": {"size": 37}}, 1, 0),
    ],
)
def test_a_network_gives_the_maps_that_its_patch_promises(model, channels, classes):
    patch = patch_of(Model(**model))
    with torch.device("meta"):
        network = build_model(
            model["name"], (patch.size, patch.size, channels), classes, HOVERNETS
        )
        patches = torch.empty(2, channels, patch.size, patch.size)
        maps, features = distill.activations(
            network, patches, default_taps(model["name"], "attention", HOVERNETS)
        )
    assert len({one.shape[-1] for one in features}) == 3
    assert {name: one.shape for name, one in maps.items()} == {
        name: (2, count, patch.map_size, patch.map_size)
        for name, count in channels_by_head(classes).items()
    }


def resnet(name):
    with torch.device("meta"):
        return torchvision.models.get_model(name).state_dict()


def test_a_resnet_is_renamed_as_monai_renames_it(monkeypatch, tmp_path):
    names = list(resnet("resnet50"))
    torch.save({name: name for name in names}, tmp_path / "resnet50.pth")
    monkeypatch.setattr(torch.hub, "get_dir", lambda: tmp_path)
    monkeypatch.setattr(monais, "download_url", lambda *_, **__: None)
    renamed = {hovernet.name_in_encoder(name): name for name in names}
    assert renamed == monais._remap_standard_resnet_model("unused")


def test_only_a_resnet_50_fills_the_encoder():
    with torch.device("meta"):
        network = build_model("hovernet", (270, 270, 3), 0, HOVERNETS)
    hovernet.load_encoder(network, resnet("resnet50"), "a.pth")
    for other in ("resnet18", "resnet101"):
        with pytest.raises(MisconfiguredError, match=r"b\.pth is not a ResNet-50"):
            hovernet.load_encoder(network, resnet(other), "b.pth")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: name != "monai")
    with pytest.raises(MisconfiguredError, match=r'pip install "\.\[monai\]"'):
        build_model("hovernet", (270, 270, 3), 0, HOVERNETS)
