import math

import pytest

from boss_cli import status_text
from boss_client.backends import ResourceBackend
from boss_client.errors import BadInputError, DeletedError
from boss_client.monitor import polling
from boss_client.monitor.progress import Progress, RunningTrial, seconds_left
from boss_client.storage.published import resource_status
from boss_core.api.kind import TrialRow
from boss_core.api.status import Status
from tests.builders import written_spec

ROW = TrialRow(trial=0, stage="Warmup", state="Running", parameters={}, attempts=1, epochs=10)
HALF_DONE = [RunningTrial(ROW, 5, 0.5)] * 2
TWO_AT_ONCE = {"parallel": 2}
THREE_OF_TEN_EPOCHS = {"trials": {"total": 3}, "training": {"epochs": 10}}


def status(ended=0, message="", **fields):
    trials = {"succeeded": ended, "failed": 0, "pruned": 0, "running": 2, "queued": 0}
    bill = {"heldSeconds": 1000, "trainingSeconds": 0, "device": "GPU"}
    return Status.of("Running", "Training", message, trials=trials, gpuTime=bill, **fields)


def budget(unit, spent, left):
    return {"budget": {"unit": unit, "spent": spent, "left": left}}


@pytest.mark.parametrize(
    ("fields", "costs", "spec", "gpus", "expected"),
    [
        ({"plannedTrials": 5}, [], {}, 1, 2000),  # one trial's worth took 1,000, and four are left
        ({"plannedTrials": 5}, [], {}, 4, 500),
        ({"plannedTrials": 5}, [], {}, 0, 2000),
        ({"plannedTrials": 5}, [], {"workers": {"trialsPerGpu": 2}}, 1, 4000),
        ({"plannedTrials": 5}, [], {"activeDeadlineSeconds": 560, "trials": TWO_AT_ONCE}, 1, 60),
        ({"plannedTrials": 5}, [900, 50], {}, 1, 50),  # at the later trial's pace
        (budget("epochs", 30, 70), [900, 50], {}, 1, 2000),  # 20 epochs done, 80 to go
        (budget("gpuHours", 1000 / 3600, 1), [], {}, 1, 1800),
        (budget("gpuHours", 1000 / 3600, 1), [], THREE_OF_TEN_EPOCHS, 1, 1000),  # 20 epochs to go
    ],
)
def test_the_time_left_follows_the_pace_and_the_gpus(fields, costs, spec, gpus, expected):
    ended = [ROW.replace(state="Succeeded", held_seconds=cost) for cost in costs]
    given = status(len(ended), **fields)
    left = seconds_left(given, ended, HALF_DONE, written_spec(**spec), gpus)
    assert left == pytest.approx(expected)


@pytest.mark.parametrize(
    "trial", [RunningTrial(ROW, 0, None), RunningTrial(ROW.replace(state="Queued"), 5, 0.5)]
)
def test_it_is_unknown_before_the_first_epoch_and_while_nothing_runs(trial):
    assert seconds_left(status(plannedTrials=5), [], [trial], written_spec(), 1) is None


def test_a_trainers_words_stay_text():
    words = "[/b]\x1b[2J"
    given = status(message=words, warnings=[{"reason": words, "message": words}])
    progress = Progress(given, [RunningTrial(ROW.replace(node=words), 1, 0.5)], seconds_left=7200)
    text = "\n".join(status_text.lines("study", progress))
    assert (text.count("[/b]?[2J"), text.count("\x1b")) == (4, 0)
    assert "about 2.0 h" in text


def test_the_end_of_a_study_is_not_taken_for_that_of_its_extension():
    ended = Status.of("Succeeded", "Exported", "", observedGeneration=1, newField=[1]).to_dict()
    seen, edited = (
        resource_status({"metadata": {"generation": n}, "status": ended}) for n in (1, 2)
    )
    assert seen.to_dict() == ended
    assert (edited.phase, edited.reason) == ("Pending", "NotSeen")
    assert {condition.status for condition in edited.conditions} == {"False"}


def looks(*answers, until=math.inf):
    left = list(answers)

    def start():
        while left:
            if isinstance(answer := left.pop(0), Exception):
                raise answer
            yield answer

    backend = ResourceBackend("study", None, None)
    return polling._retrying(backend, start, lambda _: None, until)


def test_an_outage_is_waited_out_but_not_a_first_refusal_a_deletion_or_for_ever(monkeypatch):
    monkeypatch.setattr(polling, "_RETRY_SECONDS", 0)
    down = BadInputError("down")
    assert [*looks(1, down, down, 2)] == [1, 2]
    with pytest.raises(BadInputError):
        [*looks(down, 1)]
    with pytest.raises(DeletedError):
        [*looks(1, DeletedError(), 2)]
    with pytest.raises(TimeoutError, match="down"):
        [*looks(1, down, 2, until=0)]
    monkeypatch.setattr(polling, "_MAX_OUTAGE_SECONDS", -1)
    with pytest.raises(BadInputError):
        [*looks(1, down, 2)]
