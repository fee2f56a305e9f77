import math

import pytest

from boss_trial.worker import oom
from boss_trial.worker.forecast import EndForecast


def seconds_of_notice(epoch_seconds, first=0, usual=math.inf, epochs=200):
    forecast = EndForecast(epochs, resumes=first > 0, usual_seconds=usual)
    end = (epochs - first) * epoch_seconds
    return [end - now for now in range(end) if forecast.is_near(now, first + now // epoch_seconds)]


@pytest.mark.parametrize(("first", "usual"), [(0, math.inf), (100, math.inf), (0, 600)])
def test_the_end_is_announced_five_seconds_ahead_whatever_came_before(first, usual):
    assert seconds_of_notice(10, first, usual) == [5, 4, 3, 2, 1]


def test_a_short_trial_goes_by_the_last_and_a_wrong_forecast_is_withdrawn():
    assert seconds_of_notice(3, usual=3, epochs=1) == [3, 2, 1]
    assert min(seconds_of_notice(1000, usual=3, epochs=1)) == 1000 - 32


@pytest.mark.parametrize("name", ["memory.events", "memory/memory.oom_control"])
def test_kills_for_lack_of_memory_are_counted_in_both_kinds_of_cgroup(name, tmp_path):
    (tmp_path / "memory").mkdir()
    assert oom.kill_count(tmp_path) == 0
    (tmp_path / name).write_text("oom_kill_disable 1\noom_kill 3\noom_group_kill 0\n")
    assert oom.kill_count(tmp_path) == 3
