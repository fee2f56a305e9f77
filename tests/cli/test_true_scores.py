"""Whatever a script's habits, a published score is that of the stored model."""

import json
import os
import re
import sys
import zipfile
from pathlib import Path

import pytest

from tests.builders import manifest

SCRIPT = Path(__file__).with_name("habitual_script.py")
TRIALS = 16
CAUSES = "not clear which epoch|scores in 5 epochs|not a finite number"


@pytest.mark.parametrize("seed", range(int(os.getenv("BOSS_TEST_SEEDS", "1"))))
def test_each_model_has_its_published_score_or_its_trial_ends_with_the_cause(boss, seed):
    arguments = [seed, "{trial}", "{dir}", Path.cwd()]
    script = {"command": [*map(str, [sys.executable, "-S", SCRIPT, *arguments]), "{epochs}"]}
    spec = {
        "script": script | {"checkpoint": "model"},
        "metric": {"name": "acc", "goal": "Maximize"},
        "training": {"epochs": 5, "selectEpoch": "Auto"},
        "trials": {"total": TRIALS, "parallel": 1},
        "distillation": {"topK": TRIALS},
    }
    Path("study.yaml").write_text(json.dumps(manifest(**spec)))
    ran = boss("run", "study.yaml")
    if ran.exit_code:  # at its first trial
        assert re.search(f"Blocked .*({CAUSES}).*The lines that matched", ran.stderr, re.DOTALL)
        return

    rows = json.loads(boss("trials", "study", "-o", "json").stdout)
    scored = [row for row in rows if row["score"] is not None]
    for row in rows:
        if row in scored:
            # It may be an earlier attempt's, if that one did better.
            [kept] = Path(f"boss-runs/local/study/trial-{row['trial']}").glob("*/checkpoint/*")
            stored = zipfile.ZipFile(kept)
            models = [float(stored.read(name)) for name in stored.namelist()]
            assert row["score"] in models, boss("logs", "study", "--trial", row["trial"]).stdout
        else:
            assert re.search(CAUSES, row["message"])
    assert len(scored) >= TRIALS / 4

    boss("pull", "study", "--out", "winner")
    published = json.loads(Path("winner/winner.json").read_text())["score"]
    assert published == max(row["score"] for row in scored)
    assert published in [float(file.read_text()) for file in Path("winner/model").iterdir()]
