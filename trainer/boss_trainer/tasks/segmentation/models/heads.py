"""What a network for InstanceSegmentation returns: maps shaped (N, C, H, W), by MONAI's names."""

from torch import Tensor

NUCLEUS = "nucleus_prediction"  # logits of background and nucleus
HOVER = "horizontal_vertical"  # x and y from the nucleus's centre, from -1 to 1
TYPE = "type_prediction"  # logits of background and each type, if there are types

Maps = dict[str, Tensor]


def channels_by_head(classes: int) -> dict[str, int]:
    """Return each head's channels. `classes` includes the background, and is 0 with no types."""
    return {NUCLEUS: 2, HOVER: 2} | ({TYPE: classes} if classes else {})
