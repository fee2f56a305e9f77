"""The two heads that a probe leaves beside its checkpoint, for later trials and for the export."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from boss_core.contract import Artifact
from boss_core.documents import digest_of
from boss_trainer.models import weights
from boss_trainer.probes.features import backbone_digest, linear_head
from boss_trainer.probes.linear import Head
from boss_trial.workspace import Workspace

_FILE = "heads.safetensors"


class Heads(NamedTuple):
    first: Head
    """Fitted on the training images, for fine-tuning to start from."""
    final: Head
    """Fitted on the training and validation images, for the export."""
    outputs: Tensor
    """The outputs of cross-validation, each from a head that had not seen its image."""
    targets: Tensor
    backbone: Tensor
    """The digest of the backbone that both heads fit."""

    def write(self, workspace: Workspace) -> Artifact:
        first, final, *others = self
        tensors = [*first, *final, *others]
        stored = weights.to_bytes(weights.copied({str(i): t for i, t in enumerate(tensors)}))
        workspace.write(_FILE, stored)
        return workspace.artifact(_FILE, digest_of(stored))

    @classmethod
    def read(cls, workspace: Workspace, file: Artifact) -> "Heads":
        stored = weights.from_bytes(workspace.fetch(file))
        tensors = [stored[str(index)] for index in range(len(stored))]
        return cls(Head(*tensors[:2]), Head(*tensors[2:4]), *tensors[4:])

    def fit(self, network: nn.Module) -> bool:
        return int(self.backbone) == backbone_digest(network)


@torch.no_grad()
def install(network: nn.Module, head: Head) -> None:
    found = linear_head(network)
    assert found
    found.weight.copy_(head.weight)
    found.bias.copy_(head.bias)
