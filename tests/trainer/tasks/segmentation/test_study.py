"""Segmentation from end to end: training, distilling, resuming, the winner and the report."""

import base64
import io
import re

import numpy as np
import onnxruntime
import pytest
import torch
from optuna.storages import InMemoryStorage
from PIL import Image
from skimage import draw
from torch.nn.modules.module import register_module_forward_pre_hook

from boss_client.manifests import read_manifests
from boss_trainer.exported import load
from boss_trainer.tasks.segmentation.metrics import mean_panoptic_quality
from boss_trainer.tasks.segmentation.models.heads import HOVER, NUCLEUS, TYPE
from boss_trainer.tasks.segmentation.nuclei import Nuclei
from boss_trainer.tasks.segmentation.outlines import OUTLINES_FILE, Outlines
from tests.cli.report.pages import FIXED, Page, scripted
from tests.operator.rig import Rig
from tests.testbed import ROOT
from tests.trainer.jobs.test_resuming import unbroken_and_resumed
from tests.trainer.tasks.segmentation.slides import (
    CLASS_OF_LABEL,
    TYPES,
    fill,
    fill_like_consep,
    slide,
)

PARAMETERS = {"learningRate": 0.01, "batchSize": 8, "alpha": 0.5}
TRAINING = {"optimizer": {"name": "adam"}, "augmentation": {"flip": True}}
SHORT = {"epochs": 1, "schedule": {}}
TEST_SIZE = (50, 75)


class Unpadded(torch.nn.Conv2d):
    """Like HoVer-Net, it gives maps that are smaller than its input."""

    def __init__(self, input_shape):
        super().__init__(input_shape[0], 4, 9)

    def forward(self, images):
        return dict(zip([HOVER, NUCLEUS], super().forward(images).chunk(2, 1), strict=True))


OWN_MODEL = {"factory": f"{__name__}:Unpadded", "patch": {"size": 32, "margin": 4}}


@pytest.fixture
def folder(tmp_path):
    fill(tmp_path / "data/train", [(48, 48), (72, 96), (96, 96), (96, 72)])
    fill(tmp_path / "data/val", [(48, 72)], first=4)
    fill(tmp_path / "data/test", [TEST_SIZE], first=5)
    return tmp_path / "data"


def report_on(exported, folder, **spec):
    rig = Rig(InMemoryStorage(), folder, parameters=FIXED, trials={"total": 1}, **spec)
    rig.run_to_the_end(scripted)
    for name in (OUTLINES_FILE, "model.json"):
        rig.store.write(f"{rig.reconciler.ledger.export.attempt.key}/{name}", exported.read(name))
    assert "outlines" not in Page(rig.store)
    return Page(rig.store, images=True)


def test_a_winner_finds_typed_nuclei_and_the_report_outlines_them(
    attempt, prepare, folder, tmp_path
):
    fields = prepare(folder, types=TYPES) | {"metric": {"name": "mpq"}}
    trained = attempt(PARAMETERS, training=TRAINING | {"epochs": 14}, **fields)
    exported = attempt(PARAMETERS, winner=trained.checkpoint, **fields)
    assert exported.result.score > 0.7

    model = load(exported.store.path_of(exported.key))
    pixels, labels, types = slide(5, TEST_SIZE)
    true = Nuclei.untyped(labels)
    true.types[labels] = CLASS_OF_LABEL[types]
    found = model.segment(folder / "test/images/5.png")
    assert model.classes == ["background", "bright", "dim"]
    assert mean_panoptic_quality(found, true) == pytest.approx(exported.result.score, abs=0.01)

    [sample] = Outlines.model_validate_json(exported.read(OUTLINES_FILE)).samples
    picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(sample.jpeg))), int)
    assert np.abs(picture - pixels).mean() < 5
    for outlines, nuclei in ((sample.true, true), (sample.predicted, found)):
        filled = sum(
            one.type * draw.polygon2mask(TEST_SIZE, np.array(one.points)[:, ::-1] - 0.5)
            for one in outlines
        )
        assert (filled == nuclei.type_map()).mean() > 0.98

    spec = {name: fields[name] for name in ("task", "model", "metric")}
    page = report_on(exported, tmp_path / "study", dataset=fields["dataset"].to_dict(), **spec)
    assert f"bright dim True Predicted PQ {sample.pq:.4f}" in page["outlines"]
    paths = re.findall(r'<path stroke="#\w+" d="([^"]*)"', page.html)
    assert "".join(paths).count("M") == true.count + found.count


def test_a_distilling_trial_resumes_to_the_same_weights(attempt, prepare, folder):
    fields = prepare(folder) | {"parameters": PARAMETERS, "training": TRAINING | {"epochs": 2}}
    parent = attempt(**fields).checkpoint
    unbroken, resume = unbroken_and_resumed(attempt, 1, student=parent, teacher=parent, **fields)
    torch.testing.assert_close(resume().weights, unbroken.weights, rtol=0, atol=0)
    assert attempt(student=parent, **fields).result.weights != unbroken.result.weights


def test_a_factorys_unpadded_network_trains_in_parts_and_exports_to_onnx(attempt, prepare, folder):
    training = TRAINING | {"epochs": 2, "microBatchSize": 4}
    fields = prepare(folder) | {"model": OWN_MODEL, "training": training}
    sizes = []
    with register_module_forward_pre_hook(
        lambda module, inputs: sizes.append(len(inputs[0])) if type(module) is Unpadded else None
    ):
        trained = attempt(PARAMETERS, **fields)
    assert max(sizes) == 4
    assert trained.result.epochs[1].loss < trained.result.epochs[0].loss

    exported = attempt(
        PARAMETERS, winner=trained.checkpoint, export={"formats": ["onnx"]}, **fields
    )
    model = load(exported.store.path_of(exported.key), factory=Unpadded)
    session = onnxruntime.InferenceSession(exported.read("model.onnx"))
    patches = torch.rand(3, 1, 32, 32)
    answers = session.run([NUCLEUS, HOVER], {"inputs": patches.numpy()})
    for answer, name in zip(answers, [NUCLEUS, HOVER], strict=True):
        assert answer == pytest.approx(model(patches)[name].numpy(), abs=1e-4)
    assert model.segment(Image.fromarray(slide(0, (40, 90))[0])).instances.shape == (40, 90)
    with pytest.raises(ValueError, match="at least 16 pixels"):
        model.segment(Image.new("L", (90, 10)))


@pytest.mark.parametrize(("name", "classes"), [("consep", 5), ("cpm17", 0)])
def test_a_trial_of_table_6_runs_shrunken(attempt, prepare, tmp_path, name, classes):
    *_, boss = read_manifests([ROOT / f"examples/papers/boss-table6-{name}.yaml"])
    spec = boss.resource.spec
    for split, first in (("Train", 0), ("Test", 2)):
        fill_like_consep(tmp_path / "data" / split, [(72, 72), (48, 60)], first, kinds=7)
    fields = prepare(tmp_path / "data", types=spec.dataset.types, selectOn="Test")
    fields |= {"metric": spec.metric, "training": spec.training.to_dict() | SHORT}
    parent = attempt(PARAMETERS, **fields).checkpoint
    child = attempt(PARAMETERS, student=parent, teacher=parent, **fields)
    assert child.result.outcome == "Succeeded"
    assert len(child.weights.get(f"heads.{TYPE}.bias", [])) == 4 * classes
