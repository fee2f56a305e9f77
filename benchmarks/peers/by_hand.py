"""A fine-tune as one writes it with PyTorch and timm alone, and Optuna's TPE around it."""

import copy
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import optuna
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.transforms import v2

BATCH_SIZE = 32
WEIGHT_DECAY = 0.05


class Trained(NamedTuple):
    validation: float
    network: nn.Module


class Workshop:
    def __init__(self, data: Path, model: str, side: int, seed: int) -> None:
        self._model, self._side, self._seed = model, side, seed
        self._configuration = usual = timm.models.get_pretrained_cfg(model)
        self._normalize = v2.Normalize(usual.mean, usual.std)
        with np.load(data) as arrays:
            self._splits = {
                name: (self._resized(arrays[f"{name}_images"]), arrays[f"{name}_labels"])
                for name in ("train", "val", "test")
            }

    def fine_tune(self, epochs: int, rate: float, decay: float = WEIGHT_DECAY) -> Trained:
        """AdamW, one cycle, random resized crops and label smoothing. The best epoch is kept."""
        torch.manual_seed(self._seed)
        images, labels = self._splits["train"]
        sized = {"img_size": self._side} if self._configuration.fixed_input_size else {}
        network = timm.create_model(self._model, True, num_classes=int(labels.max()) + 1, **sized)
        network = network.to(memory_format=torch.channels_last)
        optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
        steps = epochs * math.ceil(len(labels) / BATCH_SIZE)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps)
        crop = v2.RandomResizedCrop(self._side, scale=(0.5, 1))
        best = Trained(-1, network)
        for _ in range(epochs):
            network.train()
            for batch in torch.randperm(len(labels)).split(BATCH_SIZE):
                inputs = self._normalize(torch.stack([crop(image) for image in images[batch]]))
                targets = torch.from_numpy(labels)[batch]
                functional.cross_entropy(network(inputs), targets, label_smoothing=0.1).backward()
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
            if (score := self.score(network, "val")) > best.validation:
                best = Trained(score, copy.deepcopy(network))
        return best

    def search(self, trials: int, epochs: int, rate: float) -> Trained:
        """Search from the known good rate, and use the scores from the third trial on."""
        sampler = optuna.samplers.TPESampler(n_startup_trials=2, seed=self._seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.enqueue_trial({"rate": rate, "decay": WEIGHT_DECAY})
        results = []
        for _ in range(trials):
            trial = study.ask()
            drawn = trial.suggest_float("rate", rate / 5, rate * 5, log=True)
            decay = trial.suggest_float("decay", 1e-3, 0.3, log=True)
            results.append(self.fine_tune(epochs, drawn, decay))
            study.tell(trial, results[-1].validation)
        return max(results, key=lambda trained: trained.validation)

    @torch.no_grad()
    def score(self, network: nn.Module, split: str) -> float:
        images, labels = self._splits[split]
        outputs = torch.cat([network.eval()(self._normalize(some)) for some in images.split(128)])
        return float((outputs.argmax(1).numpy() == labels).mean())

    def _resized(self, pixels: np.ndarray) -> Tensor:
        images = torch.from_numpy(pixels).reshape(*pixels.shape[:3], -1).permute(0, 3, 1, 2) / 255
        return v2.functional.resize(images, [self._side] * 2).expand(-1, 3, -1, -1)
