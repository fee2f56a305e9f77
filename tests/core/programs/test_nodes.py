"""What a study on several nodes must be like."""

import pytest

from boss_core.api.bossstudy import BossStudySpec
from tests.builders import frozen_spec, written_spec

TWO_BY_FOUR = {"trials": {"nodes": 2}, "resources": {"limits": {"nvidia.com/gpu": 4}}}


def test_a_batch_that_cannot_be_split_over_all_gpus_is_refused():
    written_spec(**TWO_BY_FOUR, parameters={"batchSize": {"values": [16, 64]}})
    with pytest.raises(ValueError, match="15 is less than 16"):
        written_spec(**TWO_BY_FOUR, parameters={"batchSize": {"min": 15, "max": 64}})


def test_the_default_batch_leaves_each_gpu_enough_for_batch_norm():
    spec = frozen_spec(images=100, budget={"epochs": 50}, **TWO_BY_FOUR)
    assert spec.parameters["batchSize"].numbers() == [64, 128]


@pytest.mark.parametrize("option", ["--standalone", "--nnodes=1", "--nnodes 1"])
def test_a_torchrun_that_would_join_no_other_pod_is_refused(option):
    script = {"command": ["torchrun", *option.split(), "train.py", "--lr={lr}"]}
    study = {"script": script, "parameters": {"lr": {"min": 0.1, "max": 1}}}
    BossStudySpec.admit(study)
    with pytest.raises(ValueError, match=f"leave out {option}"):
        BossStudySpec.admit(study | {"trials": {"nodes": 2}})
