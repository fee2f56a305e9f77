import json

import torch

from boss_core.contract.earlier_study import EARLIER_STUDY_KEY


def test_a_class_keeps_its_row_of_the_head_and_an_added_one_starts_fresh(attempt):
    earlier = attempt(training={"epochs": 1})
    stored = earlier.read("model.safetensors")
    earlier.store.write(key := "inherited/model.safetensors", stored)
    described = {"name": "old", "uri": "gone", "classes": [*"987654321", "other"]}
    earlier.store.write(EARLIER_STUDY_KEY, json.dumps(described).encode())
    student, still = earlier.checkpoint.replace(key=key), {"learningRate": 1e-12}
    head = attempt(still, student=student, training={"epochs": 1}).weights["head.weight"]
    before = earlier.weights["head.weight"]
    torch.testing.assert_close(head[1:], before[:9].flip(0))
    assert not any(torch.allclose(head[0], row) for row in before)
