"""Each kind of assignment gets its job, and a job imports only what it needs."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from boss_core.contract import Assignment
from boss_core.programs.recipe.assignments import Prepare
from boss_core.store import FolderStore
from boss_trainer.jobs.attempt import job_for
from boss_trial.errors import MisconfiguredError
from tests.trainer.tasks.segmentation.slides import fill

FIELDS = {"model": {"name": "convnet"}, "trial": 0, "seed": 0, "parameters": {}}


def test_an_assignment_with_no_job_is_refused():
    class Other(Assignment):
        @property
        def title(self):
            return "other"

    with pytest.raises(MisconfiguredError, match="of the kind Other"):
        job_for(SimpleNamespace(assignment=Other(trial=0, seed=0, parameters={})))


def test_the_preparation_of_masks_does_without_torch(tmp_path):
    dataset = {"uri": str(fill(tmp_path / "data", [(48, 48)] * 3)), "validation": 1}
    assignment = Prepare(task="InstanceSegmentation", dataset=dataset, **FIELDS)
    store = FolderStore(tmp_path / "store")
    store.write("data/assignment.json", assignment.to_bytes())
    code = (
        "import sys, boss_trainer.__main__ as trainer, boss_trainer.data.prepare.labeled;"
        "print(trainer.main(), 'torch' in sys.modules)"
    )
    env = {"BOSS_STORE": store.uri, "BOSS_ATTEMPT": "data"}
    ended = subprocess.run([sys.executable, "-c", code], env=os.environ | env, capture_output=True)
    assert ended.stdout.split() == [b"0", b"False"], ended.stderr
    assert store.path_of("data/data.json").exists()
