"""A user's path from 16-bit files and a spreadsheet to a pulled model."""

import csv
import html
import json

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score

import boss_client
from boss_cli.report import render
from boss_core.store import FolderStore
from boss_trainer.exported import load
from tests.builders import manifest


def write_scans(folder):
    """12-bit scans of many sizes. A finding is a faintly brighter top half."""
    random, rows = np.random.default_rng(0), []
    folder.mkdir()
    for number in range(120):
        side, finding = random.integers(20, 40), number % 2
        pixels = random.normal(2000, 300, (side, side))
        pixels[: side // 2] += 100 * finding
        Image.fromarray(pixels.astype(np.uint16)).save(folder / f"{number}.PNG")
        rows.append([f"{number}.PNG", finding, number // 4, "test" if number >= 80 else "train"])
    with (folder / "labels.csv").open("w", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows([["file", "label", "patient", "split"], *rows])
    return [folder / row[0] for row in rows[80:]], [row[1] for row in rows[80:]]


def test_the_pulled_model_gives_the_reported_test_score_in_torch_and_in_onnx(boss, tmp_path):
    files, findings = write_scans(tmp_path / "scans")
    study = manifest(
        dataset={
            "uri": "scans",
            "index": {"path": "labels.csv", "group": "patient", "split": "split"},
            "imageSize": {"height": 12, "width": 12},
            "validation": 0.2,
        },
        metric={"name": "auc"},
        training={"epochs": 3, "optimizer": {"name": "adamw"}},
        parameters={"learningRate": {"value": 1e-3}, "batchSize": {"value": 16}},
        trials={"total": 1},
        export={"formats": ["onnx"], "uri": "copy"},
    )
    (tmp_path / "study.yaml").write_text(json.dumps(study))
    ran = boss("run", "study.yaml", "-o", "json")
    status = json.loads(ran.stdout)["status"]
    boss("pull", "study", "--out=winner")
    assert "dataChanged" not in status

    message = status["warnings"][0]["message"]
    assert ran.stderr.index(f"warning (SmallValidation): {message}") < ran.stderr.index("trial 0")
    page = render("study", FolderStore(tmp_path / "boss-runs/local/study"))
    assert f'<p class="flag">{message}</p>' in html.unescape(page)

    model = load(tmp_path / "winner")
    images = model.preprocess(*files)
    session = onnxruntime.InferenceSession(tmp_path / "copy/model.onnx")
    [from_onnx] = session.run(None, {"inputs": images.numpy()})
    for logits in (model(images).numpy(), from_onnx):
        auc = roc_auc_score(findings, logits[:, 1] - logits[:, 0])
        assert auc == pytest.approx(status["best"]["testScore"])
    rows = boss_client.find("study").predict(*files, all_classes=True)
    odds = np.exp(from_onnx[:, 1] - from_onnx[:, 0])
    np.testing.assert_allclose([row["p(1)"] for row in rows], odds / (1 + odds), atol=1e-4)
    assert status["best"]["testScore"] > 0.6
    assert model.classes == ["0", "1"]
