"""Runs the manifests of examples/real-scripts on stand-ins, through an eviction."""

import json
import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.testbed import ROOT

EXAMPLES = sorted((ROOT / "examples/real-scripts").glob("*/study.yaml"))
# How long the model had been trained after each epoch of two trials, of 1 and 4 epochs.
RESUMED_WARM_START = "1 2 3 evicted 4 5"
EPOCHS = {"lightning": "1 1 2 evicted 3 4", "lightgbm": "1 2 3 evicted 2 3 4 5"}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.parent.name)
def test_the_winner_has_its_score_and_its_parameters(example, boss, monkeypatch):
    name, manifest = example.parent.name, YAML(typ="safe").load(example)
    assert len(example.read_text().splitlines()) <= 25
    manifest["spec"] |= {"budget": {"epochs": 5}, "trials": {"total": 2, "parallel": 1}}
    Path("study.yaml").write_text(json.dumps(manifest))
    shutil.copy(Path(__file__).with_name("stand_ins.py"), manifest["spec"]["script"]["command"][1])
    (log := Path.cwd() / "boss-runs/epochs").parent.mkdir()  # which trials get no copy of
    log.touch()
    monkeypatch.setenv("EPOCHS_LOG", str(log))
    monkeypatch.setenv("STAND_IN", name)

    result = boss("run", "study.yaml")
    assert result.exit_code == 0, result.output
    assert log.read_text() == EPOCHS.get(name, RESUMED_WARM_START)

    boss("pull", name, "--out=winner")
    card = json.loads(Path("winner/winner.json").read_text())
    [model] = (json.loads(Path("winner", file).read_text()) for file in card["files"])
    parameters, loss = card["lineage"]["parameters"], 1 / (1 + len(model["rates"]))
    assert card["score"] == pytest.approx(1 - loss if name == "timm" else loss, abs=1e-4)
    assert model["rates"][-4:] == [parameters["lr"]] * 4
    if name == "nanogpt":
        assert model["decay"] == parameters["decay"]
