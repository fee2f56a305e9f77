"""The baselines of speed.py: a loop as the papers' authors write it, and the floor under any."""

import copy
import io
import os
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

from boss_core.programs.recipe.assignments import Train
from boss_core.store import Store
from boss_trainer.data import Split, open_data
from boss_trainer.models import build_model, weights
from boss_trainer.runtime import mixed_precision

MOST_WORKERS = 4


class Pictures(Dataset[tuple[Tensor, int]]):
    """A Dataset like torchvision's CIFAR10: an array in memory, and Pillow for each image."""

    def __init__(self, split: Split, steps: list[Any]) -> None:
        self.images, self.labels = np.concatenate([*split.chunks()]), split.labels.tolist()
        self.transform = transforms.Compose(steps)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return self.transform(Image.fromarray(self.images[index])), self.labels[index]


class Cutout:
    def __init__(self, size: int) -> None:
        self.half = size // 2

    def __call__(self, image: Tensor) -> Tensor:
        y, x = (np.random.randint(side) for side in image.shape[1:])
        image[:, max(0, y - self.half) : y + self.half, max(0, x - self.half) : x + self.half] = 0
        return image


class Trainer:
    """A plain training loop. If `tuned`, it uses channels-last and a trial's precision."""

    def __init__(
        self,
        assignment: Train,
        store: Store,
        device: str,
        *,
        tuned: bool,
        fused: bool = False,
    ) -> None:
        torch.manual_seed(assignment.seed)
        torch.backends.cudnn.benchmark = True
        self.data = open_data(assignment, store, lambda: None)
        self.assignment, self.device = assignment, device
        precision = assignment.training.precision
        self.bf16 = tuned and mixed_precision.uses_bf16(precision, torch.device(device))
        self.layout = torch.channels_last if tuned else torch.contiguous_format
        self.model, self.teacher = self._network(), None
        if assignment.teacher:
            self.teacher = self._network().eval()
            stored = store.read(assignment.teacher.key, limit=2**30)
            self.teacher.load_state_dict(weights.from_bytes(stored))
        rate, momentum, decay = map(
            assignment.parameters.get, ("learningRate", "momentum", "weightDecay")
        )
        self.optimizer = torch.optim.SGD(
            self.model.parameters(), rate, momentum, weight_decay=decay, fused=fused or None
        )

    def step(self, images: Tensor, labels: Tensor) -> Tensor:
        with torch.autocast(self.device, torch.bfloat16, enabled=self.bf16):
            logits = self.model(images)
            loss = functional.cross_entropy(logits, labels)
            if self.teacher:
                with torch.no_grad():
                    target = self.teacher(images)
                alpha = self.assignment.parameters["alpha"]
                loss = alpha * loss + (1 - alpha) * functional.mse_loss(logits, target)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss

    def whole_trial(self) -> float:
        """Returns the best validation accuracy."""
        form, training = self.data.preprocessing, self.assignment.training
        plain = [transforms.ToTensor(), transforms.Normalize(form.mean, form.std)]
        augmented = [transforms.RandomCrop(32, 4), transforms.RandomHorizontalFlip(), *plain]
        if training.augmentation.policy:
            policy = transforms.AutoAugment(transforms.AutoAugmentPolicy.CIFAR10)
            augmented = [policy, *augmented, Cutout(training.augmentation.cutout)]
        train = self._loader(Pictures(self.data.train(), augmented), shuffle=True)
        validation = self._loader(Pictures(self.data.validation(), plain), shuffle=False)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(self.optimizer, training.epochs)
        best, best_weights = -1.0, None
        for _ in range(training.epochs):
            self.model.train()
            for images, labels in train:
                self.step(*self._to_device(images, labels)).item()  # for the progress bar
            schedule.step()
            if (accuracy := self._accuracy(validation)) > best:
                best, best_weights = accuracy, copy.deepcopy(self.model.state_dict())
        torch.save(best_weights, io.BytesIO())
        return best

    def floor(self) -> None:
        """Take as many steps as a trial does, all on one batch that is already on the device."""
        size, count = int(self.assignment.parameters["batchSize"]), len(self.data.train().labels)
        batch = self._to_device(torch.randn(size, 3, 32, 32), torch.arange(size) % 10)
        for _ in range(self.assignment.training.epochs * count // size):
            loss = self.step(*batch)
        loss.item()

    @torch.no_grad()
    def _accuracy(self, loader: DataLoader[Any]) -> float:
        self.model.eval()
        right = []
        for images, labels in (self._to_device(*batch) for batch in loader):
            with torch.autocast(self.device, torch.bfloat16, enabled=self.bf16):
                right += (self.model(images).argmax(1) == labels).tolist()
        return sum(right) / len(right)

    def _network(self) -> nn.Module:
        model = build_model(str(self.assignment.model.name), (32, 32, 3), len(self.data.classes))
        return model.to(self.device, memory_format=self.layout)

    def _to_device(self, images: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        images = images.to(self.device, non_blocking=True, memory_format=self.layout)
        return images, labels.to(self.device, non_blocking=True)

    def _loader(self, pictures: Pictures, shuffle: bool) -> DataLoader[Any]:
        return DataLoader(
            pictures,
            int(self.assignment.parameters["batchSize"]),
            shuffle,
            num_workers=min(MOST_WORKERS, len(os.sched_getaffinity(0))),
            pin_memory=self.device == "cuda",
        )
