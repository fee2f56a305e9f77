import pytest

from boss_cli.report.bossstudy import parameters
from boss_cli.report.reading import read_study
from boss_core.published import TrialTable
from tests.cli.report.pages import FIXED


@pytest.fixture
def plotted(make_rig, monkeypatch):
    """Return the scores in the chart of trials that differ from the first in these fields."""
    rig = make_rig(parameters=FIXED | {"momentum": {"values": [0, 0.9]}})
    monkeypatch.setattr(parameters, "_chart", lambda _, name, rows, *rest: [r.score for r in rows])

    def plot(*changes):
        first = rig.rows[0].replace(state="Succeeded")
        rows = [first.replace(trial=trial, **own) for trial, own in enumerate(changes)]
        rig.store.write("trials.json", TrialTable(trials=rows).to_bytes())
        scatter = parameters.draw(read_study(rig.store), set())
        return scatter.charts["momentum"], scatter.left_out

    return plot


def test_trials_that_are_all_alike_show_their_own_scores(plotted):
    cut_short = {"score": 2, "state": "Pruned"}
    assert plotted({"score": 1}, {"score": 3}, cut_short) == ([1, 3, None], 0)


def test_otherwise_what_a_warm_start_or_a_length_adds_is_taken_away(plotted):
    warm = [{"score": score, "student": 1} for score in (11, 13)]
    longer = {"score": 30, "epochs": 500}
    assert plotted({"score": 1}, {"score": 3}, *warm, longer) == ([-1, 1, -1, 1], 1)
