"""How long an attempt is, and how far its checkpoint has been trained."""

import pytest

from boss_core.contract import Checkpoint, Position
from boss_core.programs.script.assignments import TrainScript
from boss_trial.launcher.scores.history import History, Report
from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.selection import Scores
from boss_trial.launcher.scores.terminal import Interval
from boss_trial.launcher.start import Start

STUDENT = Checkpoint(
    trial=0, score=1, key="k", digest=f"sha256:{'0' * 64}", position=Position(epochs=20)
)
TOTAL = {"copyTo": "m", "args": ["--resume"], "length": "Total"}


def start(done=0, **script):
    """The start of a trial of 10 epochs, whose student has had 20."""
    assignment = TrainScript(
        trial=1,
        seed=0,
        parameters={},
        metric={},
        training={"epochs": 10},
        student=STUDENT,
        script={"command": ["train", "{epochs}"]} | script,
    )
    earlier = History(curve=[{"score": 1}] * done, epochs=done)
    return Start(assignment, earlier, [], resumes=bool(done))


@pytest.mark.parametrize(
    ("warm_start", "resume", "first", "later"),
    [
        (TOTAL, ["--resume"], 30, 30),
        ({"args": ["--weights={student}"]}, ["--resume={dir}/m"], 10, 10),
        ({"args": ["--weights", "{student}"]}, ["--weights={dir}/m"], 10, 6),
        ({"copyTo": "m", "args": ["--resume"]}, ["--resume"], 10, 6),
    ],
)
def test_a_resumed_warm_start_ends_where_its_first_attempt_would(warm_start, resume, first, later):
    script = {"warmStart": warm_start, "resume": {"ifExists": "m", "args": resume}}
    assert [start(done, **script).epochs for done in (0, 4)] == [first, later]


@pytest.mark.parametrize(
    ("lines", "done", "has_finished", "epochs"),
    [
        ([{}] * 10, 0, True, 22),
        ([{}] * 3, 0, False, 22),
        ([{}] * 2, 0, True, 30),
        ([{"epoch": n} for n in (20, 21, 22)], 0, True, 22),
        ([{"epoch": n} for n in (23, 26, 29)], 0, False, 26),
        ([{"epoch": n} for n in range(24, 31)], 4, True, 25),
        ([{"step": n} for n in (2050, 2100, 2150)], 0, False, 21),
        ([{"step": n} for n in (2200, 2300)], 4, False, 23),
    ],
    ids=["best", "pruned", "sparse", "early stop", "every third", "resumed", "halves", "set back"],
)
def test_a_checkpoint_has_the_epochs_up_to_its_own_score(lines, done, has_finished, epochs):
    scores = Scores([Reading(1, Interval(0, 0), **line) for line in lines])
    started = start(done, warmStart=TOTAL, steps={"perEpoch": 100})
    assert started.position(scores.epochs[1], scores, has_finished=has_finished).epochs == epochs


def test_a_warm_start_that_had_saved_nothing_starts_from_its_students_score_again():
    earlier = History(curve=[{"score": 0.5}], chosen=Report.of_student(STUDENT))
    again = Start(start(warmStart=TOTAL).assignment, earlier, [], resumes=False)
    assert again.loaded == Report.of_student(STUDENT)
