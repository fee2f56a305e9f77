import pytest
import torch

from boss_trainer.jobs import rehearsal
from boss_trainer.jobs.pace import PACE_FILE, REHEARSAL_VARIABLE, Pace
from boss_trainer.runtime import timing


class Counting(torch.utils.data.Dataset):
    classes = ("even", "odd")
    reads = 0

    def __init__(self, size):
        self.size = size

    def __len__(self):
        return self.size

    def __getitem__(self, index):
        Counting.reads += 1
        return torch.full((1, 8, 8), index / self.size), index % 2


def splits(size):
    return {"train": Counting(size), "validation": Counting(size)}


@pytest.fixture
def rehearse(attempt, monkeypatch):
    """Each pass ends after its fewest steps, however fast this machine is."""
    monkeypatch.setenv(REHEARSAL_VARIABLE, "1")
    monkeypatch.setattr(timing, "_ENOUGH_SECONDS", 0)
    monkeypatch.setattr(timing, "_FEWEST_STEPS", 4)

    def run(parameters=None, **fields):
        finished = attempt({"batchSize": 4} | (parameters or {}), **fields)
        assert finished.result.outcome == "Succeeded"
        return finished, Pace.model_validate_json(finished.read(PACE_FILE))

    return run


def test_it_reads_only_a_few_items_of_a_large_data_set(rehearse, monkeypatch):
    monkeypatch.setattr(rehearsal, "_AUDIT_SECONDS", 0)
    monkeypatch.setattr(Counting, "reads", 0)
    dataset = {"factory": f"{__name__}:splits", "args": {"size": 100_000}}
    _, pace = rehearse(dataset=dataset, training={"epochs": 1000})
    assert Counting.reads < 200
    assert (pace.items, pace.classes) == (100_000, 2)
    assert pace.remaining_audit > 0


def test_it_audits_data_that_has_no_preparation(rehearse):
    finished, pace = rehearse(dataset={"factory": f"{__name__}:splits", "args": {"size": 8}})
    assert pace.remaining_audit == 0
    assert "SmallValidation" in [warning.reason for warning in finished.result.warnings]


def test_a_trial_that_diverges_is_not_scored(attempt, rehearse, monkeypatch):
    monkeypatch.delattr(rehearsal._Rehearsal, "_timed_scoring")
    assert attempt({"learningRate": 1e30}).result.outcome == "Diverged"
