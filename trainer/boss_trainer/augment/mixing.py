"""Soft labels: label smoothing (Szegedy et al., 2016) and mixup (Zhang et al., 2018)."""

import torch
from torch import Tensor


def smoothed(labels: Tensor, classes: int, share: float) -> Tensor:
    """Return class probabilities, of which `share` is spread evenly over all classes."""
    if labels.ndim > 1:  # a row of targets is soft already
        return labels
    is_own = labels[:, None] == torch.arange(classes, device=labels.device)
    return is_own * (1 - share) + share / classes


def mixup(images: Tensor, targets: Tensor, alpha: float) -> tuple[Tensor, Tensor]:
    """Blend each image with the one before it, which is random as batches are shuffled."""
    if not alpha:
        return images, targets
    alphas = torch.full((len(images),), alpha, device=images.device)
    # Its check of the arguments would wait for the GPU.
    shares = torch.distributions.Beta(alphas, alphas, validate_args=False).sample()
    theirs = torch.minimum(shares, 1 - shares)
    return (
        images.lerp(images.roll(1, 0), theirs.view(-1, 1, 1, 1)),
        targets.lerp(targets.roll(1, 0), theirs.view(-1, 1).to(targets.dtype)),
    )
