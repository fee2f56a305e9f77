"""The built-in trainer's batch on several nodes."""

import pytest

from tests.builders import frozen_spec, written_spec

TWO_BY_FOUR = {"trials": {"nodes": 2}, "resources": {"limits": {"nvidia.com/gpu": 4}}}


def test_a_batch_that_cannot_be_split_over_all_gpus_is_refused():
    written_spec(**TWO_BY_FOUR, parameters={"batchSize": {"values": [16, 64]}})
    with pytest.raises(ValueError, match="15 is less than 16"):
        written_spec(**TWO_BY_FOUR, parameters={"batchSize": {"min": 15, "max": 64}})


def test_the_default_batch_leaves_each_gpu_enough_for_batch_norm():
    spec = frozen_spec(images=100, budget={"epochs": 50}, **TWO_BY_FOUR)
    assert spec.parameters["batchSize"].numbers() == [64, 128]
