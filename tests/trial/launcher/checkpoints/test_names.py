"""Which score a numbered file has if the times tell nothing, as all rows came at the end."""

import pytest

from boss_trial.launcher.checkpoints.best_weights import RestoreHints
from boss_trial.launcher.checkpoints.matching import Matcher, SavedFile
from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores
from boss_trial.launcher.scores.terminal import Interval

ROWS = [
    Reading(value, Interval(0, 10), epoch=n, step=19 * n + 18, is_late=True)
    for n, value in enumerate([0.5123, 0.9123, 0.7123, 0.6123])
]


def score_of(name, *others):
    file = SavedFile(name, Interval(3, 3), saved_as=name, series=[name, *others])
    found = Matcher(Scores(ROWS), float, "Auto", RestoreHints(), True).score_of(file)
    return found and found.value


@pytest.mark.parametrize(
    ("names", "score"),
    [
        (["version_0/checkpoints/epoch=2-step=57-v1.ckpt"], 0.7123),
        (["checkpoint-38/model.safetensors", "checkpoint-57/model.safetensors"], 0.9123),
        (["model.02-0.91.keras", "model.01-0.51.keras"], 0.9123),
        ([f"epoch_{n}.pt" for n in (2, 1, 3, 4)], 0.9123),
        ([f"epoch_{n}.pt" for n in (2, 0, 1, 3)], 0.7123),
        (["step_70.pt", "step_19.pt"], AmbiguousScoreError),
        (["step_90.pt", "step_19.pt"], None),
        (["epoch_2.pt"], AmbiguousScoreError),
        ([f"checkpoint-{n}/model.bin" for n in (12, 3, 6, 9)], AmbiguousScoreError),
        (["fold1.pt", "fold2.pt", "fold3.pt", "fold4.pt"], AmbiguousScoreError),
    ],
)
def test_a_name_settles_the_epoch_only_if_it_can_be_read_in_one_way(names, score):
    if score is AmbiguousScoreError:
        with pytest.raises(score, match=r"flush script\.scoreFile"):
            score_of(*names)
    else:
        assert score_of(*names) == score
