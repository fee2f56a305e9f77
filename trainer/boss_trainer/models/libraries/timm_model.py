"""A network of timm."""

import contextlib
from typing import Any

import timm
from torch import nn

from boss_trainer.models.heads import heads_of
from boss_trainer.models.layers import Shape
from boss_trainer.models.libraries.base import Args, ExpectedInput, check
from boss_trainer.models.weights import Weights


class TimmModel:
    def __init__(self, tagged: str) -> None:
        name, _, tag = tagged.partition(".")
        check(name, timm.list_models(), "timm has no model")
        if tag:
            check(tagged, timm.list_pretrained(f"{name}.*"), "timm has no weights")
        self._name = tagged
        self._configuration = timm.models.get_pretrained_cfg(tagged)

    def build(self, shape: Shape, classes: int, args: Args, **more: Any) -> nn.Module:
        if self._configuration and self._configuration.fixed_input_size:
            more["img_size"] = shape[:2]
        network: nn.Module = timm.create_model(self._name, num_classes=classes, **args, **more)
        return network

    def download(self) -> Weights:
        return dict(timm.create_model(self._name, pretrained=True).state_dict())

    def adapted(self, network: nn.Module, shape: Shape, args: Args, stored: Weights) -> Weights:
        """Return the weights as timm adapts them to the image size.

        timm does so only while it builds a network, and may then load them unchecked. So this has
        it build one, and takes the tensors that it is about to load.
        """
        offered = [stored]

        def note(_: nn.Module, tensors: Weights, prefix: str, *__: object) -> None:
            if not prefix:
                offered.append(dict(tensors))

        def watch(parent: nn.Module, *_: object) -> None:
            if type(parent) is type(network):
                parent.register_load_state_dict_pre_hook(note)

        head = stored.get(f"{heads_of(network)[0]}weight")
        classes = 0 if head is None else len(head)
        source = {"state_dict": dict(stored), "num_classes": classes, "label_offset": 0}
        with (
            nn.modules.module.register_module_module_registration_hook(watch),
            contextlib.suppress(RuntimeError, LookupError, ValueError, AssertionError),
        ):
            self.build(shape, classes, args, pretrained=True, pretrained_cfg_overlay=source)
        return offered[-1]

    def expected_input(self) -> ExpectedInput | None:
        if not (known := self._configuration):
            return None
        return ExpectedInput(max(known.input_size), known.fixed_input_size, known.mean, known.std)
