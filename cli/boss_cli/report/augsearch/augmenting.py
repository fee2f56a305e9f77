"""Applies a sub-policy with the trainer's own code. Nothing else in a report needs PyTorch."""

import zlib

import numpy as np
import torch

from boss_core.api.policy import PolicySource, SubPolicy, describe
from boss_trainer.augment import BatchPolicy


def augmented(images: np.ndarray, sub_policy: SubPolicy) -> np.ndarray:
    _, height, width, _ = images.shape
    fill = images.mean(axis=(0, 1, 2)).round().astype(int).tolist()
    policy = BatchPolicy(PolicySource(sub_policies=[sub_policy]), height, width, fill)
    # With one seed for all, the same images would escape every sub-policy.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(zlib.crc32(describe(sub_policy).encode()))
        return policy(torch.tensor(images)).numpy()
