"""An exported network that finds nuclei."""

import torch
from torch import Tensor, nn

from boss_core.programs.recipe.model_card import ModelCard
from boss_trainer.runtime import tf32
from boss_trainer.tasks.segmentation import extras
from boss_trainer.tasks.segmentation.models.heads import Maps, channels_by_head
from boss_trainer.tasks.segmentation.nuclei import MIN_SIDE, Nuclei
from boss_trainer.tasks.segmentation.patches import patch_of
from boss_trainer.tasks.winner import ImageSource, Winner


class Segmenter(Winner):
    """The winner of InstanceSegmentation. Called as a module, it takes patches and gives maps."""

    _resizes = False

    def __init__(self, network: nn.Module, card: ModelCard) -> None:
        super().__init__(network, card)
        self.output_names = list(channels_by_head(len(card.classes or [])))
        self._patch = patch_of(card.model)

    def forward(self, inputs: Tensor) -> Maps:
        maps = super().forward(inputs)
        return {name: maps[name] for name in self.output_names}  # ONNX goes by their order

    @torch.no_grad()
    @tf32.disabled()
    def segment(self, image: ImageSource, *, batch_size: int = 8) -> Nuclei:
        """Return the nuclei of a whole image, found as they were for the study's scores."""
        extras.require_monai()
        from boss_trainer.tasks.segmentation import postprocessing, tiling

        [pixels] = self.preprocess(image).to(self.input_device)
        if min(pixels.shape[1:]) < MIN_SIDE:
            raise ValueError(f"Each side of the image must have at least {MIN_SIDE} pixels.")
        return postprocessing.find_nuclei(tiling.maps_of(self, pixels, self._patch, batch_size))
