from types import SimpleNamespace

import pytest

from boss_trainer.runtime import timing


@pytest.mark.parametrize(
    ("steps", "each", "taken", "is_whole"),
    [
        pytest.param(10**9, 0.01, 256, False, id="a vast pass is cut short"),
        pytest.param(1000, 60, 2, False, id="two slow steps will do"),
        pytest.param(10, 0.02, 50, True, id="a short pass is repeated"),
        pytest.param(1, 60, 2, True, id="so is a single step"),
    ],
)
def test_a_pass_is_timed_without_its_warm_up(steps, each, taken, is_whole):
    clock = SimpleNamespace(now=0.0, steps=0)

    def one_pass(tick):
        for _ in range(steps):
            clock.now += each + (3 if clock.steps == 0 else 0)
            clock.steps += 1
            tick()

    timed = timing.time_of(one_pass, steps, lambda: clock.now)
    assert timed == pytest.approx((steps * each, 3, is_whole))
    assert clock.steps == taken
