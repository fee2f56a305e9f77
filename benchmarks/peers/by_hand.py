"""A fine-tune as one writes it with PyTorch and timm alone. It saves its test predictions.

python -m benchmarks.peers.by_hand SAMPLE OUT.npy MultiLabel|Regression SEED
"""

import math
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from sklearn.preprocessing import MultiLabelBinarizer
from torch import Tensor, nn
from torch.nn import functional
from torchvision import transforms

from benchmarks.peers.probe import BATCH_SIZE, apply, pretrained, read_split

MODEL = "resnet18.a1_in1k"
SIDE = 128
EPOCHS = 10
RATE = 3e-3  # the best of three for this network, on CIFAR-10


def fine_tune(
    images: Tensor, targets: Tensor, loss: Callable[[Tensor, Tensor], Tensor]
) -> nn.Module:
    """Train on every image with AdamW, one cycle and random resized crops."""
    network = pretrained(MODEL, targets.shape[1]).train()
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.05, fused=True)
    batches = math.ceil(len(images) / BATCH_SIZE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, total_steps=EPOCHS * batches)
    crop = transforms.RandomResizedCrop(SIDE, scale=(0.7, 1))
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(images)).tensor_split(batches):
            outputs = network(torch.stack([crop(image) for image in images[batch]]))
            loss(outputs, targets[batch]).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    return network


def main(sample: str, out: str, task: str, seed: str) -> None:
    torch.manual_seed(int(seed))
    images, labels = read_split(Path(sample), "train", SIDE)
    if task == "MultiLabel":
        targets = MultiLabelBinarizer().fit_transform([label.split("|") for label in labels])
        loss = functional.binary_cross_entropy_with_logits
    else:
        targets, loss = np.array(labels, float)[:, None], functional.mse_loss
    network = fine_tune(images, torch.tensor(targets, dtype=torch.float32), loss)
    np.save(out, apply(network, read_split(Path(sample), "test", SIDE)[0]))


if __name__ == "__main__":
    main(*sys.argv[1:])
