"""Whatever one attempt writes, its study ends, and what it stored can be read back."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.storages import InMemoryStorage

from boss_client.storage.published import read_trials
from tests.fuzz.documents import bad_json
from tests.fuzz.harness import capped, fuzzing
from tests.operator.rig import Rig
from tests.stand_in_trainer import publish

STUDIES = {
    "study": {"trials": {"total": 3, "parallel": 1}, "dataset": {"uri": "s3://a/b"}},
    "pruned": {"trials": {"total": 3, "timeoutSeconds": 9000}, "pruner": {"name": "hyperband"}},
    "budget": {"trials": {"total": 5}, "budget": {"gpuHours": 1}, "gpus": 1},
    "script": {"trials": {"total": 3}, "script": {"command": ["train"]}},
    "search": {
        "kind": "AugSearch",
        "runs": 1,
        "trials": {"perRun": 2},
        "comparison": {"seeds": 2},
    },
}
OPTIONAL = {
    "score": 0.5,
    "testScore": 0.5,
    "scoreError": 0.01,
    "message": "words",
    "device": "cpu",
    "dataChanged": "words",
    "epochs": [{"loss": 1.0, "score": 0.5}],
    "metrics": {"loss": 1.0},
    "warnings": [{"reason": "Odd", "message": "words", "count": 1, "examples": ["a.png"]}],
}
PROGRESS = {"version": 1, "beat": 1, "epoch": 2, "scores": [0.1, 0.2], "device": "cpu"}


def scored(_):
    return {"score": 0.25}


@pytest.mark.parametrize("name", STUDIES)
@fuzzing(7)
@given(data=st.data())
def test_no_result_or_progress_breaks_a_study(name, data):
    with tempfile.TemporaryDirectory() as folder, capped():
        rig = Rig(InMemoryStorage(), Path(folder), **STUDIES[name])
        rig.reconcile()
        for _ in range(data.draw(st.integers(1, 4))):
            for title in rig.busy[:1]:
                answer_oddly(rig, title, data)
        rig.restart()
        rig.seconds += 3600  # past any pause after a fault
        ended = rig.run_to_the_end(scored)
        assert ended.model_validate_json(ended.to_bytes()) == ended
        rig.restart()
        assert rig.reconcile().trials == ended.trials
        assert read_trials(rig.store) == rig.rows


def answer_oddly(rig, title, data):
    key = rig.attempt_of(title)
    rig.store.write(f"{key}/progress.json", data.draw(bad_json(PROGRESS)))
    rig.reconcile()
    if key in rig.runner.attempts:
        outcome = data.draw(st.sampled_from(["Succeeded", "Succeeded", "Diverged"]))
        publish(rig.store, key, **OPTIONAL, outcome=outcome)
        result = json.loads(rig.store.read(f"{key}/result.json", limit=2**20))
        rig.store.write(f"{key}/result.json", data.draw(bad_json(result)))
        rig.exit(title, 0)
