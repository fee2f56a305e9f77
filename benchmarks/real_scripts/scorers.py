"""Loads each pulled winner with its own framework, and scores it without the training loop."""

import csv
import random
import runpy
import statistics
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from benchmarks.real_scripts.cases import TIMM_MODEL, TIMM_SIDE

SIGMAS = 4  # for the scripts that score on random batches
ROUNDING = 1e-5  # of float32 sums in another order


class Score(NamedTuple):
    value: float
    tolerance: float
    stored: float | None = None
    """The score that the script wrote into the checkpoint."""
    accuracy: float | None = None
    """Where the value is a loss, and the script reports both."""


def nanogpt(winner: Path, folder: Path) -> Score:
    """Score the whole split. The script's score is the mean of a sample of its windows."""
    saved, code = torch.load(winner), runpy.run_path(str(folder / "model.py"))
    model, config = code["GPT"](code["GPTConfig"](**saved["model_args"])).eval(), saved["config"]
    model.load_state_dict(saved["model"])
    tokens = np.fromfile(folder / "data" / config["dataset"] / "val.bin", np.uint16)
    size = config["block_size"]
    windows = torch.from_numpy(tokens.astype("int64")).unfold(0, size + 1, size)
    losses = [model(w[None, :-1], w[None, 1:])[1].item() for w in windows]
    error = statistics.stdev(losses) / (config["eval_iters"] * config["batch_size"]) ** 0.5
    return Score(statistics.mean(losses), SIGMAS * error, float(saved["best_val_loss"]))


def makemore(winner: Path, folder: Path) -> Score:
    """Repeat the script's draw: the mean loss of ten random batches that cover the split."""
    code = runpy.run_path(str(folder / "makemore.py"))
    torch.manual_seed(3407)  # its default, which draws the split
    _, split = code["create_datasets"](folder / "names.txt")
    sizes = split.get_output_length(), split.get_vocab_size()
    model = code["Transformer"](code["ModelConfig"](*sizes, n_layer=1, n_embd=16)).eval()
    model.load_state_dict(torch.load(winner))
    x, y = map(torch.stack, zip(*(split[i] for i in range(len(split))), strict=True))
    draws = [
        statistics.mean(model(x[b], y[b])[1].item() for b in torch.randperm(len(x)).split(100))
        for _ in range(50)
    ]
    return Score(statistics.mean(draws), SIGMAS * statistics.stdev(draws))


def timm(winner: Path, folder: Path) -> Score:
    import timm
    from torchvision.datasets import ImageFolder

    model = timm.create_model(TIMM_MODEL, num_classes=10, checkpoint_path=str(winner)).eval()
    settings = timm.data.resolve_data_config({"img_size": TIMM_SIDE}, model=model)
    split = ImageFolder(folder / "images/val", timm.data.create_transform(**settings))
    right = sum(model(image[None]).argmax().item() == label for image, label in split)
    return Score(100 * right / len(split), ROUNDING)


def huggingface(winner: Path, folder: Path) -> Score:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    with (folder / "texts.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    random.Random(0).shuffle(rows)
    rows = rows[: len(rows) // 5]
    model = AutoModelForSequenceClassification.from_pretrained(winner).eval()
    texts, names = [row["text"] for row in rows], [*model.config.id2label.values()]
    batch = AutoTokenizer.from_pretrained(winner)(
        texts, truncation=True, max_length=16, padding=True, return_tensors="pt"
    )
    labels = torch.tensor([names.index(row["label"]) for row in rows])
    score = _of_probabilities(labels.numpy(), model(**batch).logits.softmax(1).numpy())
    return score._replace(tolerance=ROUNDING + 5e-4 * score.value)  # it prints four digits


def lightning(winner: Path, folder: Path) -> Score:
    model = runpy.run_path(str(folder / "train.py"))["Classifier"]().eval()
    model.load_state_dict(torch.load(winner)["state_dict"])
    images, labels = _digits()
    return _of_probabilities(labels, model(torch.tensor(images / 16).float()).softmax(1).numpy())


def keras(winner: Path, folder: Path) -> Score:
    import keras

    images, labels = _digits()
    probabilities = keras.saving.load_model(winner).predict(images / 16, verbose=0)
    return _of_probabilities(labels, probabilities)


def lightgbm(winner: Path, folder: Path) -> Score:
    import lightgbm

    images, labels = _digits()
    return Score(log_loss(labels, lightgbm.Booster(model_file=winner).predict(images)), ROUNDING)


def _of_probabilities(labels: np.ndarray, probabilities: np.ndarray) -> Score:
    loss = log_loss(labels, probabilities, labels=range(probabilities.shape[1]))
    return Score(loss, ROUNDING, accuracy=float((probabilities.argmax(1) == labels).mean()))


def _digits() -> tuple[np.ndarray, np.ndarray]:
    _, images, _, labels = train_test_split(*load_digits(return_X_y=True), random_state=0)
    return images, labels


@torch.no_grad()
def score(name: str, winner: Path, folder: Path) -> Score:
    return globals()[name](winner, folder)
