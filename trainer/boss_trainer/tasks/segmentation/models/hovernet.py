"""MONAI's HoVer-Net (Graham et al., 2019), and an ImageNet start for its encoder."""

import re

from torch import nn

from boss_trainer.models.layers import Shape, grey_as_colour
from boss_trainer.models.matching import counted, load_pretrained
from boss_trainer.models.weights import Weights, load_what_fits
from boss_trainer.tasks.segmentation import extras
from boss_trial.errors import MisconfiguredError

_ENCODER = ("conv0.", "res_blocks.")


def monai_hovernet(shape: Shape, classes: int, *, mode: str) -> nn.Module:
    extras.require_monai()
    from monai.networks.nets import HoVerNet

    model: nn.Module = HoVerNet(mode, out_classes=classes)
    if shape[-1] == 1:
        model.register_forward_pre_hook(grey_as_colour)
    return model


def load_hovernet_or_resnet(model: nn.Module, stored: Weights, origin: str) -> list[str]:
    if "layer1.0.conv1.weight" not in stored:
        return load_pretrained(model, stored, origin)
    load_encoder(model, stored, origin)
    return []


def load_encoder(model: nn.Module, resnet: Weights, origin: str) -> None:
    """Load torchvision's ResNet-50 into the encoder. MONAI can do so only by downloading it."""
    renamed = {name_in_encoder(name): tensor for name, tensor in resnet.items()}
    own = model.state_dict()
    if spare := [n for n, t in resnet.items() if t.ndim == 4 and name_in_encoder(n) not in own]:
        raise MisconfiguredError(
            f"{origin} is not a ResNet-50: HoVer-Net's encoder has no match for {counted(spare)}."
        )
    unmatched = [
        name
        for name in load_what_fits(model, renamed)
        if name.startswith(_ENCODER) and not name.endswith("num_batches_tracked")
    ]
    if unmatched:
        raise MisconfiguredError(
            f"{origin} is not a ResNet-50: it has nothing that fits {len(unmatched)} tensors of "
            f"HoVer-Net's encoder, such as {unmatched[0]}."
        )


def name_in_encoder(name: str) -> str:
    """Translate a ResNet tensor's name. A unit's last norm is the next unit's first in MONAI."""
    if stem := re.fullmatch(r"(conv|bn)1\.(\w+)", name):
        return f"conv0.{stem[1]}.{stem[2]}"
    if not (found := re.fullmatch(r"layer([1-4])\.(\d+)\.(.+)\.(\w+)", name)):
        return name
    stage, unit, layer, tensor = int(found[1]) - 1, int(found[2]), found[3], found[4]
    own, following = (f"layers.denselayer_{number}.layers" for number in (unit, unit + 1))
    places = {
        "bn1": f"{own}.conv1/bn",
        "bn2": f"{own}.conv2/bn",
        "bn3": f"{following}.preact/bn",
        "downsample.0": "shortcut",
        "downsample.1": "bna_block.bn",
    }
    return f"res_blocks.d{stage}.{places.get(layer, f'{own}.{layer}')}.{tensor}"
