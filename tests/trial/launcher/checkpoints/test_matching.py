"""Which score a saved file has. A story has scores, saves (S) and pauses of a second (_)."""

import contextlib

import pytest

from boss_trial.launcher.checkpoints import best_weights
from boss_trial.launcher.checkpoints.best_weights import RestoreHints
from boss_trial.launcher.checkpoints.matching import Matcher, SavedFile
from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores
from boss_trial.launcher.scores.terminal import Interval


def score_of(story, name="model.pt", select="Auto", finished=True, hints=None, **roles):
    now, readings, saves, trained_on = 0, [], [], None
    for event in story.split():
        at = Interval(now - 0.02, now + 0.001)
        if event == "_":
            now += 1
        elif event == "S":
            saves.append(at)
        elif event == "trains":
            trained_on = at
        elif event != "bye":
            readings.append(Reading(float(event), at, epoch=now))
    initial = readings.pop(0) if roles.pop("initial", False) else None
    final = readings.pop() if roles.pop("final", False) else None
    written = Interval(saves[-1].latest - 0.001, saves[-1].latest + 0.01)
    file = SavedFile(name, written, saves, is_silent_since=story.endswith("S"))
    scores = Scores(readings, initial, final, **roles)
    found = Matcher(scores, float, select, hints or RestoreHints(), finished, trained_on).score_of(
        file
    )
    return found and found.value


@pytest.mark.parametrize("is_instant", [False, True])
@pytest.mark.parametrize(
    ("story", "score"),
    [
        ("_ 6 S _ 9 S _ 7 S", 7),
        ("_ S 6 _ S 9 _ S 7", 7),
        ("S _ 6 S _ 9 S _ 7", 7),  # all the time goes into scoring
        ("_ 6 S _ 9 S _ 7", 9),
        ("_ S 6 _ S 9 _ 7", 9),
        ("5 _ S 6 _ S 9 _ S 7 _ bye", 9),  # all the time goes into saving
        ("_ 6 S _ 9 S _ 9 S _ 7", 9),
        ("_ 6 _ 9 _ 7 S", 7),
        ("_ 6 _ 9 _ 7 _ S bye", 7),
    ],
)
def test_the_usual_habits_need_no_setting_however_quick_the_script_is(story, score, is_instant):
    assert score_of(story.replace("_", "") if is_instant else story) == score


@pytest.mark.parametrize(
    ("story", "settings", "score"),
    [
        ("_ 5 _ 6 S _ 9 _ 7 S _ 8", {}, 7),  # every other epoch
        ("_ 5 S _ 4 S _ 9 _ 7", {}, 4),  # the best by another metric, with as many saves
        ("_ 9 S _ 6 _ 7", {}, 9),
        ("S 9 _ 6 _ 7", {}, 9),
        ("9 _ S 6 _ 7", {"name": "best.pt"}, 9),
        ("9 S 6 7", {"name": "best.pt"}, 9),
        ("S _ 6 S _ 9 S _ 7", {"name": "best.pt"}, 9),
        ("9 _ 6 S _ 8 S _ 7", {"initial": True}, 8),
        ("9 S _ 6 _ 8", {"initial": True}, 9),
        ("_ 6 _ 9 _ 7 S _ 9", {"final": True}, 9),
        ("_ 6 _ 9 _ 7 S", {"hints": RestoreHints(logged_at=Interval(3, 3))}, 9),
        ("_ 6 _ 9 _ 7 S _ bye", {"hints": RestoreHints(logged_at=Interval(4, 4))}, 7),
        ("_ 6 _ 9 _ 7 S", {"hints": RestoreHints(logged_at=Interval(3, 3), epoch=1)}, 6),
        ("_ 9 S _ 6 _ 7 S", {"select": "Best"}, 9),
        ("_ 6 _ 9 _ trains _ S", {}, None),
        ("_ _ 6 _ _ 9 _ S", {}, None),
        ("_ 6 S _ 9 S _ trains", {}, 9),
        ("_ 6 _ 9 _ 7 S", {"name": "best.pt", "announces_its_best": True}, 9),
        ("_ 6 _ 9 _ 7 S", {"select": "Best"}, 9),
        ("_ 6 _ 9 _ 7 S", {"name": "best.pt", "select": "Last"}, 7),
        ("_ 6 S _ 9 S _ 7 S", {"name": "best.pt", "select": "Best"}, 7),
    ],
)
def test_other_habits(story, settings, score):
    assert score_of(story, **settings) == score


@pytest.mark.parametrize(
    ("story", "name"),
    [
        ("_ 6 _ 9 _ 7 S", "best.pt"),
        ("9 S 6 7", "model.pt"),
        ("_ 5 _ 4 S _ 9 _ 7 S _ 8", "model.pt"),
        ("5 S 4 S 9 S 7 8", "model.pt"),
    ],
)
def test_what_could_be_either_epoch_is_refused(story, name):
    with pytest.raises(AmbiguousScoreError, match=r"which epoch .* Set training\.selectEpoch"):
        score_of(story, name)


@pytest.mark.parametrize(
    ("story", "score"),
    [("_ 6 S _ 9 S", 9), ("_ 9 S _ 6", 9), ("_ S 6 _ S 9 _ S", None), ("S _ 6 S _ 9 S", None)],
)
def test_a_script_that_was_stopped_may_not_have_scored_its_last_save(story, score):
    assert score_of(story, finished=False) == score


@pytest.mark.parametrize(
    ("source", "score"),
    [
        ("EarlyStopping(monitor='val_acc', restore_best_weights=True)", 9),
        ("EarlyStopping(restore_best_weights=True)", None),
        ("if args.restore: model.load_state_dict(torch.load(best_path))", None),
        ("# restore_best_weights=True\nbest_accuracy = 0", 7),
        ("best_model = deepcopy(model)", None),
    ],
)
def test_the_source_may_show_that_a_save_at_the_end_has_the_best_weights(tmp_path, source, score):
    (tmp_path / "train.py").write_text(source)
    hints = RestoreHints.in_source(
        best_weights.source_of(["train.py", "absent.py"], tmp_path), "val_acc"
    )
    with contextlib.nullcontext() if score else pytest.raises(AmbiguousScoreError):
        assert score_of("_ 6 _ 9 _ 7 S", hints=hints) == score
