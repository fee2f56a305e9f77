"""A classifier of torchvision."""

from collections import OrderedDict
from typing import Any

from torch import nn
from torchvision import models
from torchvision.models.vision_transformer import VisionTransformer, interpolate_embeddings

from boss_trainer.models.layers import Shape
from boss_trainer.models.libraries.base import Args, ExpectedInput, check
from boss_trainer.models.weights import Weights

_POSITIONS = "encoder.pos_embedding"


class TorchvisionModel:
    def __init__(self, tagged: str) -> None:
        self._name, _, tag = tagged.partition(".")
        check(self._name, models.list_models(module=models), "torchvision has no classifier")
        published = models.get_model_weights(self._name).__members__
        check(tag or "DEFAULT", list(published), f"torchvision's {self._name} has no weights")
        self._weights = published[tag or "DEFAULT"]

    def build(self, shape: Shape, classes: int, args: Args) -> nn.Module:
        height, width, _ = shape
        options: dict[str, Any] = {}
        if self._name in ("googlenet", "inception_v3"):
            options = {"aux_logits": False, "init_weights": True}
        elif self._name.startswith("vit_"):
            if height != width:
                raise ValueError("it takes only squares")
            options = {"image_size": height}
        elif self._name.startswith("maxvit"):
            options = {"input_size": (height, width)}
        network: nn.Module = models.get_model(
            self._name, num_classes=classes, **options | {**args}
        )
        return network

    def download(self) -> Weights:
        return dict(self._weights.get_state_dict(progress=False, check_hash=True))

    def adapted(self, network: nn.Module, shape: Shape, args: Args, stored: Weights) -> Weights:
        if not (isinstance(network, VisionTransformer) and _POSITIONS in stored):
            return stored
        positions = OrderedDict({_POSITIONS: stored[_POSITIONS].float()})
        return stored | dict(interpolate_embeddings(shape[0], network.patch_size, positions))

    def expected_input(self) -> ExpectedInput:
        usual = self._weights.transforms()
        return ExpectedInput(usual.crop_size[0], "vit" in self._name, usual.mean, usual.std)
