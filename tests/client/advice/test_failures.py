import pytest

from boss_client.advice import failures
from boss_core.api.kind import BEHIND, STOPPED, TrialRow

ROW = TrialRow(trial=0, stage="Warmup", state="Succeeded", parameters={}, attempts=1)


def crash(trial, error, code=1):
    output = "epoch done\n" * trial
    command = f"python train.py --solver={'ab'[trial % 2]} --out=/tmp/boss-{trial}f3"
    message = f"Exit code {code}. Trial {trial}: {command}\n{output}{error}"
    return ROW.replace(trial=trial, state="Failed", message=message)


def test_an_error_is_the_same_whatever_its_numbers_and_the_output_around_it():
    rows = [
        crash(0, "[rank0]: KeyError: 'depth'\n====="),
        crash(1, "RuntimeError: 1.5e-3 GiB at 0x7fb5 in /tmp/boss-7d2a\n====="),
        crash(2, "RuntimeError: 52 GiB at 0x7fae in /tmp/boss-f866\n====="),
        crash(3, "[rank0]: KeyError: 'width'\n====="),
        crash(4, "loss 0.5", code=139),
        crash(5, "loss 0.25", code=139),
        crash(6, "loss 0.25", code=134),
    ]
    groups = [[row.trial for row in group] for group in failures.by_error(rows)]
    assert groups == [[1, 2], [4, 5], [0], [3], [6]]


@pytest.mark.parametrize(
    ("message", "count", "expected"),
    [
        ("It diverged.", 6, "7 of 11 trials went wrong, 6 with: It diverged."),
        ("It diverged.", 0, None),
        (f"{BEHIND} at epoch 3.", 6, None),
        (f"{STOPPED} TargetReached.", 6, None),
    ],
)
def test_many_trials_that_went_wrong_are_news_but_not_those_ended_on_purpose(
    message, count, expected
):
    pruned = ROW.replace(state="Pruned", message=message, score=0.1)
    assert failures.summary([*[ROW] * 4, crash(1, "OSError"), *[pruned] * count]) == expected
