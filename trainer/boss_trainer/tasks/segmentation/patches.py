"""The squares that a network is trained on and applied to."""

from boss_core.programs.recipe import Model
from boss_core.tasks.segmentation import FIXED_PATCHES, Patch


def patch_of(model: Model) -> Patch:
    return FIXED_PATCHES.get(model.name or "") or model.patch or Patch()
