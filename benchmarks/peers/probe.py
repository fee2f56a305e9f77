"""A linear probe as one writes it with timm and scikit-learn. It saves its test predictions.

python -m benchmarks.peers.probe SAMPLE OUT.npy MODEL
"""

import csv
import sys
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import Tensor, nn
from torchvision import transforms

SIDE = 224
BATCH_SIZE = 16


def read_split(sample: Path, split: str, side: int = SIDE) -> tuple[Tensor, list[str]]:
    """Return a split's images, from 0 to 1, and their labels."""
    with (sample / "labels.csv").open() as index:
        rows = [row for row in csv.DictReader(index) if row["split"] == split]
    read = transforms.Compose([transforms.Resize((side, side)), transforms.ToTensor()])
    images = [read(Image.open(sample / row["file"]).convert("RGB")) for row in rows]
    return torch.stack(images), [row["label"] for row in rows]


def pretrained(model: str, outputs: int) -> nn.Module:
    """Return the network behind its normalisation. With no outputs, it gives its features."""
    usual = timm.models.get_pretrained_cfg(model)
    sized = {"img_size": SIDE} if usual.fixed_input_size else {}
    network = timm.create_model(model, pretrained=True, num_classes=outputs, **sized)
    whole = nn.Sequential(transforms.Normalize(usual.mean, usual.std), network)
    return whole.to(memory_format=torch.channels_last)


@torch.no_grad()
def apply(network: nn.Module, images: Tensor) -> np.ndarray:
    return torch.cat([network.eval()(batch) for batch in images.split(BATCH_SIZE)]).numpy()


def main(sample: str, out: str, model: str) -> None:
    backbone = pretrained(model, 0)
    images, labels = read_split(Path(sample), "train")
    head = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    head.fit(apply(backbone, images), labels)
    np.save(out, head.predict(apply(backbone, read_split(Path(sample), "test")[0])))


if __name__ == "__main__":
    main(*sys.argv[1:])
