"""MultiLabel and Regression, from an index to their predictions."""

import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn import metrics

from boss_cli.report.page import _TEMPLATES as page_templates
from boss_core.programs.recipe.model_card import ModelCard, OutputScale
from boss_trainer.exported import load
from boss_trainer.tasks.multi_label.task import MultiLabel
from boss_trainer.tasks.predictor import Request
from boss_trainer.tasks.registry import definition_of
from boss_trainer.tasks.regression.task import Regression
from boss_trainer.tasks.report import ExportedFiles
from tests.builders import frozen_spec

LEVELS = np.random.default_rng(0).random((80, 2))
HELD_OUT = 20


def labels_score(rows):
    found = [[name in row[1].split("|") for name in ("red", "green")] for row in rows]
    return metrics.f1_score(LEVELS[:HELD_OUT] > 0.6, found, average="macro")


def values_score(rows):
    return metrics.r2_score(2e9 + 50 * LEVELS[:HELD_OUT, 0], [value for _, value in rows])


@pytest.mark.parametrize(
    ("task", "metric", "cell", "score"),
    [
        (
            "MultiLabel",
            "f1",
            lambda r, g: f"{'red' * int(r > 0.6)}|{'green' * int(g > 0.6)}",
            labels_score,
        ),
        ("Regression", "r2", lambda r, _: 2e9 + 50 * r, values_score),
    ],
)
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_winners_predictions_give_its_test_score(
    attempt, tmp_path, task, metric, cell, score, device
):
    (images := tmp_path / "images").mkdir()
    random, lines = np.random.default_rng(1), ["file,label,split"]
    for n, (red, green) in enumerate(LEVELS):
        pixels = 200 * np.array([red, green, 0]) + random.integers(50, size=(8, 8, 3))
        Image.fromarray(pixels.astype(np.uint8)).save(images / f"{n:02}.png")
        lines.append(f"{n:02}.png,{cell(red, green)},{'test' if n < HELD_OUT else 'train'}")
    shutil.copy(images / "79.png", images / "copy.png")
    (images / "labels.csv").write_text(
        "\n".join([*lines, f"copy.png,{cell(*1 - LEVELS[79])},test"])
    )
    fields = {
        "device": device,
        "task": task,
        "metric": {"name": metric},
        "dataset": {"uri": str(images), "index": {"path": "labels.csv"}, "validation": 10},
        "training": {"epochs": 6},
        "parameters": {"learningRate": 0.01, "batchSize": 8},
    }
    prepared = attempt(prepare=True, **fields)
    assert {"CopiesAcrossSplits", "ConflictingLabels"} <= {
        w.reason for w in prepared.result.warnings
    }
    fields["data"] = {"key": f"{prepared.key}/data.json", "digest": prepared.result.data}
    trained = attempt(**fields, regularizers={"mixup": 0.1})
    export = attempt(winner=trained.checkpoint, refit={"epochs": 2}, **fields)
    folder = export.store.path_of(export.key)
    card, definition = (
        ModelCard.model_validate_json(export.read("model.json")),
        definition_of(task),
    )

    predictor = definition.predictor(Request(folder, card, out=None, force=False))
    rows = [*predictor.rows(load(folder), sorted(images.glob("*.png"))[:HELD_OUT], images)]

    assert score(rows) == pytest.approx(export.result.score, abs=1e-4)
    assert export.result.score > 0.7
    files = ExportedFiles(
        lambda n, kind: kind.model_validate_json(export.read(n)), card, False, True
    )
    template, section = definition.report_section(files)
    page = page_templates.from_string(template.read_text()).render(
        section=section, spec=frozen_spec()
    )
    assert f"{HELD_OUT} images of the test split" in " ".join(page.split())


@pytest.mark.parametrize(
    ("metric", "reference"),
    [("meanAveragePrecision", metrics.average_precision_score), ("auc", metrics.roc_auc_score)],
)
def test_a_label_that_the_split_lacks_is_left_out_of_the_mean(metric, reference):
    outputs, targets = torch.randn(40, 3), (torch.arange(120).view(40, 3) % 4 == 0).float()
    targets[:, 2] = 0
    task = MultiLabel(metric, OutputScale(offset=[0, -1, -2], thresholds=[0.5] * 3), "cpu")
    assert task.score([(outputs, targets)]) == pytest.approx(
        reference(targets[:, :2], outputs[:, :2])
    )


@pytest.mark.parametrize(("metric", "score"), [("mae", 3.5), ("rmse", 12.5**0.5), ("r2", 0.875)])
def test_a_regression_is_scored_in_the_unit_of_its_targets(metric, score):
    task = Regression(metric, OutputScale(offset=[100], scale=10))
    batch = torch.tensor([[-0.7], [1.4]]), torch.tensor([[90.0], [110.0]])
    assert task.score([batch]) == pytest.approx(score)
