"""Augmentation of whole batches, shaped (N, H, W, C). Each image makes its own random draws."""

from boss_trainer.augment.basic import crop_and_flip, cutout, jitter
from boss_trainer.augment.mixing import mixup, smoothed
from boss_trainer.augment.policies import BatchPolicy
from boss_trainer.augment.resized_crops import resized_crop

__all__ = ["BatchPolicy", "crop_and_flip", "cutout", "jitter", "mixup", "resized_crop", "smoothed"]
